/* A library whose barriers come from a private function, WORK, right after an exported one. */
#include <mpi.h>

#ifndef WORK
#define WORK work
#endif

static volatile int sink;

void enter(int times);
static void WORK(int times);

void enter(int times)
{
    WORK(times);
    sink = 1;
}

static __attribute__((noinline)) void WORK(int times)
{
    for (int i = 0; i < times; i++)
        MPI_Barrier(MPI_COMM_SELF); /* in the plugin */
    sink = 2;
}
