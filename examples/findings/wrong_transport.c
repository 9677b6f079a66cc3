/* The program only passes large blocks round a ring. The fault is in how it is started:
 *
 *     UCX_TLS=self,tcp sonde run --enable ucx mpirun --mca pml ucx -n 2 ./wrong_transport */
#include <mpi.h>

enum {
    BYTES = 4 << 20,
    STEPS = 100
};

static char block[BYTES], arrived[BYTES];

static void pass_block(int left, int right)
{
    MPI_Sendrecv(block, BYTES, MPI_CHAR, right, 0, /* the fault shows here */
                 arrived, BYTES, MPI_CHAR, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int step = 0; step < STEPS; step++)
        pass_block((rank + ranks - 1) % ranks, (rank + 1) % ranks);
    MPI_Finalize();
    return 0;
}
