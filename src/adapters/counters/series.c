#include "adapters/counters/series.h"

#include <stdatomic.h>

uint64_t sonde_counter_rise(uint64_t before, uint64_t now, uint64_t limit)
{
    if (now >= before)
        return now - before;
    return limit && before <= limit ? limit - before + now + 1 : 0;
}

/* A kill between the stores leaves a point that readers skip. */
static void set_point(struct sonde_rec_point *place, struct sonde_rec_point point)
{
    place->ticks = 0;
    atomic_signal_fence(memory_order_seq_cst);
    place->value = point.value;
    atomic_signal_fence(memory_order_seq_cst);
    place->ticks = point.ticks;
    atomic_signal_fence(memory_order_seq_cst);
}

static void halve(struct sonde_rec_series *series, uint64_t *spacing)
{
    uint64_t half = series->count / 2;
    struct sonde_rec_point *points = series->points;
    *spacing = (points[series->count - 1].ticks - points[0].ticks) / half;
    for (uint64_t i = 1; i < half; i++)
        set_point(&points[i], points[2 * i]);
    series->count = half;
}

void sonde_series_add(struct sonde_rec_series *series, size_t room, uint64_t *spacing,
                      struct sonde_rec_point point)
{
    struct sonde_rec_point *end = series->points + series->count;
    if (series->count && point.ticks <= end[-1].ticks)
        return;
    if (series->count >= 2) {
        if (end[-1].ticks - end[-2].ticks < *spacing) {
            set_point(&end[-1], point);
            return;
        }
        if (series->count == room)
            halve(series, spacing);
    }
    set_point(&series->points[series->count], point);
    series->count++;
}
