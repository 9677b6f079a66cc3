/* Rank 1 receives with wildcards: 20,000 times at once, and once in a request that outlasts those.
 */
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank, value = 0, last = 0;
    MPI_Request lasting, request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1)
        MPI_Irecv(&last, 1, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &lasting);
    for (int i = 0; i < 20000; i++) {
        if (rank == 1)
            MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
        else
            MPI_Isend(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    if (rank == 1)
        MPI_Wait(&lasting, MPI_STATUS_IGNORE);
    else
        MPI_Send(&last, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
    return MPI_Finalize();
}
