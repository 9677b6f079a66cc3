#include "analysis/replay/clocks.h"

#include "analysis/store.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

/* A name is not proof: machines may share one, and containers may have clocks of their own. So the
 * two processes must also roughly agree on how their ticks relate to real time. */
static bool shares_counter(const struct sonde_process *a, const struct sonde_process *b)
{
    if (a->rank->host != b->rank->host ||
        ((a->header.flags ^ b->header.flags) & SONDE_PROCESS_CYCLE_CLOCK))
        return false;
    double started = sonde_process_realtime(b, b->header.start_ticks);
    double since = fabs(started - sonde_process_realtime(a, a->header.start_ticks));
    return fabs(sonde_process_realtime(a, b->header.start_ticks) - started) < 1 + since / 100;
}

static uint32_t find_or_add(struct sonde_clocks *clocks, const struct sonde_process *process)
{
    for (uint32_t i = clocks->count; i-- > 0;) {
        if (shares_counter(clocks->maps[i].first, process))
            return i;
    }
    const struct sonde_rec_header *header = &process->header;
    clocks->maps = sonde_grow(clocks->maps, clocks->count, sizeof *clocks->maps);
    clocks->maps[clocks->count] =
        (struct sonde_clock_map){.first = process,
                                 .base_ticks = header->start_ticks,
                                 .base_time = sonde_round_time(
                                     (double)(int64_t)(header->start_realtime_ns - clocks->origin)),
                                 .ns_per_tick = header->seconds_per_tick * 1e9};
    return clocks->count++;
}

/* The rate that was measured over the longest stretch is the best. */
static void add_process(struct sonde_clocks *clocks, const struct sonde_process *process)
{
    const struct sonde_rec_header *header = &process->header;
    uint32_t index = find_or_add(clocks, process);
    struct sonde_clock_map *map = &clocks->maps[index];
    if (header->last_ticks > header->start_ticks + map->baseline) {
        map->baseline = header->last_ticks - header->start_ticks;
        map->ns_per_tick = header->seconds_per_tick * 1e9;
    }
    sonde_map_set(&clocks->by_process, (uintptr_t)process, 0, index + 1);
}

void sonde_clocks_open(struct sonde_clocks *clocks, const struct sonde_run *run)
{
    *clocks = (struct sonde_clocks){.origin = run->ranks[0].process->header.start_realtime_ns};
    for (size_t i = 0; i < run->rank_count; i++) {
        for (const struct sonde_process *p = run->ranks[i].process; p; p = p->next)
            add_process(clocks, p);
    }
    sonde_clocks_start_at_zero(clocks, run);
}

void sonde_clocks_close(struct sonde_clocks *clocks)
{
    free(clocks->maps);
    sonde_map_free(&clocks->by_process);
}

uint32_t sonde_clock_of(const struct sonde_clocks *clocks, const struct sonde_process *process)
{
    return (uint32_t)sonde_map_get(&clocks->by_process, (uintptr_t)process, 0) - 1;
}

void sonde_clocks_start_at_zero(struct sonde_clocks *clocks, const struct sonde_run *run)
{
    int64_t earliest = INT64_MAX;
    for (size_t i = 0; i < run->rank_count; i++) {
        for (const struct sonde_process *p = run->ranks[i].process; p; p = p->next) {
            int64_t start =
                sonde_clock_time(&clocks->maps[sonde_clock_of(clocks, p)], p->header.start_ticks);
            earliest = start < earliest ? start : earliest;
        }
    }
    for (uint32_t i = 0; i < clocks->count; i++)
        clocks->maps[i].base_time -= earliest;
    clocks->origin += (uint64_t)earliest;
}

/* The hosts of a job start at about the same time, so the spread of their starts shows how far
 * their clocks are apart. */
int64_t sonde_clocks_doubt(const struct sonde_clocks *clocks)
{
    double latest = 0;
    for (uint32_t i = 0; i < clocks->count; i++) {
        const struct sonde_clock_map *map = &clocks->maps[i];
        double drift = (double)(map->first->end_ticks - map->base_ticks) * map->ns_per_tick / 1000;
        latest = fmax(latest, (double)map->base_time + drift);
    }
    return sonde_round_time(latest + 1e9);
}
