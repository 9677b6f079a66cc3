/* In each round, thread t posts a message of t + 1 ints to its own rank. The next thread completes
 * the receive, while others already post again and so reuse the handles. */
#include "cases.h"

#include <pthread.h>
#include <semaphore.h>

enum {
    THREADS = 8,
    ROUNDS = 200
};

static struct worker {
    pthread_t thread;
    sem_t posted;
    MPI_Request receives[ROUNDS];
    int inbox[ROUNDS][2 * THREADS];
} workers[THREADS];

static void *work(void *argument)
{
    struct worker *self = argument;
    int index = (int)(self - workers);
    struct worker *previous = &workers[(index + THREADS - 1) % THREADS];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request send;
        MPI_Irecv(self->inbox[round], 2 * THREADS, MPI_INT, 0, index, WORLD,
                  &self->receives[round]);
        MPI_Isend(out, index + 1, MPI_INT, 0, index, WORLD, &send);
        sem_post(&self->posted);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        sem_wait(&previous->posted);
        MPI_Wait(&previous->receives[round], MPI_STATUS_IGNORE);
    }
    return NULL;
}

int main(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    if (provided != MPI_THREAD_MULTIPLE)
        return 1;
    for (int i = 0; i < THREADS; i++)
        sem_init(&workers[i].posted, 0, 0);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    return MPI_Finalize();
}
