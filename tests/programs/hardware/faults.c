/* The main thread touches 6000 pages under heavy and 2000 under light, and spins for 0.1 s. A
 * second thread touches 3000, and a forked child, which is not recorded, 1000. */
#include "pages.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>

static volatile int after_call;

__attribute__((noinline)) static void heavy(void)
{
    touch(6000);
    after_call++;
}

__attribute__((noinline)) static void light(void)
{
    touch(2000);
    after_call++;
}

static void *worker(void *unused)
{
    touch(3000);
    return unused;
}

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

__attribute__((noinline)) static void spin(void)
{
    for (double end = cpu_seconds() + 0.1; cpu_seconds() < end;) {
        for (int i = 0; i < 100000; i++)
            after_call++;
    }
}

int main(int argc, char **argv)
{
    pthread_t thread;
    printf("the first free descriptor is %d\n", open(argv[0], O_RDONLY));
    fflush(stdout);
    heavy();
    if (argc > 1 && fork() == 0) {
        touch(1000);
        exit(0);
    }
    wait(NULL);
    light();
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    spin();
    return 0;
}
