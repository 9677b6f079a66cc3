/* A run as mpiP sees it: call sites of a fixed depth, with bytes counted by its rules. */
#ifndef SONDE_EXPORT_MPIP_PROFILE_H
#define SONDE_EXPORT_MPIP_PROFILE_H

#include "analysis/run.h"
#include "base/mpip_options.h"

enum sonde_mpip_measure {
    SONDE_MPIP_TIME, /* seconds */
    SONDE_MPIP_SENT, /* bytes, like the rest */
    SONDE_MPIP_IO,
    SONDE_MPIP_RMA,
    SONDE_MPIP_MEASURES
};

struct sonde_mpip_statistic {
    uint64_t count;
    double sum, min, max;
};

/* What one rank did at one site. */
struct sonde_mpip_visit {
    size_t rank; /* an index into the run's ranks */
    struct sonde_mpip_statistic of[SONDE_MPIP_MEASURES];
    uint64_t large_sends; /* those that reach the option -m */
};

struct sonde_mpip_site {
    const char *name; /* without "MPI_" */
    uint32_t node;    /* the first of the region's nodes that belong to the site */
    size_t id;
    struct sonde_mpip_visit *visits; /* by rank */
    size_t visit_count;
    struct sonde_mpip_statistic of[SONDE_MPIP_MEASURES];
};

/* Bin 0 is 0 to 7; each further one ends at twice the one before. */
struct sonde_mpip_cell {
    const char *name;
    unsigned comm_bin, size_bin;
    double value;
};

struct sonde_mpip_histogram {
    struct sonde_mpip_cell *cells; /* largest first */
    size_t count;
};

struct sonde_mpip_profile {
    struct sonde_run *run;
    const char *option_text; /* or NULL */
    struct sonde_mpip_options options;
    struct sonde_mpip_site *sites; /* by id, which follows the names */
    size_t site_count;
    double *mpi_times; /* by index of rank */
    double app_time;
    double totals[SONDE_MPIP_MEASURES];
    struct sonde_mpip_histogram collective_time, p2p_bytes;
    bool large_sends_unknown; /* -m cuts through a size bin that the run did not split there */
};

/* Fails if the run made no MPI call. `profile` must be freed either way. */
bool sonde_mpip_profile_read(struct sonde_mpip_profile *profile, struct sonde_run *run,
                             const char *option_text, struct sonde_error *error);

void sonde_mpip_profile_free(struct sonde_mpip_profile *profile);

/* Stores the nodes of the frames that identify the site of a region's node, the caller first. */
size_t sonde_mpip_frames(const struct sonde_mpip_profile *profile, uint32_t node,
                         uint32_t frames[SONDE_MPIP_MAX_DEPTH]);

#endif
