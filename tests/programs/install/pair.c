/* Rank 0 sends rank 1 three messages of 5 ints, and both join a sum. With -DLARGE, each also calls
 * MPI_Send_c, which only MPI 4 has. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank = 0;
    int sum = 0;
    int data[5] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 3; i++) {
        if (rank == 0)
            MPI_Send(data, 5, MPI_INT, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(data, 5, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
#ifdef LARGE
    MPI_Send_c(data, 5, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
#endif
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("%d\n", sum);
    return MPI_Finalize();
}
