#include "analysis/replay/fates.h"

#include "analysis/store.h"

/* A fate is 0 if it changes nothing, CANCELLED, or RECEIVED with the source and the tag. */
#define CANCELLED UINT64_C(1)
#define RECEIVED (UINT64_C(1) << 63)

struct ending {
    uint64_t fate;
    bool distant;
};

/* Keeps `pending` up to date, and returns the fate that the current event decides. */
static inline struct ending follow(struct sonde_map *pending, const struct sonde_event *event,
                                   uint64_t position)
{
    if (!event->id || event->type < SONDE_EVENT_SEND || event->type > SONDE_EVENT_ABANDONED)
        return (struct ending){0};
    if (sonde_event_begins_request(event)) {
        sonde_map_set(pending, event->id, 0, 2 * (position + 1) + sonde_event_has_wildcard(event));
        return (struct ending){0};
    }
    uint64_t posted = sonde_map_remove(pending, event->id, 0);
    struct ending ending = {.distant = position + 1 - posted / 2 > SONDE_SCOUT_DISTANCE};
    if (posted && event->type == SONDE_EVENT_CANCELLED)
        ending.fate = CANCELLED;
    else if (posted % 2 && event->type == SONDE_EVENT_RECEIVE && event->peer >= 0)
        ending.fate = RECEIVED | sonde_pair((uint32_t)event->peer, (uint32_t)event->tag);
    return ending;
}

void sonde_survey(struct sonde_survey *survey, struct sonde_progress *progress, uint64_t done)
{
    struct sonde_map pending = {0};
    struct sonde_merge merge;
    sonde_merge_open(&merge, survey->range);
    for (const struct sonde_event *event; (event = sonde_merge_event(&merge));) {
        struct ending ending = follow(&pending, event, merge.position);
        if (ending.fate && ending.distant)
            sonde_map_set(&survey->distant, event->id, 0, ending.fate);
        else if (ending.fate)
            survey->needs_scout = true;
        if (merge.position % SONDE_PROGRESS_STRIDE == 0)
            sonde_progress_show(progress, done + sonde_merge_progress(&merge));
        sonde_merge_advance(&merge);
    }
    sonde_merge_close(&merge);
    sonde_map_free(&pending);
}

static uint64_t scout_for(struct sonde_scout *scout, uint64_t id, uint64_t position)
{
    struct sonde_merge *merge = &scout->merge;
    for (const struct sonde_event *event; (event = sonde_merge_event(merge));) {
        if (merge->position > position && (merge->position - position > SONDE_SCOUT_DISTANCE ||
                                           !sonde_map_get(&scout->pending, id, 0)))
            break;
        struct ending ending = follow(&scout->pending, event, merge->position);
        if (ending.fate && !ending.distant)
            sonde_map_set(&scout->found, event->id, 0, ending.fate);
        sonde_merge_advance(merge);
    }
    return sonde_map_remove(&scout->found, id, 0);
}

void sonde_foresee(struct sonde_scout *scout, const struct sonde_survey *survey, uint64_t position,
                   struct sonde_event *event)
{
    uint64_t fate = sonde_map_get(&survey->distant, event->id, 0);
    if (!fate && survey->needs_scout) {
        if (!scout->merge.heads)
            sonde_merge_open(&scout->merge, survey->range);
        fate = scout_for(scout, event->id, position);
    }
    if (fate & RECEIVED) {
        event->peer = (int32_t)((fate & ~RECEIVED) >> 32);
        event->tag = (int32_t)fate;
    } else if (fate == CANCELLED) {
        *event = (struct sonde_event){.type = SONDE_EVENT_CANCELLED, .ticks = event->ticks};
    }
}

void sonde_scout_close(struct sonde_scout *scout)
{
    sonde_merge_close(&scout->merge);
    sonde_map_free(&scout->pending);
    sonde_map_free(&scout->found);
}
