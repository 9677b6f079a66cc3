/* All ranks move their particles, but only rank 0 has a mesh to refine. */
#include "clock.h"

#include <mpi.h>

static void move_particles(void)
{
    COMPUTE(0.03);
}

static void refine_mesh(void)
{
    COMPUTE(0.2); /* the fault */
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 3; step++) {
        move_particles();
        if (rank == 0)
            refine_mesh();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
