/* The linear maps from the processes' ticks to the run's time. Processes that read the same counter
 * of the same host share one map. */
#ifndef SONDE_ANALYSIS_REPLAY_CLOCKS_H
#define SONDE_ANALYSIS_REPLAY_CLOCKS_H

#include "analysis/run.h"
#include "base/map.h"

/* No time is further from 0, so that sums of a few do not overflow. */
#define SONDE_TIME_LIMIT (INT64_C(1) << 59)

struct sonde_clock_map {
    const struct sonde_process *first; /* its start ticks are the map's base */
    uint64_t base_ticks;
    int64_t base_time;
    double ns_per_tick;
    uint64_t baseline; /* the ticks over which that rate was measured */
};

struct sonde_clocks {
    struct sonde_clock_map *maps; /* the lowest rank's comes first, and is the reference */
    uint32_t count;
    struct sonde_map by_process;
    uint64_t origin; /* time 0, in nanoseconds since 1970 */
};

/* Places the clocks by their processes' real-time stamps. */
void sonde_clocks_open(struct sonde_clocks *clocks, const struct sonde_run *run);
void sonde_clocks_close(struct sonde_clocks *clocks);

/* An index into `maps`. */
uint32_t sonde_clock_of(const struct sonde_clocks *clocks, const struct sonde_process *process);

/* Moves all maps together, so that the first process starts at 0. */
void sonde_clocks_start_at_zero(struct sonde_clocks *clocks, const struct sonde_run *run);

/* How far two clocks may still be apart, at a generous guess. */
int64_t sonde_clocks_doubt(const struct sonde_clocks *clocks);

static inline int64_t sonde_round_time(double time)
{
    if (!(time > -(double)SONDE_TIME_LIMIT))
        return -SONDE_TIME_LIMIT;
    if (time > (double)SONDE_TIME_LIMIT)
        return SONDE_TIME_LIMIT;
    return (int64_t)(time < 0 ? time - 0.5 : time + 0.5);
}

static inline int64_t sonde_clock_time(const struct sonde_clock_map *map, uint64_t ticks)
{
    return map->base_time +
           sonde_round_time((double)(int64_t)(ticks - map->base_ticks) * map->ns_per_tick);
}

#endif
