/* Turns the time between a stream's events into pieces: calls, polls and sampled computation. */
#include "analysis/waits/follower.h"

#include "base/alloc.h"

#include <math.h>

enum {
    SPIN_NS = 200,    /* polls with less between them are a loop that does nothing else */
    BRIEF_NS = 20000, /* computing for so long does not end a wait by polling */
};

static inline struct sonde_piece piece_until(struct sonde_follower *follower,
                                             struct sonde_ledger *ledger,
                                             enum sonde_activity_kind kind, uint32_t node,
                                             int64_t end)
{
    struct sonde_activity activity = {kind, follower->run->nodes[node].path};
    uint32_t place = sonde_place(&follower->books->places, ledger->stream, activity);
    int64_t start = ledger->now;
    ledger->now = end > start ? end : start;
    return (struct sonde_piece){
        .deed = {start, ledger->now, (double)(ledger->now - start), place, false}};
}

void sonde_follow_call(struct sonde_follower *follower, struct sonde_ledger *ledger, uint32_t node,
                       int64_t end, unsigned flags)
{
    struct sonde_piece piece = piece_until(follower, ledger, SONDE_DOING_CALL, node, end);
    piece.flags = flags | (follower->traits[node] & SONDE_IS_MPI ? SONDE_PIECE_OF_MPI : 0);
    sonde_ledger_add(follower->books, ledger, piece);
}

static void add_sightings(struct sonde_follower *follower, struct sonde_ledger *ledger,
                          struct sonde_deed stretch)
{
    struct sonde_watch *watch = &follower->watches[ledger->stream];
    struct sonde_piece piece = {stretch, SONDE_PIECE_SAMPLES};
    for (size_t i = 0; i < watch->sighting_count; i++) {
        piece.deed.place =
            sonde_sample_place(&follower->books->places, stretch.place, watch->sightings[i].path);
        piece.deed.amount = watch->sightings[i].count;
        sonde_ledger_add(follower->books, ledger, piece);
    }
    watch->sighting_count = 0;
}

/* Whether a stream that has been polling has turned to other work. It may also just have lost its
 * core, so the stretch must outweigh the polling. */
static bool ends_polling(const struct sonde_watch *watch, const struct sonde_ledger *ledger,
                         const struct sonde_deed *stretch)
{
    int64_t polled = stretch->start - ledger->pieces[0].deed.start;
    return stretch->end - stretch->start > BRIEF_NS + 2 * watch->poll_period + polled;
}

static void add_stretch(struct sonde_follower *follower, struct sonde_ledger *ledger,
                        struct sonde_piece stretch)
{
    const struct sonde_watch *watch = &follower->watches[ledger->stream];
    if (stretch.deed.amount <= 0)
        return;
    if (ledger->piece_count && ends_polling(watch, ledger, &stretch.deed))
        sonde_ledger_flush(follower->books, ledger);
    sonde_ledger_add(follower->books, ledger, stretch);
    if (watch->sighting_count && ledger->piece_count)
        follower->watches[ledger->stream].sighting_count = 0;
    else if (watch->sighting_count)
        add_sightings(follower, ledger, stretch.deed);
}

void sonde_follow_until(struct sonde_follower *follower, struct sonde_ledger *ledger, uint32_t node,
                        uint32_t next, int64_t end)
{
    unsigned traits = follower->traits[node];
    if (end <= ledger->now)
        return;
    if (traits & SONDE_HOLDS_WORK) {
        add_stretch(follower, ledger,
                    next ? piece_until(follower, ledger, SONDE_DOING_WORK_BEFORE, next, end)
                         : piece_until(follower, ledger, SONDE_DOING_WORK, node, end));
    } else if (traits & SONDE_IS_TEAM_BARRIER && next) {
        /* It was idle until a task turned up. */
        sonde_follow_call(follower, ledger, node, end, SONDE_PIECE_MAY_WAIT);
        sonde_ledger_settle(
            follower->books, ledger,
            &(struct sonde_dependency){.pattern = SONDE_WAIT_AT_TEAM_BARRIER, .ready = end});
    } else {
        sonde_follow_call(follower, ledger, node, end, 0);
    }
}

