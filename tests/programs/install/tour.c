/* Does a known amount of everything that sonde measures without MPI: calls of a function, a region,
 * writes, an allocation that is never freed, threads, a parallel loop and some computing. */
#include <fcntl.h>
#include <pthread.h>
#include <sonde/annotate.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void *volatile kept;

/* Arguments in many registers of both kinds, which a hook must leave as they are. */
__attribute__((noinline)) double weigh(int a, int b, double x, double y, int c, double z)
{
    return a * x + b * y + c * z;
}

__attribute__((noinline)) void leak(void)
{
    kept = malloc(12345);
}

__attribute__((noinline)) int save(void)
{
    static const char block[1000];
    int file = open("tour.out", O_WRONLY | O_CREAT | O_TRUNC, 0644);
    for (int i = 0; i < 3; i++) {
        if (write(file, block, sizeof block) < 0)
            return -1;
    }
    return close(file);
}

/* For a fifth of a second of CPU time, however quick the machine is. */
__attribute__((noinline)) void *burn(void *unused)
{
    struct timespec used = {0};
    while (used.tv_sec == 0 && used.tv_nsec < 200000000) {
        for (volatile int i = 0; i < 1000000; i++)
            continue;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    return unused;
}

int main(int argc, char **argv)
{
    (void)argv;
    double sum = 0;
    sonde_begin("weighing");
    for (int i = 0; i < 7; i++)
        sum += weigh(i, argc, 0.5 * argc, 2.0 * argc, 3 * argc, 0.25 * i);
    sonde_end("weighing");
    leak();

    pthread_t thread;
    pthread_create(&thread, NULL, burn, NULL);
    pthread_join(thread, NULL);
#pragma omp parallel for num_threads(2) reduction(+ : sum)
    for (int i = 0; i < 10; i++)
        sum += i;
    printf("%g\n", sum); /* 10.5 + 14 + 15.75 + 45 */
    return save();
}
