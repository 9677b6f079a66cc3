#include "analysis/replay/fit.h"

#include "base/alloc.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#define LARGEST_DRIFT 0.01
#define ONE_WAY_DOUBT 1e30

enum {
    LEAST_BATCH = 16,
    SEARCH_STEPS = 100
};

static int by_time(const void *left, const void *right)
{
    const struct sonde_delay *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->delay > b->delay) - (a->delay < b->delay);
}

static bool lies_below(struct sonde_delay middle, struct sonde_delay left, struct sonde_delay right)
{
    return (middle.delay - left.delay) * (right.time - left.time) <
           (right.delay - left.delay) * (middle.time - left.time);
}

static void keep_lower_hull(struct sonde_delays *delays)
{
    struct sonde_delay *points = delays->points;
    size_t kept = 0;
    if (delays->count)
        qsort(points, delays->count, sizeof *points, by_time);
    for (size_t i = 0; i < delays->count; i++) {
        while (kept >= 2 && !lies_below(points[kept - 1], points[kept - 2], points[i]))
            kept--;
        points[kept++] = points[i];
    }
    delays->count = kept;
}

void sonde_delays_add(struct sonde_delays *delays, int64_t time, int64_t delay)
{
    if (delays->count == delays->capacity) {
        keep_lower_hull(delays);
        while (delays->capacity < 2 * delays->count + LEAST_BATCH)
            delays->points = sonde_grow(delays->points, delays->capacity++, sizeof *delays->points);
    }
    delays->points[delays->count++] = (struct sonde_delay){(double)time, (double)delay};
}

static double least_delay(const struct sonde_delays *delays, double drift)
{
    double least = INFINITY;
    for (size_t i = 0; i < delays->count; i++)
        least = fmin(least, delays->points[i].delay - drift * delays->points[i].time);
    return least;
}

struct both_ways {
    const struct sonde_delays *out, *back;
};

/* The width of the band of offsets that suit every message. It is concave in the drift. */
static double room(struct both_ways ways, double drift)
{
    return least_delay(ways.out, drift) + least_delay(ways.back, -drift);
}

static double roomiest_drift(struct both_ways ways)
{
    double low = -LARGEST_DRIFT, high = LARGEST_DRIFT;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double third = (high - low) / 3;
        if (room(ways, low + third) < room(ways, high - third))
            low += third;
        else
            high -= third;
    }
    return low;
}

/* `enough` leaves room, and 0 does not. */
static double least_sufficient_drift(struct both_ways ways, double enough)
{
    double too_little = 0;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double middle = (too_little + enough) / 2;
        *(room(ways, middle) >= 0 ? &enough : &too_little) = middle;
    }
    return enough;
}

/* A drift is assumed only if the messages refute that there is none: over a short run the roomiest
 * one is noise. Where they bound it from one side only, the least that explains them is taken. */
static double find_drift(struct both_ways ways)
{
    if (room(ways, 0) >= 0)
        return 0;
    double drift = roomiest_drift(ways);
    if (fabs(drift) < 0.999 * LARGEST_DRIFT)
        return drift;
    return room(ways, drift) >= 0 ? least_sufficient_drift(ways, drift) : 0;
}

struct sonde_fit sonde_fit_clocks(struct sonde_delays *out, struct sonde_delays *back)
{
    keep_lower_hull(out);
    keep_lower_hull(back);
    if (!out->count || !back->count) {
        double offset = fmin(0, least_delay(out, 0)) - fmin(0, least_delay(back, 0));
        return (struct sonde_fit){.offset = offset, .doubt = ONE_WAY_DOUBT};
    }
    struct both_ways ways = {out, back};
    double drift = find_drift(ways);
    return (struct sonde_fit){.offset = (least_delay(out, drift) - least_delay(back, -drift)) / 2,
                              .drift = drift,
                              .doubt = fabs(room(ways, drift)) / 2};
}
