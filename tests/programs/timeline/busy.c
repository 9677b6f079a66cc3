/* Makes a long trace in little time. */
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 200000; i++)
        MPI_Barrier(MPI_COMM_SELF);
    return MPI_Finalize();
}
