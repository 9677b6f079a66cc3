/* What reading the counters keeps, to find a record's counter again. Private to the analysis. */
#ifndef SONDE_ANALYSIS_COUNTER_INDEX_H
#define SONDE_ANALYSIS_COUNTER_INDEX_H

#include "analysis/counters.h"
#include "analysis/store.h"

/* A counter's entry in one record. */
struct sonde_local_counter {
    const struct sonde_rec_counter *entry; /* while its rank is being visited */
    uint32_t counter;                      /* run-wide, in the order of arrival */
    double scale;
    uint32_t flags;
};

struct sonde_counter_index {
    struct sonde_pool pool;
    struct sonde_map texts;
    struct sonde_map locals;        /* by process and its id */
    struct sonde_map totals;        /* by counter and place */
    struct sonde_map read_by_ranks; /* hosts */
    uint32_t *final_ids;            /* by order of arrival */
    struct sonde_run *run;
};

/* NULL for a damaged one. */
static inline struct sonde_local_counter *sonde_counter_of(const struct sonde_counters *counters,
                                                           const struct sonde_process *process,
                                                           uint64_t id)
{
    return sonde_map_get_pointer(&counters->index->locals, (uintptr_t)process, id);
}

/* See SONDE_COUNTER_OF_RANKS. */
static inline bool sonde_is_second_reader(const struct sonde_counters *counters, uint32_t host,
                                          bool is_of_ranks)
{
    return !is_of_ranks && sonde_map_get(&counters->index->read_by_ranks, host, 0);
}

#endif
