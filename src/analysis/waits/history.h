/* What a stream has done, in bounded memory: the recent past exactly, and the distant past in
 * entries that last at most half as long as they are old. */
#ifndef SONDE_ANALYSIS_WAITS_HISTORY_H
#define SONDE_ANALYSIS_WAITS_HISTORY_H

#include "analysis/waits/places.h"

struct sonde_deed {
    int64_t start, end;
    double amount; /* spread evenly from start to end */
    uint32_t place;
    bool waited; /* then `place` is the wait's first cause, not the stream's own */
};

/* Zeroed but for `limit`, it is empty. Free `deeds` with free. */
struct sonde_history {
    struct sonde_deed *deeds; /* by their ends */
    size_t count, capacity;
    size_t limit; /* of the capacity; past it, the oldest deeds are forgotten */
};

void sonde_history_make_room(struct sonde_history *history, struct sonde_places *places);

static inline void sonde_history_add(struct sonde_history *history, struct sonde_places *places,
                                     struct sonde_deed deed)
{
    if (SONDE_UNLIKELY(history->count == history->capacity))
        sonde_history_make_room(history, places);
    history->deeds[history->count++] = deed;
}

/* How much of the deed lies between two times. */
static inline double sonde_deed_within(const struct sonde_deed *deed, int64_t from, int64_t to)
{
    if (from <= deed->start && deed->end <= to)
        return deed->amount;
    int64_t overlap = (deed->end < to ? deed->end : to) - (deed->start > from ? deed->start : from);
    return overlap > 0 ? deed->amount * (double)overlap / (double)(deed->end - deed->start) : 0;
}

#endif
