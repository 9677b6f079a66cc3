#include <stdio.h>

static double values[1000];

int main(void)
{
#pragma acc data copy(values)
    for (int step = 0; step < 4; step++) {
#pragma acc parallel loop
        for (int i = 0; i < 1000; i++)
            values[i] += i;
    }
    printf("%g\n", values[10]);
}
