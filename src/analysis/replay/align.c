/* Aligns the clocks by the trace's own communication. Each pair of clocks that exchanged something
 * gets a fit, and the surest fits that join them all carry the first clock's time to the others. */
#include "analysis/replay/fit.h"
#include "analysis/replay/pass.h"

#include "analysis/store.h"
#include "base/alloc.h"

#include <stdlib.h>

struct link {
    uint32_t clocks[2]; /* the lower first */
    struct sonde_delays out, back;
    struct sonde_fit fit;
};

struct aligner {
    uint32_t *stream_clocks;
    struct link *links;
    size_t link_count;
    struct sonde_map link_numbers;
};

static struct link *link_between(struct aligner *aligner, uint32_t low, uint32_t high)
{
    uint64_t number = sonde_map_get(&aligner->link_numbers, low, high);
    if (!number) {
        aligner->links = sonde_grow(aligner->links, aligner->link_count, sizeof *aligner->links);
        aligner->links[aligner->link_count] = (struct link){.clocks = {low, high}};
        number = ++aligner->link_count;
        sonde_map_set(&aligner->link_numbers, low, high, number);
    }
    return &aligner->links[number - 1];
}

static void precedes(struct aligner *aligner, const struct sonde_part *cause,
                     const struct sonde_part *effect)
{
    if (!sonde_part_has_begun(cause))
        return;
    uint32_t from = aligner->stream_clocks[cause->begin.stream];
    uint32_t to = aligner->stream_clocks[effect->end.stream];
    bool by_end = cause->meeting->kind == SONDE_MEETING_EPOCH && cause->state == SONDE_PART_ENDED;
    int64_t sent = by_end ? cause->end.enter : cause->begin.enter;
    int64_t arrived = effect->end.leave;
    if (from < to)
        sonde_delays_add(&link_between(aligner, from, to)->out, sent, arrived - sent);
    else if (to < from)
        sonde_delays_add(&link_between(aligner, to, from)->back, arrived, arrived - sent);
}

/* Of all the pairs in a collective, those with one hub are enough to join the clocks. */
static void settle(void *context, struct sonde_meeting *meeting)
{
    const struct sonde_part *hub = meeting->root;
    for (uint32_t i = 0; i < meeting->part_count; i++) {
        const struct sonde_part *part = &meeting->parts[i];
        if (part->state != SONDE_PART_ENDED)
            continue;
        hub = hub ? hub : part;
        struct sonde_precondition cause = sonde_precondition_of(part);
        if (cause.part)
            precedes(context, cause.part, part);
        else if (cause.all && part != hub)
            precedes(context, hub, part);
        for (uint32_t j = 0; cause.all && part == hub && j < meeting->part_count; j++)
            precedes(context, &meeting->parts[j], hub);
    }
}

/* The aligned time of a clock that showed t is shift + scale * t. */
struct placing {
    double shift, scale;
    bool placed;
};

static struct placing place_by(const struct link *link, unsigned known_end, struct placing known)
{
    double shift = link->fit.offset, scale = 1 + link->fit.drift;
    if (known_end == 0) {
        shift = -shift / scale;
        scale = 1 / scale;
    }
    return (struct placing){known.shift + known.scale * shift, known.scale * scale, true};
}

static int by_doubt(const void *left, const void *right)
{
    const struct link *a = left, *b = right;
    return (a->fit.doubt > b->fit.doubt) - (a->fit.doubt < b->fit.doubt);
}

static uint32_t group_of(uint32_t *groups, uint32_t clock)
{
    while (groups[clock] != clock)
        clock = groups[clock] = groups[groups[clock]];
    return clock;
}

/* Moves the links of a minimum spanning forest to the front, and returns their number. */
static size_t choose_links(struct aligner *aligner, uint32_t *groups)
{
    size_t chosen = 0;
    if (aligner->link_count)
        qsort(aligner->links, aligner->link_count, sizeof *aligner->links, by_doubt);
    for (size_t i = 0; i < aligner->link_count; i++) {
        uint32_t a = group_of(groups, aligner->links[i].clocks[0]);
        uint32_t b = group_of(groups, aligner->links[i].clocks[1]);
        if (a == b)
            continue;
        groups[a > b ? a : b] = a > b ? b : a;
        aligner->links[chosen++] = aligner->links[i];
    }
    return chosen;
}

static void spread(const struct link *links, size_t count, struct placing *placings)
{
    for (bool more = true; more;) {
        more = false;
        for (size_t i = 0; i < count; i++) {
            const uint32_t *ends = links[i].clocks;
            if (placings[ends[0]].placed == placings[ends[1]].placed)
                continue;
            unsigned known = placings[ends[1]].placed;
            placings[ends[!known]] = place_by(&links[i], known, placings[ends[known]]);
            more = true;
        }
    }
}

/* The lowest clock of each group that is joined by links stays where its stamps put it. */
static void place_clocks(struct aligner *aligner, struct sonde_clocks *clocks)
{
    uint32_t *groups = sonde_calloc(clocks->count, sizeof *groups);
    struct placing *placings = sonde_calloc(clocks->count, sizeof *placings);
    for (uint32_t i = 0; i < clocks->count; i++)
        groups[i] = i;
    size_t chosen = choose_links(aligner, groups);
    for (uint32_t i = 0; i < clocks->count; i++)
        placings[i] = (struct placing){0, 1, groups[i] == i};
    spread(aligner->links, chosen, placings);
    for (uint32_t i = 0; i < clocks->count; i++) {
        struct sonde_clock_map *map = &clocks->maps[i];
        map->base_time =
            sonde_round_time(placings[i].shift + placings[i].scale * (double)map->base_time);
        map->ns_per_tick *= placings[i].scale;
    }
    free(groups);
    free(placings);
}

void sonde_align_clocks(struct sonde_replay *replay)
{
    const struct sonde_trace_files *trace = &replay->trace;
    struct aligner aligner = {.stream_clocks = sonde_calloc(trace->stream_count, sizeof(uint32_t))};
    for (size_t i = 0; i < trace->stream_count; i++)
        aligner.stream_clocks[i] = sonde_clock_of(&replay->clocks, trace->streams[i].process);
    sonde_pass_run(replay, "aligning clocks",
                   &(struct sonde_consumer){.context = &aligner, .settle = settle},
                   SONDE_PASS_UNCORRECTED);

    for (size_t i = 0; i < aligner.link_count; i++) {
        struct link *link = &aligner.links[i];
        link->fit = sonde_fit_clocks(&link->out, &link->back);
        free(link->out.points);
        free(link->back.points);
    }
    place_clocks(&aligner, &replay->clocks);
    sonde_clocks_start_at_zero(&replay->clocks, replay->run);
    sonde_map_free(&aligner.link_numbers);
    free(aligner.links);
    free(aligner.stream_clocks);
}
