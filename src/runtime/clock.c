#include "runtime/clock.h"

#include "base/nanoseconds.h"
#include "runtime/process.h"

enum {
    PAIR_ATTEMPTS = 5,
    FIRST_BASELINE_NS = 100 * 1000
};

struct sonde_clock sonde_clock;

uint64_t sonde_clock_monotonic_ns(void)
{
    return sonde_ns_of_clock(CLOCK_MONOTONIC);
}

struct reading {
    uint64_t ticks, ns;
};

/* The tightest of a few attempts, since an interruption between the two clocks would skew them. */
static struct reading read_both(void)
{
    struct reading best = {0};
    uint64_t best_gap = UINT64_MAX;
    for (int i = 0; i < PAIR_ATTEMPTS; i++) {
        uint64_t before = sonde_clock_ticks();
        uint64_t ns = sonde_clock_monotonic_ns();
        uint64_t gap = sonde_clock_ticks() - before;
        if (gap < best_gap) {
            best_gap = gap;
            best = (struct reading){before + gap / 2, ns};
        }
    }
    return best;
}

void sonde_clock_start(struct sonde_rec_header *header)
{
    sonde_clock.uses_counter =
        sonde_process_options()->clock == SONDE_CLOCK_AUTO && sonde_arch_ticks_invariant();
    if (sonde_clock.uses_counter)
        header->flags |= SONDE_PROCESS_CYCLE_CLOCK;
    struct reading start = read_both();
    header->start_ticks = start.ticks;
    header->start_monotonic_ns = start.ns;
    header->start_realtime_ns = sonde_ns_of_clock(CLOCK_REALTIME);
    header->seconds_per_tick = 1e-9;

    while (sonde_clock.uses_counter && sonde_clock_monotonic_ns() - start.ns < FIRST_BASELINE_NS)
        continue;
    sonde_clock_refresh(header);
    sonde_clock.ticks_per_micros = (uint64_t)(1e-6 / header->seconds_per_tick) + 1;
}

void sonde_clock_refresh(struct sonde_rec_header *header)
{
    struct reading now = read_both();
    if (sonde_clock.uses_counter && now.ticks > header->start_ticks &&
        now.ns > header->start_monotonic_ns) {
        double seconds_per_tick = 1e-9 * (double)(now.ns - header->start_monotonic_ns) /
                                  (double)(now.ticks - header->start_ticks);
        __atomic_store(&header->seconds_per_tick, &seconds_per_tick, __ATOMIC_RELAXED);
    }
    /* Another thread may have left a later sign since the reading. */
    uint64_t last = __atomic_load_n(&header->last_ticks, __ATOMIC_RELAXED);
    while (last < now.ticks &&
           !__atomic_compare_exchange_n(&header->last_ticks, &last, now.ticks, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}
