/* No fault: all ranks do the same work, and seldom communicate. */
#include "clock.h"

#include <mpi.h>

static double solve(void)
{
    COMPUTE_DURING(0.5);
    return 1;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int step = 0; step < 2; step++) {
        double residual = solve();
        MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
