/* The system's clocks in nanoseconds. Async-signal-safe. */
#ifndef SONDE_BASE_NANOSECONDS_H
#define SONDE_BASE_NANOSECONDS_H

#include <stdint.h>
#include <time.h>

enum {
    SONDE_NS_PER_S = 1000 * 1000 * 1000
};

/* 0 if the clock cannot be read. */
static inline uint64_t sonde_ns_of_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SONDE_NS_PER_S + (uint64_t)now.tv_nsec;
}

static inline struct timespec sonde_timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / SONDE_NS_PER_S), (long)(ns % SONDE_NS_PER_S)};
}

#endif
