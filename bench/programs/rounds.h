/* Runs one timed round for each line of input, for bench/workers.py. */
#ifndef SONDE_BENCH_ROUNDS_H
#define SONDE_BENCH_ROUNDS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

/* Unlike getrusage, this leaves out what the process held before its last exec. */
static inline long peak_kib(void)
{
    char line[256];
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        abort();
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            peak = strtol(line + 6, NULL, 10);
    fclose(status);
    return peak;
}

/* `run_round` returns the number of calls that it made. */
static inline void serve_rounds(int (*run_round)(void))
{
    while (getchar() != EOF) {
        double start = now_ns();
        int calls = run_round();
        double elapsed = now_ns() - start;
        printf("round_ns %.3f peak_kib %ld\n", elapsed / calls, peak_kib());
        fflush(stdout);
    }
}

#endif
