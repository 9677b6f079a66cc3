/* Thread 1 of a team comes 50 ms late to a barrier. Prints how long thread 0 stayed after that. */
#include <omp.h>
#include <stdio.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(void)
{
    double set_out = 0, went_on = 0;
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1) {
            nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
            set_out = now();
        }
#pragma omp barrier
        if (omp_get_thread_num() == 0)
            went_on = now();
    }
    printf("%.9f\n", went_on - set_out);
    return 0;
}
