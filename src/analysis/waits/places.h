/* A place is one activity of one stream: the unit in which a replay keeps time. Times here are
 * nanoseconds.
 *
 * Computation is timed exactly as stretches between calls, and most stretches are too short to hold
 * a sample. So samples are places of their own, counted beside the stretch that they fell into, and
 * only the sums at the end are spread over the sampled call paths. */
#ifndef SONDE_ANALYSIS_WAITS_PLACES_H
#define SONDE_ANALYSIS_WAITS_PLACES_H

#include "analysis/waits/waits.h"

enum sonde_measure {
    SONDE_SPENT,    /* all but waiting */
    SONDE_CRITICAL, /* on the critical path */
    SONDE_EXTRA,    /* beyond what those did who waited for it */
    SONDE_MEASURES
};

struct sonde_place {
    uint32_t stream;
    struct sonde_activity activity;
    uint32_t stretch;     /* of a sample, the place that it fell into; else 0 */
    uint32_t next_sample; /* a list from a stretch through its samples */
    uint32_t slot;        /* scratch of whoever set `visit` */
    uint64_t visit;
    double amount[SONDE_MEASURES]; /* of a sample, counts */
};

struct sonde_places {
    struct sonde_place *all; /* by id, from 1; moves when a place is added */
    size_t count;
    uint64_t visits; /* the last value given to `visit` */
    struct sonde_map ids, sample_ids;
};

struct sonde_places sonde_places_create(void);
void sonde_places_free(struct sonde_places *places);

uint32_t sonde_place_add(struct sonde_places *places, uint32_t stream,
                         struct sonde_activity activity);

static inline uint32_t sonde_place(struct sonde_places *places, uint32_t stream,
                                   struct sonde_activity activity)
{
    uint64_t id = sonde_map_get(&places->ids, stream, sonde_activity_key(activity));
    return id ? (uint32_t)id : sonde_place_add(places, stream, activity);
}

uint32_t sonde_sample_place(struct sonde_places *places, uint32_t stretch, uint32_t path);

typedef void sonde_share_taker(void *context, struct sonde_activity activity, double share);

/* Divides a place among the activities that its samples show under this measure. The shares add up
 * to 1. `period` is the time that a sample stands for, or 0 if that is unknown. */
void sonde_place_spread(const struct sonde_places *places, uint32_t id, enum sonde_measure measure,
                        double period, sonde_share_taker *take, void *context);

#endif
