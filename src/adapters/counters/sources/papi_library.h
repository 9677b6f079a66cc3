/* Asks PAPI which perf events stand behind its names. PAPI never counts for sonde: it would read
 * descriptors that the program may have closed, and cannot be called in a signal handler. */
#ifndef SONDE_ADAPTERS_COUNTERS_SOURCES_PAPI_LIBRARY_H
#define SONDE_ADAPTERS_COUNTERS_SOURCES_PAPI_LIBRARY_H

#include "adapters/counters/sources/perf_set.h"

/* Loads PAPI, once, into a namespace of its own, so that a program's PAPI is another instance. */
bool sonde_papi_load(struct sonde_error *error);

/* The rest needs PAPI loaded. */

enum sonde_open_result sonde_papi_translate(const char *name, struct sonde_perf_recipe *recipe,
                                            struct sonde_error *error);

/* Names the presets, and the processor's native events without their masks. */
void sonde_papi_names(void (*visit)(void *context, const char *name, const char *about),
                      void *context);

#endif
