/* For a set time, the program only combines large blocks. The fault is in how it is started:
 *
 *     UCX_TLS=self,tcp sonde run --enable ucx mpirun --mca pml ucx -n 2 ./wrong_transport */
#include <mpi.h>

enum {
    VALUES = 1 << 19
};

static double block[VALUES];

static void combine(void)
{
    MPI_Allreduce(MPI_IN_PLACE, block, VALUES, /* the fault shows here */
                  MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    /* The first value is the time so far, so that all ranks stop in the same step. */
    for (double start = MPI_Wtime(); block[0] < 0.8;) {
        block[0] = MPI_Wtime() - start;
        combine();
    }
    MPI_Finalize();
    return 0;
}
