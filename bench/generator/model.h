/* The imaginary program whose runs are generated: an ocean model of 50 routines in 10 components.
 *
 * In each of 1,000 steps, routine R (from 0) computes in 5 kernels, exchanges 64 (R + 1) bytes with
 * each of the ranks 1 and 32 away on either side, sums 8 bytes over all ranks, and broadcasts 256
 * bytes within its host. So 250 call paths end in an MPI call, and 250 in samples. */
#ifndef SONDE_BENCH_GENERATOR_MODEL_H
#define SONDE_BENCH_GENERATOR_MODEL_H

#include "record/format.h"

#include <stddef.h>

enum {
    COMPONENTS = 10,
    ROUTINES_PER_COMPONENT = 5,
    ROUTINES = COMPONENTS * ROUTINES_PER_COMPONENT,
    KERNELS = 5,
    STEPS = 1000,
    NEIGHBOURS = 4,
    RANKS_PER_HOST = 32,
    LINES = 16 /* of a function */
};

/* The program's functions. */
enum {
    MAIN,
    EXCHANGE,
    GLOBAL_SUM,
    FIRST_COMPONENT,
    FIRST_ROUTINE = FIRST_COMPONENT + COMPONENTS,
    FIRST_KERNEL = FIRST_ROUTINE + ROUTINES,
    FUNCTIONS = FIRST_KERNEL + ROUTINES * KERNELS
};

#define MODEL_PROGRAM "/opt/ocean/bin/ocean"
#define MODEL_BUILD_ID "ocean"

static inline uint64_t model_address(unsigned function, unsigned line)
{
    return 0x4000 + 0x470 * (uint64_t)function + 0x2b * (uint64_t)line;
}

/* The program's MODULE entry, with id 1. Release it with free. */
struct sonde_rec_module *model_module(void);

/* The contents of the run's file of names, which stands in for the binary. Release with free. */
char *model_symbols(size_t *size);

/* Sums over the ranks made so far. */
struct totals {
    uint64_t calls, bytes_sent, bytes_received;
    double mpi_s; /* between MPI_Init and MPI_Finalize */
};

/* A rank's record, which lasts until the next call. The same arguments give the same record. */
const struct sonde_rec_header *model_record(uint32_t rank, uint32_t size, const char *host,
                                            struct totals *totals);

#endif
