/* Names the functions, nodes and paths of the run's call tree. Private to the analysis. */
#ifndef SONDE_ANALYSIS_NODES_H
#define SONDE_ANALYSIS_NODES_H

#include "analysis/run.h"

/* Each of these three adds what is new. `place` tells apart the nodes of one function below one
 * parent. */
uint32_t sonde_function_id(struct sonde_run *run, struct sonde_function function);
uint32_t sonde_node_id(struct sonde_run *run, struct sonde_node node, uint64_t place);
uint32_t sonde_mark_id(struct sonde_run *run, struct sonde_node node, const char *name,
                       uint8_t node_kind);

/* The others give a region's node, all but its parent. */
struct sonde_node sonde_region_node(struct sonde_run *run, const struct sonde_rec_region *region);

/* Like the function `unnamed`, but named after the function at an address. */
struct sonde_node sonde_function_at(struct sonde_run *run, uint32_t unnamed, uint32_t module,
                                    uint64_t address);

/* An OpenMP construct, named after its place, as in "omp parallel @ heat.c:42". */
struct sonde_node sonde_construct_at(struct sonde_run *run, uint32_t unnamed, uint32_t module,
                                     uint64_t address);

#endif
