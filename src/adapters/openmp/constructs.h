/* The constructs within a region, as both families of runtime have them. Each function looks after
 * the guard itself. A begin and its end are called on one thread, properly nested. */
#ifndef SONDE_ADAPTERS_OPENMP_CONSTRUCTS_H
#define SONDE_ADAPTERS_OPENMP_CONSTRUCTS_H

#include "adapters/openmp/sites.h"

/* A barrier, a lock or any other wait, which the program called at `from`. */
void sonde_omp_begin_wait(enum sonde_omp_construct construct, struct sonde_frame from);
void sonde_omp_end_wait(enum sonde_omp_construct construct);

/* A loop, sections or single. These do not nest, so the next one or a barrier ends one whose end
 * the runtime does not report, as after a cancellation. */
void sonde_omp_begin_work(enum sonde_omp_construct construct, uintptr_t site);
void sonde_omp_end_work(void);

/* Counts such a construct whose end cannot be seen at all. */
void sonde_omp_count_work(enum sonde_omp_construct construct, uintptr_t site);

/* The combining step of a reduction. sonde_omp_end_wait ends it. */
void sonde_omp_begin_reduction(void);

/* `limit` is as for sonde_omp_open. `interrupted` is for sonde_omp_task_interrupted. */
void sonde_omp_begin_task(const struct sonde_region *region, uintptr_t limit,
                          const void *interrupted);

/* A task that has not `finished` will begin again, and is counted then. */
void sonde_omp_end_task(bool finished);

/* Whether the thread is in a task that interrupted `task`. */
bool sonde_omp_task_interrupted(const void *task);

#endif