void sonde_follow_skip(struct sonde_ledger *ledger, int64_t time)
{
    if (time <= ledger->now)
        return;
    int64_t from = ledger->now > ledger->begin ? ledger->now : ledger->begin;
    int64_t to = time < ledger->end ? time : ledger->end;
    if (to > from) {
        ledger->ideal += (double)(to - from);
        ledger->paused += to - from;
    }
    ledger->now = time;
}

void sonde_follow_sample(struct sonde_follower *follower, const struct sonde_lane *lane,
                         uint32_t node)
{
    struct sonde_watch *watch = &follower->watches[lane->stream];
    uint32_t path = follower->run->nodes[node].path;
    if (!path ||
        !(follower->traits[node] & follower->traits[sonde_innermost(lane)] & SONDE_HOLDS_WORK))
        return;
    size_t i = 0;
    while (i < watch->sighting_count && watch->sightings[i].path != path)
        i++;
    if (i == watch->sighting_count) {
        if (watch->sighting_count++ == watch->sighting_room)
            watch->sightings =
                sonde_grow(watch->sightings, watch->sighting_room++, sizeof *watch->sightings);
        watch->sightings[i] = (struct sonde_sighting){path, 0};
    }
    watch->sightings[i].count++;
}

/* The event does not say how much of its time lay between the polls, but the profile knows how long
 * one takes. */
void sonde_follow_polls(struct sonde_follower *follower, const struct sonde_lane *lane,
                        const struct sonde_event *event, int64_t start, int64_t end)
{
    struct sonde_ledger *ledger = sonde_ledger_of(follower, lane);
    sonde_follow_until(follower, ledger, sonde_innermost(lane), event->node, start);
    struct sonde_piece polls = piece_until(follower, ledger, SONDE_DOING_CALL, event->node, end);
    struct sonde_piece between = polls;
    uint32_t path = follower->run->nodes[event->node].path;
    const struct sonde_usage *usage = sonde_usage_of(follower->profile, lane->rank, path);
    double count = fmax((double)event->count, 1);
    double period = polls.deed.amount / count;
    if (usage && usage->calls.calls && event->count > 1) {
        double each = 1e9 * usage->calls.time / (double)usage->calls.calls;
        if (period > 2 * each + SPIN_NS)
            polls.deed.amount = each * count;
    }
    follower->watches[lane->stream].poll_period = (int64_t)period;
    polls.flags = SONDE_PIECE_MAY_WAIT | SONDE_PIECE_OF_MPI;
    sonde_ledger_add(follower->books, ledger, polls);
    between.deed.amount -= polls.deed.amount;
    if (between.deed.amount > 0) {
        between.deed.place = sonde_place(&follower->books->places, lane->stream,
                                         (struct sonde_activity){SONDE_DOING_WORK_BEFORE, path});
        sonde_ledger_add(follower->books, ledger, between);
        add_sightings(follower, ledger, between.deed);
    }
}

void sonde_follow_flush(struct sonde_follower *follower, const struct sonde_lane *lane,
                        int64_t start, int64_t end)
{
    struct sonde_ledger *ledger = sonde_ledger_of(follower, lane);
    if (!(follower->traits[sonde_innermost(lane)] & SONDE_HOLDS_WORK))
        return;
    sonde_follow_until(follower, ledger, sonde_innermost(lane), 0, start);
    sonde_ledger_add(follower->books, ledger,
                     piece_until(follower, ledger, SONDE_DOING_FLUSH, 0, end));
}

void sonde_follow_resume(struct sonde_follower *follower, const struct sonde_lane *lane,
                         int64_t time)
{
    size_t first = lane->stream;
    while (first && follower->watches[first - 1].lane.process == lane->process)
        first--;
    for (size_t i = first;
         i < follower->books->ledger_count && follower->watches[i].lane.process == lane->process;
         i++)
        sonde_follow_skip(&follower->books->ledgers[i], time);
}
