/* Two threads compute in an OpenMP loop, through the C library and without frame pointers. */
#include "common.h"

#include <math.h>

int main(void)
{
    double sum = 0;
    while (clock_ms(CLOCK_PROCESS_CPUTIME_ID) < 600) {
#pragma omp parallel for num_threads(2) reduction(+ : sum)
        for (int i = 0; i < 1000000; i++)
            sum += exp(sin(i));
    }
    return sum < 0;
}
