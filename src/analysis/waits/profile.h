/* What the analyses of waits take from the profile, by rank and call path. */
#ifndef SONDE_ANALYSIS_WAITS_PROFILE_H
#define SONDE_ANALYSIS_WAITS_PROFILE_H

#include "analysis/tallies.h"
#include "base/map.h"

struct sonde_usage {
    uint32_t rank, path;
    struct sonde_calls calls;
    uint64_t completed[SONDE_CLASS_COUNT]; /* requests, by their class */
    double sync_wait;
    bool has_sync;
    uint64_t samples; /* of computation that ends in this path */
    double sampled;   /* the CPU time that they stand for */
};

/* A zeroed struct is an empty one. */
struct sonde_wait_profile {
    struct sonde_usage *usages; /* those of one rank lie together */
    size_t count;
    struct sonde_map keys;
};

/* Of all ranks. */
bool sonde_wait_profile_read(struct sonde_run *run, struct sonde_wait_profile *profile,
                             struct sonde_error *error);

/* Makes it the profile of this one rank. */
void sonde_wait_profile_take(struct sonde_wait_profile *profile,
                             const struct sonde_rank_data *data);

void sonde_wait_profile_free(struct sonde_wait_profile *profile);

/* NULL if the rank has nothing there. */
const struct sonde_usage *sonde_usage_of(const struct sonde_wait_profile *profile, uint32_t rank,
                                         uint32_t path);

#endif
