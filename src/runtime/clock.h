/* The clock of all measurements: the cycle counter where it is steady, else CLOCK_MONOTONIC. */
#ifndef SONDE_RUNTIME_CLOCK_H
#define SONDE_RUNTIME_CLOCK_H

#include "record/format.h"
#include "runtime/arch.h"

#include <stdbool.h>

struct sonde_clock {
    bool uses_counter;
    uint64_t ticks_per_micros; /* rough: for thresholds, never for results */
};

extern SONDE_EXPORT struct sonde_clock sonde_clock;

SONDE_EXPORT uint64_t sonde_clock_monotonic_ns(void);

SONDE_HOT uint64_t sonde_clock_ticks(void)
{
    return SONDE_LIKELY(sonde_clock.uses_counter) ? sonde_arch_ticks() : sonde_clock_monotonic_ns();
}

/* Chooses the clock, and fills in the header's start times and a first length of the tick. */
void sonde_clock_start(struct sonde_rec_header *header);

/* Leaves a sign of life, and measures the tick again over all the time since the start. The runtime
 * does so on its cold paths, so that a killed process leaves a good value. Async-signal-safe. */
SONDE_EXPORT void sonde_clock_refresh(struct sonde_rec_header *header);

#endif
