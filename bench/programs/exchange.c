/* exchange PENDING COMMUNICATORS: Irecv, Isend and Waitall with itself, on each communicator in
 * turn, while PENDING other receives stay open. */
#include "rounds.h"

#include <mpi.h>

enum {
    EXCHANGES = 10000,
    MOST_PENDING = 10000,
    MOST_COMMUNICATORS = 1000,
};

static MPI_Request pending[MOST_PENDING];
static MPI_Comm communicators[MOST_COMMUNICATORS];
static long communicator_count;

static int run_round(void)
{
    double sent = 1, received;
    MPI_Request requests[2];
    for (int i = 0; i < EXCHANGES; i++) {
        MPI_Comm comm = communicators[i % communicator_count];
        MPI_Irecv(&received, 1, MPI_DOUBLE, 0, 0, comm, &requests[0]);
        MPI_Isend(&sent, 1, MPI_DOUBLE, 0, 0, comm, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return 3 * EXCHANGES;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long pending_count = strtol(argv[1], NULL, 10);
    communicator_count = strtol(argv[2], NULL, 10);
    if (pending_count > MOST_PENDING || communicator_count > MOST_COMMUNICATORS ||
        communicator_count < 1)
        return 2;

    MPI_Init(&argc, &argv);
    for (int i = 0; i < communicator_count; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &communicators[i]);
    /* On a communicator of their own, they do not slow down MPI's matching. */
    for (int i = 0; i < pending_count; i++)
        MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &pending[i]);
    serve_rounds(run_round);
    for (int i = 0; i < pending_count; i++) {
        MPI_Cancel(&pending[i]);
        MPI_Wait(&pending[i], MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
