/* The solver is parallel, but one thread alone assembles its matrix. */
#include "clock.h"

static void assemble(void)
{
    COMPUTE_DURING(0.6); /* the fault */
}

static void solve(void)
{
#pragma omp parallel
    {
        COMPUTE_DURING(0.1);
    }
}

int main(void)
{
    assemble();
    solve();
    return 0;
}
