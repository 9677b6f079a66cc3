/* What a rank allocated, by node. record/format_memory.h says how it is recorded. */
#ifndef SONDE_ANALYSIS_MEMORY_H
#define SONDE_ANALYSIS_MEMORY_H

#include "analysis/tallies.h"

struct sonde_allocations {
    uint64_t count, bytes;
    uint64_t bytes_at_peak;               /* live when the process had most */
    uint64_t bytes_live;                  /* at the end, or at the last sign of life */
    uint64_t blocks_leaked, bytes_leaked; /* the part of that in processes that exited */
    bool exited;                          /* some process did, so that leaks are known */
};

/* A zeroed `sum` is an empty one. */
void sonde_allocations_add(struct sonde_allocations *sum, const struct sonde_allocations *part);

/* What one process allocated at one node, whichever threads did and freed it. */
struct sonde_allocation_site {
    const struct sonde_process *process;
    uint32_t node;
    struct sonde_allocations sum;
};

/* The sites of all the rank's processes. Free the result with free. */
struct sonde_allocation_site *sonde_allocation_sites(const struct sonde_rank_data *data,
                                                     size_t *count);

#endif
