/* World rank 0 faces three other ranks across an intercommunicator. Built as two executables. */
#include "cases.h"

#include <sys/mman.h>
#include <unistd.h>

/* An array of `length` times `value`. A read past its end is fatal. */
static int *guarded(int length, int value)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + page, page, PROT_NONE);
    int *array = (int *)(pages + page) - length;
    for (int i = 0; i < length; i++)
        array[i] = value;
    return array;
}

CASE couple(void)
{
    int remote_size, places[] = {0, 10, 20};
    MPI_Comm side, bridge;
    MPI_Comm_split(WORLD, rank > 0, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 0, &bridge);
    MPI_Comm_remote_size(bridge, &remote_size);
    MPI_Bcast(rank ? in + 100 : out, 10, MPI_INT, rank ? 0 : MPI_ROOT, bridge);
    int *sent = guarded(remote_size, rank ? 1 : 2), *received = guarded(remote_size, rank ? 2 : 1);
    MPI_Alltoallv(out, sent, places, MPI_INT, in, received, places, MPI_INT, bridge);
}

int main(void)
{
    start();
    RUN(couple);
    return MPI_Finalize();
}
