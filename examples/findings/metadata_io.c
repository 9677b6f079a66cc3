/* After every step, the program looks for a file that would tell it to stop. */
#include <stdio.h>
#include <sys/stat.h>

enum {
    STEPS = 500000
};

static int must_stop(void)
{
    struct stat status;
    return stat("STOP", &status) == 0; /* the fault */
}

int main(void)
{
    double x = 0.1;
    for (int step = 0; step < STEPS && !must_stop(); step++)
        x = 3.9 * x * (1 - x);
    printf("%.3f\n", x);
    return 0;
}
