/* For programs made of cases: each is a function, by whose name a test finds its calls. */
#ifndef SONDE_TESTS_CASES_H
#define SONDE_TESTS_CASES_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CASE static __attribute__((noinline)) void
#define WORLD MPI_COMM_WORLD

/* With -DLARGE, a program uses the large-count form of each function that it names through this. */
#ifdef LARGE
#define COUNTED(function) function##_c
typedef MPI_Count count_type;
typedef MPI_Aint offset_type;
#else
#define COUNTED(function) function
typedef int count_type;
typedef int offset_type;
#endif

enum {
    ROOM = 1000
};

static int rank;
static int out[ROOM], in[ROOM];

static inline void start(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    for (int i = 0; i < ROOM; i++)
        out[i] = ROOM * rank + i;
}

/* Prints a digest of what has arrived, for comparison with a run without sonde. */
static inline void show(const char *name)
{
    unsigned digest = 0;
    for (int i = 0; i < ROOM; i++)
        digest = 31 * digest + (unsigned)in[i];
    printf("%s %d %x\n", name, rank, digest);
    memset(in, 0, sizeof in);
}

#define RUN(function) (function(), show(#function))

#endif
