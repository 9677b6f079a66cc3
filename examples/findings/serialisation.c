/* The ranks have equal work, but pass one result round a ring, so only one works at a time. */
#include "clock.h"

#include <mpi.h>

static void sweep(double *edge)
{
    COMPUTE_DURING(0.4); /* the late code */
    ++*edge;
}

static void await_edge(double *edge, int from)
{
    MPI_Recv(edge, 1, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* the fault */
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double edge = 0;
    if (rank > 0)
        await_edge(&edge, rank - 1);
    sweep(&edge);
    MPI_Send(&edge, 1, MPI_DOUBLE, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
    if (rank == 0)
        await_edge(&edge, ranks - 1);
    MPI_Finalize();
    return 0;
}
