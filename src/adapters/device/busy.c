#include "adapters/device/busy.h"

#include <string.h>

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static struct sonde_busy_span *next_span(const struct sonde_busy *busy)
{
    return &busy->spans[busy->capacity - busy->after];
}

/* Leaves before the gap just those spans that end before `start`. */
static void move_gap(struct sonde_busy *busy, uint64_t start)
{
    while (busy->before && busy->spans[busy->before - 1].end >= start) {
        busy->after++;
        *next_span(busy) = busy->spans[--busy->before];
    }
    while (busy->after && next_span(busy)->end < start) {
        busy->spans[busy->before++] = *next_span(busy);
        busy->after--;
    }
}

static void forget_older_half(struct sonde_busy *busy)
{
    move_gap(busy, UINT64_MAX);
    size_t half = busy->before / 2;
    if (!busy->horizon)
        busy->first = busy->spans[0].start;
    for (size_t i = 0; i < half; i++)
        busy->forgotten += busy->spans[i].end - busy->spans[i].start;
    busy->horizon = busy->spans[half - 1].end;
    busy->before -= half;
    memmove(busy->spans, busy->spans + half, busy->before * sizeof *busy->spans);
}

/* What it overlaps is no longer known, but it cannot add more than the time that was idle. */
static void add_late(struct sonde_busy *busy, uint64_t start, uint64_t end)
{
    busy->first = least(busy->first, start);
    uint64_t length = least(end - start, busy->horizon - busy->first - busy->forgotten);
    busy->forgotten += length;
    busy->total += length;
    busy->unsure += length;
}

void sonde_busy_add(struct sonde_busy *busy, uint64_t start, uint64_t end)
{
    if (busy->before + busy->after == busy->capacity)
        forget_older_half(busy);
    if (start < end && start < busy->horizon) {
        add_late(busy, start, least(end, busy->horizon));
        start = busy->horizon;
    }
    if (start >= end)
        return;
    move_gap(busy, start);
    uint64_t covered = 0;
    for (; busy->after && next_span(busy)->start <= end; busy->after--) {
        struct sonde_busy_span met = *next_span(busy);
        covered += met.end - met.start;
        start = least(start, met.start);
        end = met.end > end ? met.end : end;
    }
    busy->spans[busy->before++] = (struct sonde_busy_span){start, end};
    busy->total += end - start - covered;
}
