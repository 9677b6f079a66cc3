/* The counters of a run: their totals, what was charged to call paths, and their series. */
#ifndef SONDE_ANALYSIS_COUNTERS_H
#define SONDE_ANALYSIS_COUNTERS_H

#include "analysis/tallies.h"
#include "record/format_counter.h"

/* One counter, however many processes have it. */
struct sonde_run_counter {
    const char *source, *name;
    const char *unit;                        /* "count" for a plain count */
    const char *device, *transport, *object; /* or NULL */
    enum sonde_counter_scope scope;
    uint32_t flags; /* enum sonde_counter_flag: those of any process */
    bool whole;     /* its totals are whole numbers */
};

/* A counter on one rank, with the processes that it started; or, by its scope, on one host. */
struct sonde_counter_total {
    uint32_t counter;
    uint32_t host;                 /* an index into the run's hosts */
    const struct sonde_rank *rank; /* NULL for a host's counter */
    bool measured;                 /* otherwise the numbers mean nothing */
    bool saturated;
    double value; /* the rise, or a gauge's highest level */

    /* Of a gauge. Of a rank's processes, these are from the one with the highest level. */
    double min, mean, last;
};

/* Counters have ids from 1, in the order of their source and labels. Element 0 stands for none. */
struct sonde_counters {
    struct sonde_run_counter *counters;
    size_t counter_count;
    struct sonde_counter_total *totals; /* by counter, then by rank or host */
    size_t total_count;
    struct sonde_counter_index *index; /* private */
};

/* Visits the run once. Returns NULL on failure. */
struct sonde_counters *sonde_counters_read(struct sonde_run *run, struct sonde_error *error);

void sonde_counters_free(struct sonde_counters *counters);

/* The id of the first counter with this source and name, or 0. */
uint32_t sonde_counters_find(const struct sonde_counters *counters, const char *source,
                             const char *name);

/* What a counter rose by at the tally's node, without the nodes below, on the tally's thread. */
struct sonde_charge {
    uint32_t counter;
    double amount;
};

/* A decoder like those of tallies.h. */
bool sonde_tally_charge(const struct sonde_counters *counters, const struct sonde_tally *tally,
                        struct sonde_charge *charge);

/* One process's readings of a counter. A host's counter has a series from each process that read
 * it, one after the other in time; each of them counts its rise from 0. */
struct sonde_series {
    uint32_t counter;
    const struct sonde_process *process;
    const struct sonde_rec_point *points; /* at least one, by strictly rising ticks */
    size_t count;
};

/* `series` is valid during the call only. */
typedef void sonde_series_visitor(void *context, const struct sonde_series *series);

/* Hands out the series of a rank's processes, from within a sonde_rank_visitor. A counter that
 * never rose has none. */
void sonde_counters_visit_series(const struct sonde_counters *counters,
                                 const struct sonde_rank_data *data, sonde_series_visitor *visit,
                                 void *context);

#endif
