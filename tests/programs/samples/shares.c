/* Spends known amounts of CPU time, so that the machine's speed does not matter:
 *
 *     main > heavy > burn           0.6 s
 *     main > descend (4 deep) > burn  0.2 s
 *     main sleeps                   0.3 s
 *     helper > burn                 0.2 s, on a thread that holds a lock which main waits for
 */
#include <pthread.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t locked;
static volatile double sink;

KEPT static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

KEPT static void burn(double seconds)
{
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end;) {
        // clang-format off
        for (int i = 0; i < 200000; i++) sink = sink * 0.5 + i; /* the hot line */
        // clang-format on
    }
}

KEPT static void heavy(void)
{
    burn(0.6); /* the heavy call */
    sink++;
}

KEPT static void descend(int depth)
{
    if (depth > 1)
        descend(depth - 1);
    else
        burn(0.2);
    sink++;
}

static void *helper(void *unused)
{
    pthread_mutex_lock(&lock);
    sem_post(&locked);
    burn(0.2);
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void)
{
    heavy();
    descend(4);
    usleep(300000);

    pthread_t thread;
    sem_init(&locked, 0, 0);
    pthread_create(&thread, NULL, helper, NULL);
    sem_wait(&locked);
    pthread_mutex_lock(&lock); /* the wait */
    pthread_mutex_unlock(&lock);
    return pthread_join(thread, NULL);
}
