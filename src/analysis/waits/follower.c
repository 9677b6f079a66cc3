#include "analysis/waits/follower.h"

#include "analysis/replay/event_words.h"
#include "base/alloc.h"

#include <stdlib.h>

static struct sonde_ledger *wake(struct sonde_follower *follower, const struct sonde_lane *lane,
                                 int64_t time)
{
    struct sonde_watch *watch = &follower->watches[lane->stream];
    if (SONDE_UNLIKELY(!watch->alive)) {
        watch->alive = true;
        sonde_follow_skip(sonde_ledger_of(follower, lane), time);
    }
    return sonde_ledger_of(follower, lane);
}

static inline int64_t take_time(struct sonde_follower *follower, const uint32_t **at)
{
    return follower->time = (int64_t)((uint64_t)follower->time + sonde_parcel_take(at));
}

static void set_span(struct sonde_ledger *ledger, const uint32_t **at)
{
    ledger->begin = (int64_t)sonde_parcel_take(at);
    ledger->end = (int64_t)sonde_parcel_take(at);
    ledger->ideal = (double)ledger->begin;
}

static void enter(struct sonde_follower *follower, uint32_t node, int64_t time)
{
    struct sonde_watch *watch = follower->watch;
    struct sonde_lane *lane = &watch->lane;
    sonde_follow_until(follower, wake(follower, lane, time), sonde_innermost(lane), node, time);
    if (lane->depth == watch->stack_room)
        lane->stack = sonde_grow(lane->stack, watch->stack_room++, sizeof *lane->stack);
    lane->stack[lane->depth++] = (struct sonde_interval){lane->stream, node, time, time};
    watch->last_enter = time;
}

static void take_mark(struct sonde_follower *follower, size_t number, bool ends_polling)
{
    struct sonde_ledger *ledger = sonde_ledger_of(follower, &follower->watch->lane);
    if (ledger->piece_count && ends_polling)
        sonde_ledger_flush(follower->books, ledger);
    if (number == follower->mark_count)
        follower->marks = (struct sonde_mark **)sonde_grow(
            (void *)follower->marks, follower->mark_count++, sizeof(struct sonde_mark *));
    follower->marks[number] = sonde_mark_take(follower->books, ledger);
}

/* The target waits for the origin to begin MPI_Win_complete, so the origin's mark moves there:
 * when that call returns, or when the target's does, whichever is first. */
static void move_mark(struct sonde_follower *follower, size_t number, const uint32_t **at)
{
    const struct sonde_ledger *ledger = &follower->books->ledgers[sonde_parcel_take(at)];
    if (ledger->now == (int64_t)sonde_parcel_take(at) && follower->watch->alive) {
        sonde_mark_release(follower->books, follower->marks[number]);
        follower->marks[number] = sonde_mark_take(follower->books, ledger);
    }
}

/* A thread that runs tasks in a barrier is ready only after them, so the last to be ready need not
 * be the last to have arrived. */
static void sum_up(struct sonde_mark *latest, const struct sonde_mark *mark)
{
    if (mark->ideal > latest->ideal_of_all)
        latest->ideal_of_all = mark->ideal;
    if (mark->time > latest->last_of_all->time)
        latest->last_of_all = mark;
}

static void need(struct sonde_follower *follower, const struct sonde_mark *mark, uint64_t how)
{
    struct sonde_dependency *dependency = &follower->dependency;
    const struct sonde_lane *lane = &follower->watch->lane;
    if (how & SONDE_NEED_IF_SEEN && mark->time <= lane->stack[lane->depth - 1].enter)
        return;
    if (how & SONDE_NEED_ALL && mark->ideal_of_all > dependency->ideal)
        dependency->ideal = mark->ideal_of_all;
    sonde_depend(dependency, (enum sonde_pattern)(how % SONDE_NEED_IF_SEEN),
                 how & SONDE_NEED_ALL ? mark->last_of_all : mark);
}

static void leave_call(struct sonde_follower *follower, const struct sonde_interval *call,
                       bool ends_part)
{
    struct sonde_ledger *ledger = sonde_ledger_of(follower, &follower->watch->lane);
    if (follower->watch->locking)
        sonde_depend_on_lock(follower, call, &follower->dependency);
    bool settles = ends_part || follower->dependency.mark;
    bool may_wait = settles || follower->traits[call->node] & SONDE_PROBES;
    sonde_follow_call(follower, ledger, call->node, call->leave,
                      may_wait ? SONDE_PIECE_MAY_WAIT : 0);
    if (settles)
        sonde_ledger_settle(follower->books, ledger, &follower->dependency);
}

static void leave(struct sonde_follower *follower, uint64_t how, int64_t time)
{
    struct sonde_watch *watch = follower->watch;
    struct sonde_lane *lane = &watch->lane;
    struct sonde_interval *call = &lane->stack[--lane->depth];
    bool holds_work = follower->traits[call->node] & SONDE_HOLDS_WORK;
    call->leave = time;
    /* Whether a call that never returned was waiting is not known, so the stream ends before it. */
    if (how & SONDE_LEAVE_UNFINISHED && (lane->thread || !holds_work))
        watch->alive = false;
    if (watch->alive && holds_work)
        sonde_follow_until(follower, sonde_ledger_of(follower, lane), call->node, 0, time);
    else if (watch->alive)
        leave_call(follower, call, how & SONDE_LEAVE_ENDS_PART);
    follower->dependency = (struct sonde_dependency){0};
}

static void meet(struct sonde_follower *follower, const struct sonde_mark *latest, uint64_t group)
{
    if (follower->watch->alive)
        sonde_ledger_meet(sonde_ledger_of(follower, &follower->watch->lane), group,
                          latest->last_of_all->time);
}

