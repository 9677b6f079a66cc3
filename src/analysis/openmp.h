/* How the time of a rank's OpenMP threads divides. Times are seconds. */
#ifndef SONDE_ANALYSIS_OPENMP_H
#define SONDE_ANALYSIS_OPENMP_H

#include "analysis/tallies.h"

enum sonde_openmp_use {
    SONDE_OPENMP_WORK,     /* the program's code, tasks included */
    SONDE_OPENMP_WAIT,     /* barriers, locks and the like, those of POSIX threads included */
    SONDE_OPENMP_MPI,      /* calls of MPI */
    SONDE_OPENMP_OVERHEAD, /* starting teams */
    SONDE_OPENMP_USES
};

/* One thread in one parallel region, without the regions nested in it. */
struct sonde_openmp_share {
    uint32_t function; /* 0 for serial code */
    uint32_t node;     /* one of the function's */
    uint32_t thread;
    uint64_t shares;       /* that it has finished */
    uint64_t teams;        /* that it opened, and that have ended */
    double elapsed;        /* in those teams, or in serial code; nested regions included */
    uint32_t largest_team; /* of those; a team that had not ended counts the threads seen in it */
    uint32_t width;        /* that, times the largest teams around it */
    double time[SONDE_OPENMP_USES];
};

struct sonde_openmp_rank {
    struct sonde_openmp_share *shares; /* none if the rank opened no region */
    size_t share_count;
    uint32_t width; /* the threads that it can have at work together; at least 1 */
    double idle;    /* of those threads over the rank's span, what is in no share */
    double *work;   /* by thread, serial code included; -1 for one that took no part */
};

bool sonde_run_has_openmp(const struct sonde_run *run);

struct sonde_openmp_rank sonde_openmp_account(const struct sonde_rank_data *data);
void sonde_openmp_rank_free(struct sonde_openmp_rank *account);

#endif
