/* MPI calls on host and device buffers, the first of them before CUDA has started. */
#include <cuda_runtime_api.h>
#include <mpi.h>

static void sum(void *buffer, int count)
{
    MPI_Allreduce(MPI_IN_PLACE, buffer, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int host[4] = {0};
    void *unreadable = NULL;
    void *managed = NULL;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    sum(host, 4);
    cudaMalloc(&unreadable, 64);
    cudaMallocManaged(&managed, 64, 0);
    for (int i = 0; i < 6; i++)
        sum(i % 2 ? managed : host, 4);
    MPI_Send(unreadable, 16, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_SELF);
    MPI_Irecv(managed, 16, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    MPI_Ssend(host, 2, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Finalize();
}
