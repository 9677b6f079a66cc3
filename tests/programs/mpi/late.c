/* Rank 1 keeps rank 0 waiting for 0.4 s in a blocking collective, and in a non-blocking one. */
#include "cases.h"

#include <unistd.h>

/* Rank 1 starts to sleep only when rank 0 is about to wait. */
static void delay_rank_1(void)
{
    if (rank == 0) {
        MPI_Send(out, 0, MPI_INT, 1, 0, WORLD);
    } else {
        MPI_Recv(in, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        usleep(400000);
    }
}

CASE for_a_collective(void)
{
    delay_rank_1();
    MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, WORLD);
}

CASE for_requests(void)
{
    MPI_Request request;
    delay_rank_1();
    MPI_Iallreduce(out, in, 2, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(void)
{
    start();
    RUN(for_a_collective);
    RUN(for_requests);
    return MPI_Finalize();
}
