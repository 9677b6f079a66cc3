/* A rank's I/O in sum. */
#ifndef SONDE_ANALYSIS_IO_TIMES_H
#define SONDE_ANALYSIS_IO_TIMES_H

#include "record/format_io.h"

struct sonde_rank_data;

/* The program's transfers in one direction, through any interface. */
struct sonde_io_flow {
    uint64_t bytes;
    double time;     /* of all threads; that of writes includes flushes and syncs */
    bool overlapped; /* some went on outside the calls that `time` covers */
};

/* The two times are those in the C library's calls outside MPI calls, of the thread that spent
 * most in them. */
struct sonde_io_times {
    bool measured;
    double in_compute, in_outside; /* parts of `compute` and `outside` of struct sonde_times */
    struct sonde_io_flow flows[SONDE_IO_DIRECTIONS];
};

/* The rank's other times have been set. */
struct sonde_io_times sonde_measure_io(const struct sonde_rank_data *data);

#endif
