/* Computes for as many milliseconds of CPU time as its argument says. */
#include <stdlib.h>
#include <time.h>

static __attribute__((noinline)) void spin(long milliseconds)
{
    while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000)) {
        for (volatile int i = 0; i < 1000000; i++)
            continue;
    }
}

int main(int argc, char **argv)
{
    spin(argc > 1 ? atol(argv[1]) : 0);
    return 0;
}
