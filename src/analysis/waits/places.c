#include "analysis/waits/places.h"

#include "analysis/store.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

/* Less time than this many periods may well have had no sample. */
static const double FEW_PERIODS = 3;

static uint32_t append(struct sonde_places *places, struct sonde_place place)
{
    places->all = sonde_grow(places->all, places->count, sizeof place);
    places->all[places->count] = place;
    return (uint32_t)places->count++;
}

struct sonde_places sonde_places_create(void)
{
    struct sonde_places places = {0};
    append(&places, (struct sonde_place){0});
    return places;
}

void sonde_places_free(struct sonde_places *places)
{
    free(places->all);
    sonde_map_free(&places->ids);
    sonde_map_free(&places->sample_ids);
}

uint32_t sonde_place_add(struct sonde_places *places, uint32_t stream,
                         struct sonde_activity activity)
{
    uint32_t id = append(places, (struct sonde_place){.stream = stream, .activity = activity});
    sonde_map_set(&places->ids, stream, sonde_activity_key(activity), id);
    return id;
}

uint32_t sonde_sample_place(struct sonde_places *places, uint32_t stretch, uint32_t path)
{
    uint32_t id = (uint32_t)sonde_map_get(&places->sample_ids, stretch, path);
    if (id)
        return id;
    id = append(places, (struct sonde_place){.stream = places->all[stretch].stream,
                                             .activity = {SONDE_DOING_WORK, path},
                                             .stretch = stretch,
                                             .next_sample = places->all[stretch].next_sample});
    places->all[stretch].next_sample = id;
    sonde_map_set(&places->sample_ids, stretch, path, id);
    return id;
}

static double count_samples(const struct sonde_places *places, uint32_t id,
                            enum sonde_measure measure)
{
    double count = 0;
    while ((id = places->all[id].next_sample))
        count += places->all[id].amount[measure];
    return count;
}

void sonde_place_spread(const struct sonde_places *places, uint32_t id, enum sonde_measure measure,
                        double period, sonde_share_taker *take, void *context)
{
    const struct sonde_place *place = &places->all[id];
    if (count_samples(places, id, measure) <= 0 &&
        (period <= 0 || place->amount[measure] < FEW_PERIODS * period))
        measure = SONDE_SPENT;
    double samples = count_samples(places, id, measure);
    double time = place->amount[measure];
    /* A thread that sleeps is not sampled. So samples explain only the time that they stand for,
     * give or take chance. */
    double explained = samples > 0;
    if (period > 0 && (samples + 2 * sqrt(samples)) * period < time)
        explained = samples * period / time;
    for (uint32_t next = place->next_sample; next; next = places->all[next].next_sample) {
        const struct sonde_place *sample = &places->all[next];
        if (sample->amount[measure] > 0)
            take(context, sample->activity, explained * sample->amount[measure] / samples);
    }
    if (explained < 1)
        take(context, place->activity, 1 - explained);
}
