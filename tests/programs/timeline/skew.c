/* Preloaded, this gives a host poor clocks: they run fast by SKEW_PPM millionths, and its real time
 * is ahead by SKEW_SECONDS. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int64_t setting(const char *name)
{
    const char *value = getenv(name);
    return value ? strtoll(value, NULL, 10) : 0;
}

static int64_t true_ns(clockid_t clock)
{
    struct timespec now;
    syscall(SYS_clock_gettime, clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME)
        return (int)syscall(SYS_clock_gettime, clock, now);
    int64_t gain = (int64_t)((double)true_ns(CLOCK_MONOTONIC) * 1e-6 * (double)setting("SKEW_PPM"));
    int64_t ns = true_ns(clock) + gain;
    if (clock == CLOCK_REALTIME)
        ns += setting("SKEW_SECONDS") * 1000000000;
    *now = (struct timespec){ns / 1000000000, ns % 1000000000};
    return 0;
}
