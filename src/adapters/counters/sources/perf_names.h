/* The names that the perf tool gives to events. */
#ifndef SONDE_ADAPTERS_COUNTERS_SOURCES_PERF_NAMES_H
#define SONDE_ADAPTERS_COUNTERS_SOURCES_PERF_NAMES_H

#include <linux/perf_event.h>
#include <stdbool.h>

/* Fills in which event `name` is and, after :u or :k, what it excludes. False for no such name. */
bool sonde_perf_parse(const char *name, struct perf_event_attr *event);

/* Names each event once, apart from raw ones. */
typedef void sonde_perf_name_visitor(void *context, const char *name, const char *about);
void sonde_perf_names(sonde_perf_name_visitor *visit, void *context);

#endif
