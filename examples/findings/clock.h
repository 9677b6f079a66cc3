/* The examples work for set times, so that their faults cost the same on any machine. */
#ifndef EXAMPLES_FINDINGS_CLOCK_H
#define EXAMPLES_FINDINGS_CLOCK_H

#include <time.h>

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A macro, so that its samples fall in the function that uses it. */
#define COMPUTE_BY(clock, seconds)                                                                 \
    for (double end = seconds_on(clock) + (seconds); seconds_on(clock) < end;)                     \
        for (volatile int spin = 0; spin < 50000; spin++)

/* For this much CPU time; and until this much time has passed, with or without a core. */
#define COMPUTE(seconds) COMPUTE_BY(CLOCK_THREAD_CPUTIME_ID, seconds)
#define COMPUTE_DURING(seconds) COMPUTE_BY(CLOCK_MONOTONIC, seconds)

#endif
