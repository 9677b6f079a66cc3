/* Regions among instrumented functions and OpenMP's constructs. */
#include <sonde/annotate.h>

#define APART static __attribute__((noinline)) void

APART start(const char *name)
{
    sonde_begin(name);
}

APART stop(const char *name)
{
    sonde_end(name);
}

APART split(void)
{
    sonde_parameter_int("n", 2);
}

int main(void)
{
    for (int i = 0; i < 3; i++) {
        start("timer");
        sonde_parameter_int("n", 1);
        stop("timer");
    }
    for (int i = 0; i < 4; i++)
        split();
#pragma omp parallel num_threads(2)
    {
        sonde_begin("share");
#pragma omp for schedule(dynamic) nowait
        for (int i = 0; i < 10; i++) {
            sonde_begin("row");
            sonde_end("row");
        }
#pragma omp single nowait
        __asm__ volatile("");
        sonde_end("share");
    }
    return 0;
}
