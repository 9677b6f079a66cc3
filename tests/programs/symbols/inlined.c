/* One barrier through two inlined functions, and two through a function that GCC clones. */
#include <mpi.h>

static volatile int sink; /* a store after a call keeps it from becoming a jump */

static inline __attribute__((always_inline)) void inner(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* in inner */
    sink = 1;
}

static inline __attribute__((always_inline)) void outer(void)
{
    inner();
    sink = 2;
}

static __attribute__((noinline)) void cloned(int times)
{
    for (int i = 0; i < times; i++)
        MPI_Barrier(MPI_COMM_SELF);
    sink = 3;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    outer();
    cloned(2);
    MPI_Finalize();
    return 0;
}
