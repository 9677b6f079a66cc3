/* A cheap MPI call from eight sites in turn, 14 frames deep, counting from main. */
#include "rounds.h"

#include <mpi.h>

enum {
    SITES = 8,
    CALLS_PER_SITE = 4000,
    DESCENTS = 11, /* with main, run_round and eight_sites: 14 */
};

static volatile int descents = DESCENTS;

static __attribute__((noinline)) void eight_sites(void)
{
    double value = 1, sum;
    for (int i = 0; i < CALLS_PER_SITE; i++) {
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
    }
}

static __attribute__((noinline)) void descend(int depth)
{
    if (depth > 1)
        descend(depth - 1);
    else
        eight_sites();
    __asm__ volatile(""); /* Keeps this frame: no tail call. */
}

static __attribute__((noinline)) int run_round(void)
{
    descend(descents);
    return SITES * CALLS_PER_SITE;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    serve_rounds(run_round);
    return MPI_Finalize();
}
