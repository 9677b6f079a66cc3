/* A plugin's counters for one thread or process, which Score-P calls a location. */
#ifndef SONDE_ADAPTERS_COUNTERS_SOURCES_PLUGIN_LOCATION_H
#define SONDE_ADAPTERS_COUNTERS_SOURCES_PLUGIN_LOCATION_H

#include "adapters/counters/sources/plugin_library.h"

struct sonde_location_metric;

/* A zeroed one is closed. Its owner sees to it that only one thread uses it at a time. */
struct sonde_plugin_location {
    const struct sonde_plugin *plugin;
    struct sonde_location_metric *metrics;
    uint64_t read_at;
};

/* Adds the plugin's counters. `thread` is a number for the label of asynchronous ones. */
void sonde_plugin_location_open(struct sonde_plugin_location *location,
                                const struct sonde_plugin *plugin, unsigned thread);

/* Reads what the plugin offers at an event, if its `delta_t` has passed. Only the location of a
 * thread needs `reading`. */
void sonde_plugin_location_read(struct sonde_plugin_location *location,
                                struct sonde_counter_reading *reading);

/* With `collects`, first takes the values that the last reading did not. */
void sonde_plugin_location_close(struct sonde_plugin_location *location, bool collects);

#endif
