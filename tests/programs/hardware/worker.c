/* Does 100 steps on its main thread and 30 on another, which the plugin in probe.c reports.
 * With MPI, 1000 more are done in a pause, and the last 40 after MPI_Finalize. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static _Thread_local uint64_t thread_steps;
static uint64_t process_steps;

uint64_t *steps_done(int of_thread)
{
    return of_thread ? &thread_steps : &process_steps;
}

static void *work(void *steps)
{
    thread_steps += (uintptr_t)steps;
    process_steps += (uintptr_t)steps;
    return NULL;
}

int main(void)
{
    pthread_t thread;
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
    MPI_Pcontrol(0);
    work((void *)1000);
    MPI_Pcontrol(1);
#else
    if (fork() == 0)
        exit(0);
    wait(NULL);
#endif
    work((void *)60);
    pthread_create(&thread, NULL, work, (void *)30);
    pthread_join(thread, NULL);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    work((void *)40);
    return 0;
}
