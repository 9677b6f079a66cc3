/* What a program said about its run: metadata and Cartesian topologies. Its metrics are counters
 * whose source is SONDE_USER_SOURCE; see counters.h. */
#ifndef SONDE_ANALYSIS_ANNOTATIONS_H
#define SONDE_ANALYSIS_ANNOTATIONS_H

#include "analysis/store.h"
#include "analysis/tallies.h"
#include "record/format_user.h"

/* The last value that a rank gave a name. */
struct sonde_metadatum {
    const char *name, *value;
    const struct sonde_rank *rank;
};

struct sonde_position {
    const struct sonde_rank *rank;
    uint32_t thread; /* within the rank, from 0 */
    uint32_t coordinates[SONDE_MAX_AXES];
};

/* One grid, however many processes defined it with this name and these axes. */
struct sonde_topology {
    const char *name;
    uint32_t axis_count;
    struct sonde_rec_axis axes[SONDE_MAX_AXES];
    struct sonde_position *positions; /* by rank, then thread */
    size_t position_count;
};

/* A zeroed struct is empty. */
struct sonde_topologies {
    struct sonde_topology *list; /* by name */
    size_t count;
    struct sonde_pool pool;
};

/* By name, then value, then rank. The texts live as long as the run. Free the array with free. */
struct sonde_metadatum *sonde_metadata_read(const struct sonde_run *run, size_t *count);

/* Visits the run once. Free `topologies` whatever the result. */
bool sonde_topologies_read(struct sonde_run *run, struct sonde_topologies *topologies,
                           struct sonde_error *error);

void sonde_topologies_free(struct sonde_topologies *topologies);

#endif
