#include "analysis/waits/trails.h"

#include "base/alloc.h"

enum {
    SLACK = 2048 /* steps that may pile up before condensing is worth it */
};

static uint32_t new_step(struct sonde_trails *trails)
{
    while (!trails->free) {
        trails->steps = sonde_grow(trails->steps, trails->count, sizeof *trails->steps);
        trails->free = (uint32_t)trails->count++;
    }
    uint32_t id = trails->free;
    trails->free = trails->steps[id].before;
    trails->used++;
    return id;
}

/* Returns the step before. */
static uint32_t free_step(struct sonde_trails *trails, uint32_t id)
{
    uint32_t before = trails->steps[id].before;
    trails->steps[id].before = trails->free;
    trails->free = id;
    trails->used--;
    return before;
}

uint32_t sonde_trail_extend(struct sonde_trails *trails, uint32_t trail, uint32_t place,
                            double amount)
{
    uint32_t id = new_step(trails);
    trails->steps[id] =
        (struct sonde_trail_step){.before = trail, .holders = 1, .place = place, .amount = amount};
    return id;
}

void sonde_trail_release(struct sonde_trails *trails, uint32_t trail)
{
    while (trail && !--trails->steps[trail].holders)
        trail = free_step(trails, trail);
}

/* Whoever can reach a step that has one holder also reaches the steps from there to the next fork,
 * so its amount can move to any of those. */
static void condense_trail(struct sonde_trails *trails, struct sonde_places *places, uint32_t id)
{
    struct sonde_trail_step *steps = trails->steps;
    uint32_t later = 0;
    while (id && steps[id].round != trails->round) {
        if (!later || steps[id].holders > 1)
            places->visits++;
        struct sonde_place *place = &places->all[steps[id].place];
        if (place->visit == places->visits) {
            steps[place->slot].amount += steps[id].amount;
            id = steps[later].before = free_step(trails, id);
        } else {
            place->visit = places->visits;
            place->slot = later = id;
            steps[id].round = trails->round;
            id = steps[id].before;
        }
    }
}

void sonde_trails_condense(struct sonde_trails *trails, struct sonde_places *places,
                           const uint32_t *ends, size_t count)
{
    trails->round++;
    for (size_t i = 0; i < count; i++)
        condense_trail(trails, places, ends[i]);
    trails->condense_at = 2 * trails->used + count + SLACK;
}
