/* What the rules need to know of a run, gathered in one visit. */
#ifndef SONDE_VIEWS_FINDINGS_SURVEY_H
#define SONDE_VIEWS_FINDINGS_SURVEY_H

#include "analysis/openmp_binding.h"

/* Each is summed over threads, and kept both by rank and by node. Times are seconds. */
enum sonde_measure {
    SONDE_WORK_TIME,        /* computing on a CPU, or in I/O */
    SONDE_BUSIEST_TIME,     /* the same, of the busiest rank alone */
    SONDE_MAIN_TIME,        /* the same, of first threads alone */
    SONDE_SERIAL_TIME,      /* the part of that outside OpenMP's constructs */
    SONDE_DEVICE_TIME,      /* of first threads, in calls for accelerators */
    SONDE_LOCK_TIME,        /* waiting for locks */
    SONDE_BARRIER_TIME,     /* waiting at OpenMP's barriers */
    SONDE_MPI_TIME,         /* communicating */
    SONDE_BUSIEST_MPI_TIME, /* the same, of the busiest rank alone and without its polls */
    SONDE_POLLS,            /* that found nothing */
    SONDE_POLL_TIME,        /* in those */
    SONDE_MESSAGES,         /* sends, receives, collectives and one-sided transfers */
    SONDE_BYTES_MOVED,      /* by those */
    SONDE_TINY_MESSAGES,    /* among those */
    SONDE_TINY_BYTES,       /* in the tiny ones */
    SONDE_BULK_TIME,        /* in the others, and in barriers */
    SONDE_SMALL_IO_CALLS,   /* at call sites that make many and move little each time */
    SONDE_SMALL_IO_BYTES,
    SONDE_SMALL_IO_TIME,
    SONDE_SMALL_MPI_IO_TIME, /* the part of that in MPI-IO */
    SONDE_MEASURED_CALLS,
    SONDE_OWN_TIME, /* what measuring is estimated to have cost */
    SONDE_MEASURES
};

struct sonde_rank_facts {
    double sum[SONDE_MEASURES];
    double width;       /* threads at work together; at least 1 */
    double thread_work; /* of its busiest thread */
    double busy;        /* the part of its span that is not communication */
    double serial;      /* elapsed in serial code, if it has teams of OpenMP; else 0 */
    double team_mpi;    /* in MPI within parallel regions */
};

struct sonde_survey {
    struct sonde_run *run;
    struct sonde_rank_facts *ranks; /* as the run's */
    double *by_node[SONDE_MEASURES];
    size_t node_count;
    bool *polls; /* by function: whether it is one such as MPI_Test */
    double total[SONDE_MEASURES];
    size_t busiest; /* the index of the rank that computes longest */
    double wall, span;
    double on_cpu, off_cpu;   /* of all threads, outside measured calls */
    double longest_open_wait; /* of the calls that had not returned */
    struct sonde_binding binding;

    const char *busiest_file; /* that with most calls on one rank, among ranks with small I/O */
    uint64_t busiest_file_calls;
};

/* Free `survey` whatever the result. */
bool sonde_survey_take(struct sonde_run *run, struct sonde_survey *survey,
                       struct sonde_error *error);
void sonde_survey_free(struct sonde_survey *survey);

/* The call path with the largest sum of `weights`, which are by node. */
struct sonde_spot {
    uint32_t node; /* its heaviest; 0 if no sum is positive */
    double weight;
};

struct sonde_spot sonde_heaviest(const struct sonde_survey *survey, const double *weights);

/* The place in the program that answers for a node: itself, or what called it. Or 0. */
uint32_t sonde_answerable_node(const struct sonde_run *run, uint32_t node);

#endif
