/* Makes trace events quickly: a ring of non-blocking messages, with a sum now and then. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    for (long step = 0; step < steps; step++) {
        long received, sum;
        MPI_Request requests[2];
        MPI_Irecv(&received, 1, MPI_LONG, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD,
                  &requests[0]);
        MPI_Isend(&step, 1, MPI_LONG, (rank + 1) % ranks, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        if (step % 3 == 0)
            MPI_Allreduce(&received, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
