/* Turns the nodes of UCX's statistics into counters: summed by class, and by object on request.
 * Safe on any thread. The guard is busy. */
#ifndef SONDE_ADAPTERS_UCX_OBJECTS_H
#define SONDE_ADAPTERS_UCX_OBJECTS_H

#include <stdbool.h>
#include <ucs/stats/libstats.h>

enum {
    SONDE_UCX_MAX_FILTER = 4096
};

/* `filter` has patterns, separated by commas, of the counters to keep. */
void sonde_ucx_objects_start(const char *filter);

/* Reads the node from now on. False if it cannot. */
bool sonde_ucx_object_add(const ucs_stats_node_t *node);

/* Reads the node a last time. False, and the node is not touched, if it is not being read. */
bool sonde_ucx_object_remove(const ucs_stats_node_t *node);

/* In the child of a fork. No node can be added afterwards. */
void sonde_ucx_objects_forget(void);

#endif
