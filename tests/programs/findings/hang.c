/* Rank 0 waits for a message that never comes, since rank 1 is stuck and then killed. */
#include <mpi.h>
#include <signal.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        MPI_Recv(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (double end = MPI_Wtime() + 0.5; MPI_Wtime() < end;)
        for (volatile int spin = 0; spin < 50000; spin++)
            ;
    raise(SIGKILL);
    return 0;
}
