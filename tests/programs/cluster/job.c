/* Each rank makes 10 reductions, and prints their result and the variable MINE. With an argument it
 * then sleeps for good, except that with "kill" rank 1 dies. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank = 0;
    int sum = 0;
    const char *how = argc > 1 ? argv[1] : "";
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 10; i++)
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);

    const char *mine = getenv("MINE");
    printf("rank %d sum %d mine %s\n", rank, sum, mine ? mine : "unset");
    fflush(stdout);
    if (!strcmp(how, "kill") && rank == 1)
        raise(SIGKILL);
    while (*how)
        pause();
    return MPI_Finalize();
}
