/* The innermost loop asks MPI for the rank. That costs next to nothing, until it is measured. */
#include <mpi.h>

enum {
    CELLS = 10000000
};

static int owns(int cell)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank); /* the fault */
    return cell % 4 == rank % 4;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int owned = 0;
    for (int cell = 0; cell < CELLS; cell++)
        owned += owns(cell);
    MPI_Finalize();
    return owned == 0;
}
