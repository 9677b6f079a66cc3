/* MPI_Testany in vain, three frames deep, counting from main. */
#include "rounds.h"

#include <mpi.h>

enum {
    POLLS = 50000
};

static MPI_Request request;

static __attribute__((noinline)) void poll_in_vain(void)
{
    int index, done;
    for (int i = 0; i < POLLS; i++)
        MPI_Testany(1, &request, &index, &done, MPI_STATUS_IGNORE);
}

static __attribute__((noinline)) int run_round(void)
{
    poll_in_vain();
    return POLLS;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
    serve_rounds(run_round);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
