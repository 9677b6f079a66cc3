/* Gives 1 + 2 + 3 only if its region and its queries reach the same runtime. */
#include <omp.h>

static int sum;

void run(void)
{
#pragma omp parallel num_threads(3) /* GCC reaches the runtime by a jump, here and below */
    {
        __atomic_fetch_add(&sum, omp_get_thread_num() + 1, __ATOMIC_RELAXED);
#pragma omp barrier
    }
}

int result(void)
{
    return sum;
}
