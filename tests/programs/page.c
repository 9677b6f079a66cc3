/* Two ranks take turns, under names that a page must show as text.
 *     page NAME         three rounds: rank 0 works and sends 1000 B, rank 1 works and sends 24 B
 *     page NAME flood   then 45,000 more messages from rank 0
 *     page NAME die     then both are killed
 * NAME names a region, the communicator and an entry of the metadata. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <sonde/annotate.h>

static char buffer[1000];

static void work(const char *name, long milliseconds)
{
    sonde_begin(name);
    nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL);
    sonde_end(name);
}

static __attribute__((noinline)) void pass(int rank, int sender, int size)
{
    if (rank == sender)
        MPI_Send(buffer, size, MPI_BYTE, !rank, 0, MPI_COMM_WORLD); /* </script><img src=x> */
    else
        MPI_Recv(buffer, size, MPI_BYTE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *name = argv[1];
    const char *ending = argc > 2 ? argv[2] : "";
    MPI_Comm_set_name(MPI_COMM_WORLD, name);
    sonde_metadata(name, name);
    FILE *file = fopen("<img src=x>\"'\033[31m\377", "w");
    if (!file || fputs(name, file) < 0 || fclose(file) != 0)
        return 1;
    for (int turn = 0; turn < 6; turn++) {
        if (rank == turn % 2)
            work(rank ? "answer" : name, rank ? 20 : 100);
        pass(rank, turn % 2, turn % 2 ? 24 : 1000);
    }
    for (int i = 0; strcmp(ending, "flood") == 0 && i < 45000; i++)
        pass(rank, 0, 1);
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(ending, "die") == 0)
        (void)raise(SIGKILL);
    MPI_Finalize();
    return 0;
}
