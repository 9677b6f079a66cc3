/* What the rules need to know of a run. */
#ifndef SONDE_VIEWS_FINDINGS_SURVEY_H
#define SONDE_VIEWS_FINDINGS_SURVEY_H

#include "analysis/measures.h"
#include "analysis/openmp_binding.h"
#include "analysis/own_code.h"

struct sonde_rank_facts {
    const double *sum;  /* by enum sonde_measure */
    double width;       /* threads at work together; at least 1 */
    double thread_work; /* of its busiest thread */
    double busy;        /* the part of its span that is not communication */
    double serial;      /* elapsed in serial code, if it has teams of OpenMP; else 0 */
    double team_mpi;    /* in MPI within parallel regions */
};

struct sonde_survey {
    struct sonde_run *run;
    struct sonde_rank_facts *ranks; /* as the run's */
    double *const *by_node;         /* these two, by enum sonde_measure */
    const double *total;
    size_t node_count;
    size_t busiest;                     /* the index of the rank that computes longest */
    double *busiest_work, *busiest_mpi; /* its times by node; the second, without its polls */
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

#endif
