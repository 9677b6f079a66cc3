/* Where each thread's time went: measured calls and samples in the one call tree. The `self` times
 * of a thread's steps add up to its lifetime. record/format_sample.h has the rules. Without
 * sampling, only measured calls have any. */
#ifndef SONDE_ANALYSIS_PROFILE_H
#define SONDE_ANALYSIS_PROFILE_H

#include "analysis/tallies.h"

/* One thread at one node. Each thread has a step at node 0, above all of its others. */
struct sonde_step {
    struct sonde_tally at; /* without an entry */
    size_t parent;         /* a smaller index; its own at node 0 */
    /* `time` includes the steps below, and a call that had not returned at the end. */
    struct sonde_calls sum;
};

/* Of the threads that the MPI library made for itself, only the CPU time appears, in one mark. */
struct sonde_profile {
    struct sonde_step *steps; /* free with free */
    size_t count;
};

/* For use within a sonde_rank_visitor. */
struct sonde_profile sonde_profile_of(struct sonde_run *run, const struct sonde_rank_data *data);

/* As sonde_run_visit, for a visitor that calls sonde_profile_of: all cores work the profiles out
 * ahead of it. */
bool sonde_run_visit_profiles(struct sonde_run *run, sonde_rank_visitor *visit, void *context,
                              struct sonde_error *error);

/* The same for only some ranks, as in sonde_run_visit_some. */
bool sonde_run_visit_some_profiles(struct sonde_run *run, const bool *wanted,
                                   sonde_rank_visitor *visit, void *context,
                                   struct sonde_error *error);

/* The profiles of all ranks and threads, added up. It needs no visit. */
struct sonde_overview {
    struct sonde_overview_node {
        struct sonde_calls sum;
        bool reached; /* some thread has a step here */
    } * nodes;
    struct sonde_overview_function {
        double most_self; /* the largest self time of one rank */
        double latest_self;
        const struct sonde_process *latest_process; /* tells the ranks apart */
    } * functions;
    /* From the tallies as they were measured. */
    struct sonde_overview_path {
        double fastest_call; /* infinite if none was timed */
        double fastest_mean; /* likewise: the mean call of the rank where that is shortest */
        double sampled;      /* the CPU time of the samples of computation that end here */
        struct sonde_calls latest;
    } * paths;
    size_t node_count, function_count, path_count;
};

const struct sonde_overview *sonde_run_overview(const struct sonde_run *run);

#endif
