#include "analysis/waits/history.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 256
};

static void keep_from(struct sonde_history *history, size_t first)
{
    history->count -= first;
    memmove(history->deeds, history->deeds + first, history->count * sizeof *history->deeds);
}

/* Each deed joins the next one of its place, if the two are close for their age. */
static void condense(struct sonde_history *history, struct sonde_places *places)
{
    struct sonde_deed *deeds = history->deeds;
    int64_t now = deeds[history->count - 1].end;
    uint64_t visit = ++places->visits;
    size_t first = history->count;
    for (size_t i = history->count; i-- > 0;) {
        struct sonde_deed deed = deeds[i];
        struct sonde_place *place = &places->all[deed.place];
        struct sonde_deed *next = place->visit == visit ? &deeds[place->slot] : NULL;
        if (next && next->waited == deed.waited &&
            next->end - deed.start <= (now - next->end) / 2) {
            next->start = deed.start < next->start ? deed.start : next->start;
            next->amount += deed.amount;
        } else {
            deeds[--first] = deed;
            place->visit = visit;
            place->slot = (uint32_t)first;
        }
    }
    keep_from(history, first);
}

void sonde_history_make_room(struct sonde_history *history, struct sonde_places *places)
{
    if (history->count)
        condense(history, places);
    if (history->count < history->capacity / 4)
        return;
    if (history->capacity < history->limit) {
        history->capacity = history->capacity ? 2 * history->capacity : FIRST_CAPACITY;
        struct sonde_deed *deeds = realloc(history->deeds, history->capacity * sizeof *deeds);
        if (!deeds)
            sonde_out_of_memory();
        history->deeds = deeds;
    } else if (history->count > history->capacity / 2) {
        keep_from(history, history->count - history->capacity / 2);
    }
}
