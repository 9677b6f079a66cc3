/* Sleeps in named regions, so that its times hold on any machine. With -DSECOND it is a later
 * version of itself. Its argument names a further region. */
#include <sonde/annotate.h>
#include <stdlib.h>
#include <unistd.h>

static void nap(const char *name, unsigned milliseconds)
{
    sonde_begin(name);
    usleep(1000 * milliseconds);
    sonde_end(name);
}

/* In the second version, the first construct is where the second was. */
#line 1000
#ifdef SECOND
#line 1005
#endif
static void teams(void)
{
#pragma omp parallel num_threads(1)
    nap("first", 0);
    for (int i = 0; i < 3; i++) {
#pragma omp parallel num_threads(1)
        nap("second", 0);
    }
}

int main(int argc, char **argv)
{
    teams();
#ifdef SECOND
    nap("slowed", 2000);
    nap("slowed", 0);
    nap("added", 300);
#else
    nap("slowed", 100);
    nap("removed", 300);
#endif
    if (argc > 1)
        nap(argv[1], 100);
    if (getenv("DIE"))
        abort();
    return 0;
}
