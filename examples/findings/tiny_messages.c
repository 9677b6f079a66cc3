/* The edge of a periodic grid goes to the next rank one number at a time. */
#include <mpi.h>

enum {
    CELLS = 10000,
    STEPS = 200
};

static double edge[CELLS], halo[CELLS];

static void exchange_edge(int left, int right)
{
    for (int i = 0; i < CELLS; i++)
        MPI_Sendrecv(&edge[i], 1, MPI_DOUBLE, right, 0, /* the fault */
                     &halo[i], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int step = 0; step < STEPS; step++)
        exchange_edge((rank + ranks - 1) % ranks, (rank + 1) % ranks);
    MPI_Finalize();
    return 0;
}
