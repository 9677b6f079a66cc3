/* Many calls of one rank to itself: messages, collectives and fruitless polls. */
#include <mpi.h>

int main(int argc, char **argv)
{
    int out = 0, in, done;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 20000; i++) {
        MPI_Irecv(&in, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
        for (int poll = 0; poll < 20; poll++)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        MPI_Send(&out, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
