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

#endif