static void follow_event(struct sonde_follower *follower, const struct sonde_lane *lane,
                         const struct sonde_event *event, int64_t start, int64_t end)
{
    struct sonde_ledger *ledger = wake(follower, lane, start);
    switch (event->type) {
    case SONDE_EVENT_SAMPLE:
        sonde_follow_sample(follower, lane, event->node);
        break;
    case SONDE_EVENT_POLLS:
        sonde_follow_polls(follower, lane, event, start, end);
        break;
    case SONDE_EVENT_FLUSH:
        sonde_follow_flush(follower, lane, start, end);
        break;
    case SONDE_EVENT_PAUSE:
        sonde_follow_until(follower, ledger, sonde_innermost(lane), 0, start);
        break;
    case SONDE_EVENT_RESUME:
        sonde_follow_resume(follower, lane, start);
        break;
    case SONDE_EVENT_RMA_SYNC:
        sonde_follow_lock(follower, lane, event);
        break;
    case SONDE_EVENT_THREAD_CREATE:
    case SONDE_EVENT_TEAM_FORK:
    case SONDE_EVENT_THREAD_END:
        sonde_hand_over(follower, lane, event, start);
        follower->watches[lane->stream].alive = event->type != SONDE_EVENT_THREAD_END;
        break;
    case SONDE_EVENT_THREAD_BEGIN:
        sonde_take_over(follower, lane, event, SONDE_EVENT_THREAD_CREATE, start);
        break;
    case SONDE_EVENT_THREAD_JOIN:
        sonde_take_over(follower, lane, event, SONDE_EVENT_THREAD_END, start);
        break;
    case SONDE_EVENT_TEAM_BEGIN:
    case SONDE_EVENT_TEAM_JOIN:
        sonde_take_over(follower, lane, event, SONDE_EVENT_TEAM_FORK, start);
        break;
    default:
        break;
    }
}

static void take_event(struct sonde_follower *follower, const uint32_t **at, int64_t start)
{
    int64_t end = start + (int64_t)sonde_parcel_take(at);
    struct sonde_event event = {0};
    *at = sonde_take_event(*at, &event);
    follow_event(follower, &follower->watch->lane, &event, start, end);
}

static void finish(struct sonde_follower *follower, int64_t time)
{
    struct sonde_ledger *ledger = sonde_ledger_of(follower, &follower->watch->lane);
    if (!ledger->thread && follower->watch->alive)
        sonde_follow_until(follower, ledger, 0, 0, time);
    sonde_ledger_flush(follower->books, ledger);
}

static inline void follow_note(struct sonde_follower *follower, const uint32_t **at)
{
    uint64_t head = sonde_parcel_take(at);
    uint64_t value = head / SONDE_NOTE_KINDS;
    enum sonde_note kind = (enum sonde_note)(head % SONDE_NOTE_KINDS);
    switch (kind) {
    case SONDE_NOTE_STREAM:
        follower->watch = &follower->watches[value];
        break;
    case SONDE_NOTE_SPAN:
        set_span(&follower->books->ledgers[value], at);
        break;
    case SONDE_NOTE_ENTER:
        enter(follower, (uint32_t)value, take_time(follower, at));
        break;
    case SONDE_NOTE_LEAVE:
        leave(follower, value, take_time(follower, at));
        break;
    case SONDE_NOTE_EVENT:
        take_event(follower, at, take_time(follower, at));
        break;
    case SONDE_NOTE_FINISH:
        finish(follower, take_time(follower, at));
        break;
    case SONDE_NOTE_MARK:
    case SONDE_NOTE_MARK_RECEIVE:
        take_mark(follower, value, kind == SONDE_NOTE_MARK);
        break;
    case SONDE_NOTE_MOVE:
        move_mark(follower, value, at);
        break;
    case SONDE_NOTE_RELEASE:
        sonde_mark_release(follower->books, follower->marks[value]);
        break;
    case SONDE_NOTE_SUM:
        follower->marks[value]->last_of_all = follower->marks[value];
        break;
    case SONDE_NOTE_ADD:
        sum_up(follower->marks[value], follower->marks[sonde_parcel_take(at)]);
        break;
    case SONDE_NOTE_NEED:
        need(follower, follower->marks[value], sonde_parcel_take(at));
        break;
    case SONDE_NOTE_MEET:
        meet(follower, follower->marks[value], sonde_parcel_take(at));
        break;
    }
}

void sonde_follow_notes(struct sonde_follower *follower, struct sonde_parcel notes)
{
    for (const uint32_t *at = notes.words; at < notes.words + notes.count;)
        follow_note(follower, &at);
}

struct sonde_follower *sonde_follower_open(const struct sonde_trace_files *trace,
                                           const struct sonde_wait_profile *profile,
                                           struct sonde_books *books)
{
    struct sonde_follower *follower = sonde_calloc(1, sizeof *follower);
    follower->run = books->query->run;
    follower->profile = profile;
    follower->books = books;
    follower->traits = sonde_traits_of(follower->run);
    follower->watches = sonde_calloc(trace->stream_count, sizeof *follower->watches);
    follower->watch = follower->watches;
    for (uint32_t i = 0; i < trace->stream_count; i++) {
        follower->watches[i].lane = sonde_lane_of(trace, i);
        follower->watches[i].alive = trace->streams[i].thread == 0;
    }
    return follower;
}

void sonde_follower_close(struct sonde_follower *follower)
{
    for (size_t i = 0; i < follower->books->ledger_count; i++) {
        free(follower->watches[i].lane.stack);
        free(follower->watches[i].sightings);
    }
    free(follower->watches);
    free(follower->traits);
    free((void *)follower->marks);
    sonde_map_free(&follower->handovers);
    sonde_map_free(&follower->unlocks);
    free(follower);
}
