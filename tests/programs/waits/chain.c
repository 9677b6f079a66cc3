/* Rank 2 waits for rank 1, which waits for rank 0, which computes for 0.1 s. Each asks for its
 * message in the call that waits for it, so both are waiting before the work begins. */
#include "../mpi/cases.h"

#include <time.h>

CASE grind(void)
{
    static volatile unsigned sink;
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (unsigned i = 0; i < 1000000; i++)
            sink += i;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while (1000000000 * (now.tv_sec - start.tv_sec) + now.tv_nsec - start.tv_nsec < 100000000);
}

int main(void)
{
    start();
    if (rank < 2)
        MPI_Recv(in, 1, MPI_INT, rank + 1, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank > 0)
        MPI_Sendrecv(out, 1, MPI_INT, rank - 1, 0, in, 1, MPI_INT, rank - 1, 0, WORLD,
                     MPI_STATUS_IGNORE);
    else
        grind();
    if (rank < 2)
        MPI_Send(out, 1, MPI_INT, rank + 1, 0, WORLD);
    return MPI_Finalize();
}
