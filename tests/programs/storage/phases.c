/* Makes 10 barriers and a snapshot, and 5 more barriers once the file `go` exists. Ends once the
 * file `end` does. After each phase every rank prints its rank and its process id. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static void make_barriers(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Barrier(MPI_COMM_WORLD);
}

static void sleep_until(const char *file, int rank)
{
    printf("%d %d\n", rank, (int)getpid());
    fflush(stdout);
    while (access(file, F_OK) != 0)
        usleep(20000);
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    make_barriers(10);
    MPI_Pcontrol(3);
    sleep_until("go", rank);
    make_barriers(5);
    sleep_until("end", rank);
    return MPI_Finalize();
}
