/* Does not use OpenCL, though its MPI has hwloc look for OpenCL's devices. */
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    return MPI_Finalize();
}
