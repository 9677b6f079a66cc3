/* What tests/runs/version-1-features measured: a little of each feature that needs no MPI. */
#include <sonde/annotate.h>
#include <stdio.h>
#include <stdlib.h>

static void *volatile kept;
static volatile double zero, quotient;

static __attribute__((noinline)) void save(FILE *file, int step)
{
    static const char block[100];
    sonde_begin("output");
    sonde_parameter_int("step", step);
    fwrite(block, 1, sizeof block, file);
    sonde_end("output");
}

int main(void)
{
    sonde_metadata("method", "none");
    FILE *file = fopen("result.bin", "w");
    if (!file)
        return 1;
    for (int step = 0; step < 3; step++)
        save(file, step);
    kept = malloc(4000);
    quotient = 1 / zero;
    return fclose(file);
}
