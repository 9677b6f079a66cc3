/* All ranks have the same work, but the last keeps losing its core; a sleep stands in for the
 * process that takes it. An argument says how many ranks suffer, as those of a bad host would. */
#include "clock.h"

#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

static void solve(void)
{
    COMPUTE_DURING(0.01);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int slow_ranks = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    for (int step = 0; step < 2; step++) {
        solve();
        if (rank >= ranks - slow_ranks)
            usleep(400000); /* the fault */
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
