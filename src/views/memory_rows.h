/* Adds up allocations by call path or by call site, obeying --by and --ranks. */
#ifndef SONDE_VIEWS_MEMORY_ROWS_H
#define SONDE_VIEWS_MEMORY_ROWS_H

#include "analysis/memory.h"
#include "views/view.h"

struct sonde_memory_row {
    uint32_t rank; /* 0 unless --by tells them apart */
    uint32_t node; /* the lowest that was added */
    bool has_many_sites;
    struct sonde_allocations sum;
    uint64_t least_at_peak, most_at_peak; /* of a rank; one without the row counts as 0 */

    uint32_t ranks, last_rank; /* the rest is private */
    uint64_t last_at_peak;
};

struct sonde_memory_rows {
    const struct sonde_request *request;
    bool by_site;

    struct sonde_memory_row *rows; /* by rank, then the most at the peak first; free with free */
    size_t count;
    struct sonde_memory_row whole;
    size_t rank_count;
    bool has_unfinished; /* a process that has not exited has live blocks */
    struct sonde_map keys, numbers;
};

bool sonde_memory_collect(struct sonde_memory_rows *rows, struct sonde_error *error);

/* The program's code that made the call at `node`. */
const struct sonde_node *sonde_memory_caller(const struct sonde_run *run, uint32_t node);

#endif
