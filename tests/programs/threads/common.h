/* What the programs that test sampling and threads share. */
#ifndef SONDE_TESTS_THREADS_COMMON_H
#define SONDE_TESTS_THREADS_COMMON_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _exit(1)))

/* A function that keeps its frame and its name. */
#define FRAME static __attribute__((noipa, optimize("no-optimize-sibling-calls")))

static inline double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* Uses that much CPU time, so that the number of samples does not depend on the machine. */
FRAME __attribute__((unused)) void burn(double ms)
{
    double end = clock_ms(CLOCK_THREAD_CPUTIME_ID) + ms;
    while (clock_ms(CLOCK_THREAD_CPUTIME_ID) < end) {
        for (volatile int i = 0; i < 50000; i++)
            continue;
    }
}

static inline pthread_t spawn(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, argument) == 0);
    return thread;
}

static inline void *join(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

struct test_case {
    const char *name;
    void (*run)(void);
};

/* Runs the case that the first argument names. `cases` ends with an empty one. */
static inline int run_case(const struct test_case *cases, char **argv)
{
    while (cases->name && strcmp(cases->name, argv[1]) != 0)
        cases++;
    CHECK(cases->name);
    cases->run();
    puts("passed");
    return 0;
}

#endif
