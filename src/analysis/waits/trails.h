/* The critical path, found going forwards. A trail is the longest chain of activities that leads up
 * to some moment of some stream. A stream that has waited drops its own trail and continues that of
 * the stream which it waited for. Trails share their past, so they form a tree, of which only the
 * branches that somebody holds are kept. A trail is named by its last step; 0 is the empty one. */
#ifndef SONDE_ANALYSIS_WAITS_TRAILS_H
#define SONDE_ANALYSIS_WAITS_TRAILS_H

#include "analysis/waits/places.h"

struct sonde_trail_step {
    uint32_t before; /* of a free step, the next free one */
    uint32_t holders;
    uint32_t place;
    uint32_t round; /* of condensing, in which it was last seen */
    double amount;
};

/* A zeroed struct is an empty one. Free `steps` with free. */
struct sonde_trails {
    struct sonde_trail_step *steps;
    size_t count, used, condense_at;
    uint32_t free, round;
};

/* Gives up `trail`, and returns it one step longer. */
uint32_t sonde_trail_extend(struct sonde_trails *trails, uint32_t trail, uint32_t place,
                            double amount);

static inline uint32_t sonde_trail_hold(struct sonde_trails *trails, uint32_t trail)
{
    if (trail)
        trails->steps[trail].holders++;
    return trail;
}

void sonde_trail_release(struct sonde_trails *trails, uint32_t trail);

static inline bool sonde_trails_are_long(const struct sonde_trails *trails)
{
    return trails->used > trails->condense_at;
}

/* Adds up the steps of one place between any two forks of these trails. */
void sonde_trails_condense(struct sonde_trails *trails, struct sonde_places *places,
                           const uint32_t *ends, size_t count);

#endif
