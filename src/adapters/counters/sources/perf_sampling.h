/* The meaning of --sample-counter. */
#ifndef SONDE_ADAPTERS_COUNTERS_SOURCES_PERF_SAMPLING_H
#define SONDE_ADAPTERS_COUNTERS_SOURCES_PERF_SAMPLING_H

#include "adapters/counters/source.h"

#include <linux/perf_event.h>

struct sonde_perf_sampling {
    const char *name;
    struct perf_event_attr event; /* with its period, and without the kernel */
};

/* Reads EVENT[@PERIOD], once the sources have opened EVENT. If that is unavailable, they have said
 * why. An unknown result comes with `error`. */
enum sonde_open_result sonde_perf_sampling_find(const char *text,
                                                struct sonde_perf_sampling *sampling,
                                                struct sonde_error *error);

#endif
