/* Calls of a function of the C library that does next to nothing. */
#include "rounds.h"

#include <stdlib.h>

enum {
    CALLS = 200000
};

static volatile long sum;

static int run_round(void)
{
    for (int i = 0; i < CALLS; i++)
        sum += labs(i);
    return CALLS;
}

int main(void)
{
    serve_rounds(run_round);
    return 0;
}
