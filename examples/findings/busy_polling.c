/* A search asks after every single step whether another rank has found the answer. */
#include <mpi.h>

enum {
    STEPS = 10000000
};

static unsigned search(unsigned guess)
{
    int found = 0;
    for (int step = 0; step < STEPS && !found; step++) {
        guess = guess * 2654435761U + 1;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE); /* the fault */
    }
    return guess;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    unsigned best = search((unsigned)rank);
    MPI_Allreduce(MPI_IN_PLACE, &best, 1, MPI_UNSIGNED, MPI_MIN, MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
