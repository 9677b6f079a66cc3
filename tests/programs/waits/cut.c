/* Rank 1 waits for rank 0, and then both make more events than a buffer holds. */
#include "../mpi/cases.h"

#include <unistd.h>

int main(void)
{
    start();
    if (rank == 0) {
        MPI_Recv(in, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
        usleep(10000);
        MPI_Send(out, 1, MPI_INT, 1, 0, WORLD);
    } else {
        MPI_Sendrecv(out, 1, MPI_INT, 0, 0, in, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < 100000; i++)
        MPI_Barrier(MPI_COMM_SELF);
    return MPI_Finalize();
}
