/* Follows the script in its argument, on one rank.
 *   0 to 9  MPI_Pcontrol with that level
 *   x, t    send messages to itself, t on a new thread: 1 the first time, then 2, 4, 8 and so on
 *   i, w    start a message to itself; wait for it
 *   s       sleep for 0.3 s
 *   c       print the clock */
#include "cases.h"

#include <pthread.h>
#include <unistd.h>

static void *exchange(void *unused)
{
    static int messages = 1;
    for (int i = 0; i < messages; i++)
        MPI_Sendrecv(out, 1, MPI_INT, 0, 0, in, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    messages *= 2;
    return unused;
}

static void follow(char step)
{
    static MPI_Request requests[2];
    static MPI_Status statuses[2];
    pthread_t thread;
    if (step == 'x') {
        exchange(NULL);
    } else if (step == 't') {
        pthread_create(&thread, NULL, exchange, NULL);
        pthread_join(thread, NULL);
    } else if (step == 'i') {
        MPI_Irecv(in + 10, 5, MPI_INT, 0, 1, WORLD, &requests[0]);
        MPI_Isend(out, 5, MPI_INT, 0, 1, WORLD, &requests[1]);
    } else if (step == 'w') {
        MPI_Waitall(2, requests, statuses);
    } else if (step == 's') {
        usleep(300000);
    } else if (step == 'c') {
        printf("%.9f\n", MPI_Wtime());
    } else if (MPI_Pcontrol(step - '0') != MPI_SUCCESS) {
        abort();
    }
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    for (const char *step = argv[1]; *step; step++)
        follow(*step);
    return MPI_Finalize();
}
