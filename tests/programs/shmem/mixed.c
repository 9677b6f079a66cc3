/* OpenSHMEM beside MPI. The argument says how they start: mpi-first, shmem-first or implicit. */
#include <assert.h>
#include <mpi.h>
#include <shmem.h>
#include <string.h>

int main(int argc, char **argv)
{
    static int box;
    int got = -1;
    if (!strcmp(argv[1], "mpi-first"))
        MPI_Init(&argc, &argv);
    if (!strcmp(argv[1], "implicit"))
        start_pes(0);
    else
        shmem_init();
    int me = shmem_my_pe();
    shmem_int_p(&box, me + 10, 1 - me);
    shmem_barrier_all();
    MPI_Sendrecv(&box, 1, MPI_INT, 1 - me, 0, &got, 1, MPI_INT, 1 - me, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    assert(got == me + 10);
    if (strcmp(argv[1], "implicit") != 0)
        shmem_finalize();
    MPI_Finalized(&got);
    if (!strcmp(argv[1], "mpi-first") && !got)
        MPI_Finalize();
}
