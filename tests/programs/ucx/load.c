/* Rank 0 sends the last rank messages of three sizes, each size from a function of its own. */
#include "../mpi/cases.h"

#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGE_SIZE = 1 << 20,
    THREADS = 4
};

static char buffer[LARGE_SIZE];
static int last;

/* One at a time, each answered, so that a message arrives only within the call that awaits it. */
static inline __attribute__((always_inline)) void transfer(int count, int size, int tag, char *data)
{
    for (int i = 0; i < count; i++) {
        if (rank == 0) {
            MPI_Send(data, size, MPI_CHAR, last, tag, WORLD);
            MPI_Recv(NULL, 0, MPI_CHAR, last, tag, WORLD, MPI_STATUS_IGNORE);
        } else if (rank == last) {
            MPI_Recv(data, size, MPI_CHAR, 0, tag, WORLD, MPI_STATUS_IGNORE);
            MPI_Send(NULL, 0, MPI_CHAR, 0, tag, WORLD);
        }
    }
}

CASE connect_ranks(void)
{
    transfer(20, 1, 0, buffer);
}

CASE small(void)
{
    transfer(100, 8, 1, buffer);
}

CASE medium(void)
{
    transfer(50, 4096, 2, buffer);
}

CASE large(void)
{
    transfer(10, LARGE_SIZE, 3, buffer);
}

CASE unrecorded(void)
{
    transfer(7, LARGE_SIZE, 4, buffer);
}

static void *threaded(void *tag)
{
    char data[4096] = {0};
    transfer(5, sizeof data, 10 + (int)(size_t)tag, data);
    return NULL;
}

static void run_threads(void)
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, threaded, (void *)i);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* Over TCP, MPICH 4 hangs if one rank gets through MPI_Finalize's flush while its peer is still in
 * an earlier call. So the two meet without MPI, through folders in the working directory. */
static void meet_outside_mpi(void)
{
    mkdir(rank == 0 ? "first" : "last", 0700);
    while (access("first", F_OK) != 0 || access("last", F_OK) != 0)
        usleep(1000);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    int level = strcmp(mode, "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(NULL, NULL, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &last);
    last--;
    memset(buffer, rank == 0 ? 'x' : 0, sizeof buffer);

    connect_ranks();
    small();
    medium();
    large();
    if (strcmp(mode, "threads") == 0)
        run_threads();
    if (strcmp(mode, "pause") == 0) {
        MPI_Pcontrol(0);
        unrecorded();
        MPI_Pcontrol(1);
    }
    if (strcmp(mode, "die") == 0 && rank == 0)
        raise(SIGKILL);
    MPI_Barrier(WORLD);
    if (rank == last)
        printf("received %c\n", buffer[LARGE_SIZE - 1]);
    meet_outside_mpi();
    MPI_Finalize();
    return 0;
}
