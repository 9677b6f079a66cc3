/* Empty parallel regions, in rounds for bench/cases/openmp.py. */
#include "rounds.h"

enum {
    REGIONS = 20000
};

static __attribute__((noinline)) int run_round(void)
{
    for (int i = 0; i < REGIONS; i++) {
#pragma omp parallel
        __asm__ volatile("");
    }
    return REGIONS;
}

int main(void)
{
    serve_rounds(run_round);
    return 0;
}
