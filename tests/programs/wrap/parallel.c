/* With -DLIBRARY, a library that calls MPI; otherwise its caller. */
#include <mpi.h>

int solver_sum(int value);
int solver_meet(void);

#ifdef LIBRARY
int solver_sum(int value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return value;
}

int solver_meet(void)
{
    return MPI_Barrier(MPI_COMM_WORLD); /* a tail call */
}
#else
int main(int argc, char **argv)
{
    int sum = 0;
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 5; i++)
        sum += solver_sum(1) + solver_meet();
    MPI_Finalize();
    return sum != 10;
}
#endif
