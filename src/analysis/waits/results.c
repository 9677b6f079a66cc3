#include "analysis/waits/results.h"

#include "analysis/waits/route.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

static int64_t last_moment(const struct sonde_ledger *ledger)
{
    return ledger->now < ledger->end ? ledger->now : ledger->end;
}

/* The critical path is the trail of the stream that finishes last. */
static void mark_critical_path(struct sonde_books *books)
{
    size_t last = 0;
    for (size_t i = 1; i < books->ledger_count; i++) {
        if (last_moment(&books->ledgers[i]) > last_moment(&books->ledgers[last]))
            last = i;
    }
    for (uint32_t id = books->trail_ends[last]; id; id = books->trails.steps[id].before) {
        const struct sonde_trail_step *step = &books->trails.steps[id];
        books->places.all[step->place].amount[SONDE_CRITICAL] += step->amount;
    }
    if (books->waits->route)
        sonde_route_finish(books->waits->route, books, (uint32_t)last,
                           last_moment(&books->ledgers[last]));
}

static double ideal_span(const struct sonde_books *books, const struct sonde_trace_files *trace)
{
    double longest = 0;
    for (size_t i = 0; i < trace->stream_count; i++) {
        const struct sonde_ledger *ledger = &books->ledgers[i];
        if (trace->streams[i].cut_ticks)
            return 0;
        if (ledger->selected && !ledger->thread)
            longest = fmax(longest, ledger->ideal - (double)(ledger->begin + ledger->paused));
    }
    return books->query->run->complete ? longest / 1e9 : 0;
}

/* The nanoseconds that a sample stands for; 0 if there are none. */
static double sample_period(const struct sonde_wait_profile *profile)
{
    double time = 0;
    double samples = 0;
    for (size_t i = 0; i < profile->count; i++) {
        time += profile->usages[i].sampled;
        samples += (double)profile->usages[i].samples;
    }
    return samples > 0 ? 1e9 * time / samples : 0;
}

/* Seconds of one stream that are being spread over activities. */
struct spreading {
    struct sonde_waits *waits;
    const struct sonde_ledger *ledger;
    double time;
    struct sonde_wait_site site; /* of causes */
    struct sonde_map takers;     /* of efforts: each stream that took part */
    uint32_t *thread_counts;     /* by effort */
    size_t counted;
};

static void take_cause(void *context, struct sonde_activity activity, double share)
{
    const struct spreading *spreading = context;
    sonde_waits_cause(spreading->waits, spreading->site, spreading->ledger->rank, activity)->time +=
        share * spreading->time;
}

static void take_critical(void *context, struct sonde_activity activity, double share)
{
    const struct spreading *spreading = context;
    sonde_waits_effort(spreading->waits, spreading->ledger->rank, activity)->critical +=
        share * spreading->time;
}

static void take_spent(void *context, struct sonde_activity activity, double share)
{
    struct spreading *spreading = context;
    /* A further thread with neither calls nor samples was asleep, like those that MPI makes. */
    if (spreading->ledger->thread && activity.kind == SONDE_DOING_WORK && !activity.path)
        return;
    struct sonde_effort *effort =
        sonde_waits_effort(spreading->waits, spreading->ledger->rank, activity);
    size_t index = (size_t)(effort - spreading->waits->efforts);
    if (index == spreading->counted)
        spreading->thread_counts = sonde_grow(spreading->thread_counts, spreading->counted++,
                                              sizeof *spreading->thread_counts);
    size_t known = spreading->takers.count;
    if (sonde_map_number(&spreading->takers, index, spreading->ledger->stream) > known)
        spreading->thread_counts[index]++;
    effort->time += share * spreading->time;
}

static void spread_places(const struct sonde_books *books, enum sonde_measure measure,
                          double period, sonde_share_taker *take, struct spreading *spreading)
{
    for (uint32_t id = 1; id < books->places.count; id++) {
        const struct sonde_place *place = &books->places.all[id];
        spreading->ledger = &books->ledgers[place->stream];
        spreading->time = place->amount[measure] / 1e9;
        if (!place->stretch && spreading->time > 0)
            sonde_place_spread(&books->places, id, measure, period, take, spreading);
    }
}

static void draw_efforts(const struct sonde_books *books, double period)
{
    struct spreading spreading = {.waits = books->waits};
    spread_places(books, SONDE_SPENT, period, take_spent, &spreading);
    for (size_t i = 0; i < spreading.counted; i++)
        books->waits->efforts[i].time /= spreading.thread_counts[i];
    spread_places(books, SONDE_CRITICAL, period, take_critical, &spreading);
    sonde_map_free(&spreading.takers);
    free(spreading.thread_counts);
}

static void draw_causes(const struct sonde_books *books, double period)
{
    sonde_judge_samples(books->judge);
    for (size_t i = 0; i < books->charge_count; i++) {
        const struct sonde_charge *charge = &books->charges[i];
        struct spreading spreading = {.waits = books->waits,
                                      .ledger =
                                          &books->ledgers[books->places.all[charge->place].stream],
                                      .time = charge->time / 1e9,
                                      .site = charge->site};
        sonde_place_spread(&books->places, charge->place, SONDE_EXTRA, period, take_cause,
                           &spreading);
    }
}

void sonde_draw_results(struct sonde_books *books, const struct sonde_trace_files *trace,
                        const struct sonde_wait_profile *profile)
{
    books->waits->ideal_span = ideal_span(books, trace);
    if (books->keeps_trails) {
        mark_critical_path(books);
        draw_efforts(books, sample_period(profile));
    }
    draw_causes(books, sample_period(profile));
}
