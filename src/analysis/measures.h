/* The sums that the findings rest on. They are made while the run is opened, which spares the
 * summary a further reading of all records. */
#ifndef SONDE_ANALYSIS_MEASURES_H
#define SONDE_ANALYSIS_MEASURES_H

#include "analysis/profile.h"

enum {
    SONDE_TINY_MESSAGE_BYTES = 256,
    SONDE_MANY_IO_CALLS = 100,        /* of one call path and thread */
    SONDE_SMALL_IO_CALL_BYTES = 4096, /* their mean */
};

/* Each is summed over threads, and kept both by rank and by node. Times are seconds. */
enum sonde_measure {
    SONDE_WORK_TIME,      /* computing on a CPU, or in I/O */
    SONDE_MAIN_TIME,      /* the same, of first threads alone */
    SONDE_SERIAL_TIME,    /* the part of that outside OpenMP's constructs */
    SONDE_DEVICE_TIME,    /* of first threads, in calls for accelerators */
    SONDE_LOCK_TIME,      /* waiting for locks */
    SONDE_BARRIER_TIME,   /* waiting at OpenMP's barriers */
    SONDE_MPI_TIME,       /* communicating */
    SONDE_POLLS,          /* that found nothing */
    SONDE_POLL_TIME,      /* in those */
    SONDE_MESSAGES,       /* sends, receives, collectives and one-sided transfers */
    SONDE_BYTES_MOVED,    /* by those */
    SONDE_TINY_MESSAGES,  /* among those */
    SONDE_TINY_BYTES,     /* in the tiny ones */
    SONDE_BULK_TIME,      /* in the others, and in barriers */
    SONDE_SMALL_IO_CALLS, /* at call sites that make many and move little each time */
    SONDE_SMALL_IO_BYTES,
    SONDE_SMALL_IO_TIME,
    SONDE_SMALL_MPI_IO_TIME, /* the part of that in MPI-IO */
    SONDE_MEASURED_CALLS,
    SONDE_OWN_TIME, /* what measuring is estimated to have cost */
    SONDE_MEASURES
};

struct sonde_rank_measures {
    double sum[SONDE_MEASURES];
    double *thread_work; /* the computing of each thread; free with free */
};

/* A zeroed struct is an empty one. */
struct sonde_measures {
    double total[SONDE_MEASURES];
    double *by_node[SONDE_MEASURES];
    size_t node_count;
    double longest_open_wait;         /* of the calls that had not returned */
    struct sonde_node_traits *traits; /* private */
};

/* Of all ranks. */
const struct sonde_measures *sonde_run_measures(const struct sonde_run *run);

const struct sonde_rank_measures *sonde_rank_measures(const struct sonde_run *run,
                                                      const struct sonde_rank *rank);

/* Adds a rank, and returns its own part. */
struct sonde_rank_measures sonde_measures_add(struct sonde_measures *measures,
                                              const struct sonde_rank_data *data,
                                              const struct sonde_profile *profile);

void sonde_measures_free(struct sonde_measures *measures);

/* Whether it is a function such as MPI_Test. */
bool sonde_is_poll(const struct sonde_function *function);

#endif
