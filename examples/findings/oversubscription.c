/* Four threads share out the work well, but are all bound to one CPU, as happens when a launcher
 * gives one core to each rank. */
#define _GNU_SOURCE
#include "clock.h"

#include <sched.h>

int main(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one); /* the fault */
#pragma omp parallel num_threads(4)
    {
        COMPUTE(0.15);
    }
    return 0;
}
