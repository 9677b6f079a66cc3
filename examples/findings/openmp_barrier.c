/* The later rows of a matrix cost far more, and a static schedule gives them all to one thread. */
#include "clock.h"

enum {
    ROWS = 8
};

static void factorise(void)
{
#pragma omp parallel for schedule(static) /* the fault */
    for (int row = 0; row < ROWS; row++) {
        COMPUTE_DURING(row < ROWS / 2 ? 0.01 : 0.15);
    }
}

int main(void)
{
    factorise();
    return 0;
}
