/* Calls of a function that does nothing, from eight call sites. */
#include "rounds.h"

enum {
    CALLS_PER_SITE = 4000
};

__attribute__((noinline)) static void empty(void)
{
    __asm__ volatile("");
}

static int run_round(void)
{
    for (int i = 0; i < CALLS_PER_SITE; i++) {
        empty(), empty(), empty(), empty();
        empty(), empty(), empty(), empty();
    }
    return 8 * CALLS_PER_SITE;
}

int main(void)
{
    serve_rounds(run_round);
    return 0;
}
