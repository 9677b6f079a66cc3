/* Chooses the process that runs a host's plugins. Unlike the reader of the host's other counters it
 * keeps that task through pauses, since a plugin's state cannot pass to another process. */
#ifndef SONDE_ADAPTERS_COUNTERS_SOURCES_PLUGIN_CLAIM_H
#define SONDE_ADAPTERS_COUNTERS_SOURCES_PLUGIN_CLAIM_H

#include <stdbool.h>

/* Whether this process is the first of the host's MPI ranks, or of its other processes. Gives up
 * any earlier claim. */
bool sonde_plugin_claim_host(bool as_rank);

void sonde_plugin_release_host(void);

#endif
