/* Reads the counters of a UCX that was built with statistics. Such a UCX makes a node of counters
 * for each of its objects. The wrappers here learn of every node, so a reading needs none of UCX's
 * own functions, which are not safe while objects come and go, and a closed object's counts stay.
 */
#ifndef SONDE_ADAPTERS_UCX_STATISTICS_H
#define SONDE_ADAPTERS_UCX_STATISTICS_H

#include "base/compiler.h"

#include <ucs/stats/libstats.h>

/* Only a UCX with statistics has or calls these two. It does not install their header. */
SONDE_EXPORT ucs_status_t ucs_stats_node_alloc(ucs_stats_node_t **node, ucs_stats_class_t *cls,
                                               ucs_stats_node_t *parent, const char *format, ...)
    SONDE_PRINTF(4, 5);
SONDE_EXPORT void ucs_stats_node_free(ucs_stats_node_t *node);

void sonde_ucx_statistics_forget(void);

#endif
