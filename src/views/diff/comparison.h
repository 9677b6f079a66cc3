/* Several runs whose functions and call paths are matched by name. The runs are read one at a time,
 * and only their sums are kept. */
#ifndef SONDE_VIEWS_DIFF_COMPARISON_H
#define SONDE_VIEWS_DIFF_COMPARISON_H

#include "views/diff/names.h"

/* Of one function or path, summed over ranks and threads. Work on a device has `self` = `time`. */
struct sonde_amount {
    double self, time;
    uint64_t calls;
    bool counted; /* it has `calls` */
    bool lower_bound, estimated;
};

enum sonde_grouping {
    SONDE_FUNCTIONS,
    SONDE_PATHS,
    SONDE_GROUPINGS
};

struct sonde_compared_run {
    const char *directory;
    uint32_t ranks, recorded_ranks;
    uint64_t threads;
    bool complete;
    uint32_t features;    /* enum sonde_feature */
    double sample_period; /* the seconds that one sample stands for */

    /* As in the summary, and NAN where that has null. `compute` and `mpi` are means over ranks. */
    double wall, compute, mpi;
    double load_balance, communication_efficiency, parallel_efficiency;

    struct sonde_property *settings;
    size_t setting_count;
    struct sonde_amount *amounts[SONDE_GROUPINGS]; /* by the ids of `names` */
    size_t amount_counts[SONDE_GROUPINGS];         /* later ids are not in this run */
};

enum sonde_scaling {
    SONDE_NO_SCALING,
    SONDE_STRONG_SCALING,
    SONDE_WEAK_SCALING,
};

/* Starts zeroed but for `scaling`. */
struct sonde_comparison {
    enum sonde_scaling scaling;
    bool by_threads; /* all runs have the same ranks, so it is their threads that scale */
    struct sonde_compared_run *runs; /* the baseline first; with scaling, by rising size */
    size_t run_count;
    struct sonde_names names;
};

/* Free the comparison whatever the result. */
bool sonde_comparison_read(struct sonde_comparison *comparison, const char *const *directories,
                           size_t count, struct sonde_error *error);
void sonde_comparison_free(struct sonde_comparison *comparison);

/* The ranks, or threads, that times are divided by. */
double sonde_compared_units(const struct sonde_comparison *comparison,
                            const struct sonde_compared_run *run);

/* What the baseline's times are multiplied by to give those expected of `run`. */
double sonde_compared_ideal(const struct sonde_comparison *comparison,
                            const struct sonde_compared_run *run);

/* By what fraction the run's wall time exceeds the expected one. */
double sonde_compared_excess(const struct sonde_comparison *comparison,
                             const struct sonde_compared_run *run);

#endif
