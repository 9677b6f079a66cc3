/* Estimates from a profile how large the same run's trace would be. docs/score.md has the model. */
#ifndef SONDE_ANALYSIS_SCORE_H
#define SONDE_ANALYSIS_SCORE_H

#include "analysis/run.h"
#include "base/filter.h"

/* The types are scorep-score's, where it has one. */
enum sonde_score_type {
    SONDE_SCORE_ALL,
    SONDE_SCORE_KEPT, /* these two divide ALL by the filter */
    SONDE_SCORE_FLT,
    SONDE_SCORE_USR, /* the program's own regions */
    SONDE_SCORE_COM, /* those of them that lead to a region of another type */
    SONDE_SCORE_MPI,
    SONDE_SCORE_SHMEM,
    SONDE_SCORE_OMP,
    SONDE_SCORE_PTHREAD,
    SONDE_SCORE_LIB,
    SONDE_SCORE_IO,
    SONDE_SCORE_MEMORY,
    SONDE_SCORE_GPU,
    SONDE_SCORE_KOKKOS,
    SONDE_SCORE_SAMPLE, /* all samples, and the time outside every region */
    SONDE_SCORE_TYPES
};

struct sonde_score_row {
    enum sonde_score_type type;
    const char *name, *mangled; /* NULL for a type's row */
    bool is_filterable;
    bool has_filtered, has_kept; /* some of its visits */
    uint64_t visits;
    double time; /* without the regions below */
    double bytes, otf2_bytes;
    double max_rank_bytes;
};

struct sonde_score {
    /* One for each type, then one for each of the run's functions. A parameter counts towards its
     * region. Rows that are no regions stay empty. Free with free. */
    struct sonde_score_row *rows;
    size_t count;
};

/* Visits the run once. `filter` may be a zeroed struct. */
bool sonde_score_of(struct sonde_run *run, const struct sonde_filter *filter,
                    struct sonde_score *score, struct sonde_error *error);

const char *sonde_score_type_name(enum sonde_score_type type);

#endif
