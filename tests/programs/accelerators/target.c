#include <stdio.h>

int main(void)
{
    double in[100] = {1};
    double out[10] = {0};
    for (int step = 0; step < 3; step++) {
#pragma omp target map(to : in) map(from : out)
        out[0] = in[0] + 1;
    }
    printf("%g\n", out[0]);
}
