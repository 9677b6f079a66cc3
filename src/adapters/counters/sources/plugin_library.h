/* Loads one of Score-P's metric plugins, and learns its metrics. */
#ifndef SONDE_ADAPTERS_COUNTERS_SOURCES_PLUGIN_LIBRARY_H
#define SONDE_ADAPTERS_COUNTERS_SOURCES_PLUGIN_LIBRARY_H

#include "adapters/counters/source.h"

#include <scorep/SCOREP_MetricPlugins.h>
#include <stddef.h>

struct sonde_plugin {
    char name[128];
    SCOREP_Metric_Plugin_Info info;
    bool uses_mpi;
    char *tokens;                                   /* a plugin may keep pointers into them */
    SCOREP_Metric_Plugin_MetricProperties **arrays; /* one for each token */
    size_t array_count;
    const SCOREP_Metric_Plugin_MetricProperties **metrics;
    size_t metric_count;
};

/* Loads and initialises `plugin->name`. On success it has a metric, and must be finalised. */
bool sonde_plugin_load(struct sonde_plugin *plugin, struct sonde_error *error);

/* The library stays loaded, since threads of its own may still run. */
void sonde_plugin_finalize(struct sonde_plugin *plugin);

static inline bool sonde_plugin_is_asynchronous(const struct sonde_plugin *plugin)
{
    return plugin->info.sync >= SCOREP_METRIC_ASYNC_EVENT;
}

#endif
