/* MPI's memory, pauses and a reset. Rank r asks for r + 1 times the amounts. */
#include <mpi.h>
#include <stdlib.h>

static void *before_reset(void)
{
    return malloc(50000000);
}

static void *before_pause(void)
{
    return malloc(300);
}

static void *in_pause(void)
{
    return malloc(60000000);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    void *old = before_reset();
    MPI_Pcontrol(2);
    free(old);

    void *freed, *lost, *base;
    MPI_Win plain, shared;
    MPI_Aint unit = 1000000 * (rank + 1);
    MPI_Alloc_mem(unit, MPI_INFO_NULL, &freed);
    MPI_Alloc_mem(2 * unit, MPI_INFO_NULL, &lost);
    MPI_Win_allocate(4 * unit, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &plain);
    MPI_Win_allocate_shared(5 * unit, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &shared);
    MPI_Win_free(&plain);
    void *block = before_pause();

    MPI_Pcontrol(0);
    free(block);
    MPI_Free_mem(freed);
    MPI_Win_free(&shared);
    block = in_pause();
    MPI_Pcontrol(1);
    free(block);
    MPI_Finalize();
    return 0;
}
