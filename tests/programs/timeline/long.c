/* One rank: more barriers than a trace's buffer holds, with a switch or an end chosen by name. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

enum {
    BARRIERS = 30000
};

static void exchange(int tag)
{
    int out = tag, in = 0;
    MPI_Request request;
    MPI_Isend(&out, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &request);
    MPI_Recv(&in, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Of three messages with one envelope, the first is sent in a pause and received after it. */
static void straddle_a_pause(void)
{
    int out[3] = {0}, in[3];
    MPI_Request requests[3];
    MPI_Pcontrol(0);
    MPI_Isend(out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[0]);
    exchange(7);
    MPI_Pcontrol(1);
    for (int count = 2; count <= 3; count++)
        MPI_Isend(out, count, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[count - 1]);
    for (int i = 0; i < 3; i++)
        MPI_Recv(in, 3, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Status statuses[3];
    MPI_Waitall(3, requests, statuses);
}

static void *do_nothing(void *unused)
{
    return unused;
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    int flag = 0;
    MPI_Init(&argc, &argv);
    if (strcmp(how, "switches") == 0) {
        exchange(5);
        MPI_Pcontrol(2);
        straddle_a_pause();
        pthread_t thread;
        pthread_create(&thread, NULL, do_nothing, NULL);
        pthread_join(thread, NULL);
        return MPI_Finalize();
    }
    for (int i = 0; i < BARRIERS; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < 5000; i++)
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    return MPI_Finalize();
}
