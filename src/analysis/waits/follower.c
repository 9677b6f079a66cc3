#include "analysis/waits/follower.h"

#include "analysis/waits/patterns.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

enum {
    SPIN_NS = 1000,        /* polls with less between them are a loop that does nothing else */
    BRIEF_NS = 20000,      /* computing for so long does not end a wait by polling */
    MOST_HANDOVERS = 65536 /* threads that have ended, and that nobody has joined */
};

struct sighting {
    uint32_t path;
    uint32_t count;
};

/* What is known of a stream beyond its timeline. */
struct watch {
    const struct sonde_process *process;
    bool alive;
    struct sighting *sightings; /* the samples of the current stretch */
    size_t sighting_count, sighting_room;
    int64_t last_enter;
    int64_t poll_period;
    bool locking; /* the current call concerns the lock that these two name */
    uint64_t target, window;
};

struct follower {
    const struct sonde_run *run;
    const struct sonde_wait_profile *profile;
    struct sonde_books *books;
    struct watch *watches;      /* by stream */
    uint8_t *traits;            /* by node */
    struct sonde_map handovers; /* marks, by process, type of event and id */
    struct sonde_map unlocks;   /* marks, by target and window */
};

static struct sonde_timeline *timeline_of(const struct follower *follower,
                                          const struct sonde_lane *lane)
{
    return &follower->books->timelines[lane->stream];
}

static uint32_t innermost(const struct sonde_lane *lane)
{
    return lane->depth ? lane->stack[lane->depth - 1].node : 0;
}

static struct sonde_piece piece_until(struct follower *follower, struct sonde_timeline *timeline,
                                      enum sonde_activity_kind kind, uint32_t node, int64_t end)
{
    struct sonde_activity activity = {kind, follower->run->nodes[node].path};
    uint32_t place = sonde_place(&follower->books->places, timeline->stream, activity);
    int64_t start = timeline->now;
    timeline->now = end > start ? end : start;
    return (struct sonde_piece){
        .deed = {start, timeline->now, (double)(timeline->now - start), place, false}};
}

static void add_call(struct follower *follower, struct sonde_timeline *timeline, uint32_t node,
                     int64_t end, unsigned flags)
{
    struct sonde_piece piece = piece_until(follower, timeline, SONDE_DOING_CALL, node, end);
    piece.flags = flags | (follower->traits[node] & SONDE_IS_MPI ? SONDE_PIECE_OF_MPI : 0);
    sonde_timeline_add(follower->books, timeline, piece);
}

static void add_sightings(struct follower *follower, struct sonde_timeline *timeline,
                          struct sonde_deed stretch)
{
    struct watch *watch = &follower->watches[timeline->stream];
    struct sonde_piece piece = {stretch, SONDE_PIECE_SAMPLES};
    for (size_t i = 0; i < watch->sighting_count; i++) {
        piece.deed.place =
            sonde_sample_place(&follower->books->places, stretch.place, watch->sightings[i].path);
        piece.deed.amount = watch->sightings[i].count;
        sonde_timeline_add(follower->books, timeline, piece);
    }
    watch->sighting_count = 0;
}

/* Whether a stream that has been polling has turned to other work. */
static bool ends_polling(const struct watch *watch, const struct sonde_timeline *timeline,
                         const struct sonde_deed *stretch)
{
    int64_t polled = stretch->start - timeline->pieces[0].deed.start;
    return stretch->end - stretch->start > BRIEF_NS + 2 * watch->poll_period + polled / 10;
}

static void add_stretch(struct follower *follower, struct sonde_timeline *timeline,
                        struct sonde_piece stretch)
{
    const struct watch *watch = &follower->watches[timeline->stream];
    if (stretch.deed.amount <= 0)
        return;
    if (timeline->piece_count && ends_polling(watch, timeline, &stretch.deed))
        sonde_timeline_flush(follower->books, timeline);
    sonde_timeline_add(follower->books, timeline, stretch);
    if (watch->sighting_count && timeline->piece_count)
        follower->watches[timeline->stream].sighting_count = 0;
    else if (watch->sighting_count)
        add_sightings(follower, timeline, stretch.deed);
}

/* Accounts for the time up to `end`, spent directly inside `node`. Then `next` is called, or 0. */
static void advance(struct follower *follower, struct sonde_timeline *timeline, uint32_t node,
                    uint32_t next, int64_t end)
{
    unsigned traits = follower->traits[node];
    if (end <= timeline->now)
        return;
    if (traits & SONDE_HOLDS_WORK) {
        add_stretch(follower, timeline,
                    next ? piece_until(follower, timeline, SONDE_DOING_WORK_BEFORE, next, end)
                         : piece_until(follower, timeline, SONDE_DOING_WORK, node, end));
    } else if (traits & SONDE_IS_TEAM_BARRIER && next) {
        /* It was idle until a task turned up. */
        add_call(follower, timeline, node, end, SONDE_PIECE_MAY_WAIT);
        sonde_timeline_settle(
            follower->books, timeline,
            &(struct sonde_dependency){.pattern = SONDE_WAIT_AT_TEAM_BARRIER, .ready = end});
    } else {
        add_call(follower, timeline, node, end, 0);
    }
}

static void skip_to(struct sonde_timeline *timeline, int64_t time)
{
    if (time <= timeline->now)
        return;
    int64_t from = timeline->now > timeline->begin ? timeline->now : timeline->begin;
    int64_t to = time < timeline->end ? time : timeline->end;
    if (to > from) {
        timeline->ideal += (double)(to - from);
        timeline->paused += to - from;
    }
    timeline->now = time;
}

static struct sonde_timeline *wake(struct follower *follower, const struct sonde_lane *lane,
                                   int64_t time)
{
    struct watch *watch = &follower->watches[lane->stream];
    if (SONDE_UNLIKELY(!watch->alive)) {
        watch->alive = true;
        skip_to(timeline_of(follower, lane), time);
    }
    return timeline_of(follower, lane);
}

static void on_enter(void *context, const struct sonde_lane *lane)
{
    struct follower *follower = context;
    const struct sonde_interval *call = &lane->stack[lane->depth - 1];
    advance(follower, wake(follower, lane, call->enter), lane->depth > 1 ? call[-1].node : 0,
            call->node, call->enter);
    follower->watches[lane->stream].last_enter = call->enter;
}

static bool is_receive(const struct sonde_part *part)
{
    return part->meeting->kind == SONDE_MEETING_MESSAGE &&
           part == &part->meeting->parts[SONDE_RECEIVER];
}

static void on_begin(void *context, const struct sonde_lane *lane, struct sonde_part *part)
{
    struct follower *follower = context;
    struct sonde_timeline *timeline = timeline_of(follower, lane);
    if (part->meeting->kind == SONDE_MEETING_ACCESS)
        return;
    if (timeline->piece_count && !is_receive(part))
        sonde_timeline_flush(follower->books, timeline);
    part->mark = sonde_mark_take(follower->books, timeline);
}

static void on_settle(void *context, struct sonde_meeting *meeting)
{
    struct follower *follower = context;
    for (uint32_t i = 0; i < meeting->part_count; i++) {
        if (sonde_part_has_begun(&meeting->parts[i]))
            sonde_mark_release(follower->books, meeting->parts[i].mark);
    }
}

static uint64_t team_group(const struct sonde_lane *lane)
{
    return sonde_pair(1, lane->rank);
}

/* After a meeting that nobody leaves before all have come, its members are in step. */
static void note_meeting(struct sonde_timeline *timeline, const struct sonde_lane *lane,
                         const struct sonde_meeting *meeting)
{
    const struct sonde_mark *latest = meeting->latest ? meeting->latest->mark : NULL;
    bool of_all = meeting->kind == SONDE_MEETING_WINDOW ||
                  (meeting->kind == SONDE_MEETING_COLLECTIVE &&
                   (meeting->flow == SONDE_FLOW_BARRIER || meeting->flow == SONDE_FLOW_ALL_TO_ALL));
    if (!latest || !latest->last_of_all || !sonde_meeting_is_whole(meeting))
        return;
    latest = latest->last_of_all;
    if (meeting->kind == SONDE_MEETING_TEAM_BARRIER)
        sonde_timeline_meet(timeline, team_group(lane), latest->time);
    else if (of_all && meeting->comm)
        sonde_timeline_meet(timeline, meeting->comm, latest->time);
}

/* A call that needs a lock was held up if it was still there when another rank let go of it. */
static void depend_on_lock(struct follower *follower, const struct sonde_interval *call,
                           struct sonde_dependency *dependency)
{
    struct watch *watch = &follower->watches[call->stream];
    const struct sonde_mark *unlock =
        sonde_map_get_pointer(&follower->unlocks, watch->target, watch->window);
    if (unlock && unlock->stream != call->stream && unlock->time > call->enter)
        sonde_depend(dependency, SONDE_LOCK_CONTENTION, unlock);
    watch->locking = false;
}

static void leave_call(struct follower *follower, const struct sonde_lane *lane,
                       const struct sonde_return *done)
{
    struct sonde_timeline *timeline = timeline_of(follower, lane);
    const struct sonde_interval *call = done->call;
    unsigned traits = follower->traits[call->node];
    struct sonde_dependency dependency = {0};
    bool ends = false;
    for (size_t i = 0; i < done->touch_count; i++) {
        sonde_depend_on_touch(follower->books, call, traits, &done->touches[i], &dependency);
        ends |= done->touches[i].ends;
    }
    if (follower->watches[lane->stream].locking)
        depend_on_lock(follower, call, &dependency);
    bool settles = ends || dependency.mark;
    add_call(follower, timeline, call->node, call->leave,
             settles || traits & SONDE_PROBES ? SONDE_PIECE_MAY_WAIT : 0);
    if (settles)
        sonde_timeline_settle(follower->books, timeline, &dependency);
    for (size_t i = 0; i < done->touch_count; i++) {
        const struct sonde_meeting *meeting = done->touches[i].part->meeting;
        if (done->touches[i].ends && meeting->kind != SONDE_MEETING_MESSAGE)
            note_meeting(timeline, lane, meeting);
    }
}

static void on_leave(void *context, const struct sonde_lane *lane, const struct sonde_return *done)
{
    struct follower *follower = context;
    uint32_t node = done->call->node;
    if (done->unfinished && lane->thread) /* a pooled thread that was never woken again */
        return;
    if (follower->traits[node] & SONDE_HOLDS_WORK)
        advance(follower, timeline_of(follower, lane), node, 0, done->call->leave);
    else
        leave_call(follower, lane, done);
}

static void on_sample(struct follower *follower, const struct sonde_lane *lane, uint32_t node)
{
    struct watch *watch = &follower->watches[lane->stream];
    uint32_t path = follower->run->nodes[node].path;
    if (!path || !(follower->traits[node] & follower->traits[innermost(lane)] & SONDE_HOLDS_WORK))
        return;
    size_t i = 0;
    while (i < watch->sighting_count && watch->sightings[i].path != path)
        i++;
    if (i == watch->sighting_count) {
        if (watch->sighting_count++ == watch->sighting_room)
            watch->sightings =
                sonde_grow(watch->sightings, watch->sighting_room++, sizeof *watch->sightings);
        watch->sightings[i] = (struct sighting){path, 0};
    }
    watch->sightings[i].count++;
}

/* The event does not say how much of its time lay between the polls, but the profile knows how long
 * one takes. */
static void on_polls(struct follower *follower, const struct sonde_lane *lane,
                     const struct sonde_event *event, int64_t start, int64_t end)
{
    struct sonde_timeline *timeline = timeline_of(follower, lane);
    advance(follower, timeline, innermost(lane), event->node, start);
    struct sonde_piece polls = piece_until(follower, timeline, SONDE_DOING_CALL, event->node, end);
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
    sonde_timeline_add(follower->books, timeline, polls);
    between.deed.amount -= polls.deed.amount;
    if (between.deed.amount > 0) {
        between.deed.place = sonde_place(&follower->books->places, lane->stream,
                                         (struct sonde_activity){SONDE_DOING_WORK_BEFORE, path});
        sonde_timeline_add(follower->books, timeline, between);
        add_sightings(follower, timeline, between.deed);
    }
}

static void on_flush(struct follower *follower, const struct sonde_lane *lane, int64_t start,
                     int64_t end)
{
    struct sonde_timeline *timeline = timeline_of(follower, lane);
    if (!(follower->traits[innermost(lane)] & SONDE_HOLDS_WORK))
        return;
    advance(follower, timeline, innermost(lane), 0, start);
    sonde_timeline_add(follower->books, timeline,
                       piece_until(follower, timeline, SONDE_DOING_FLUSH, 0, end));
}

static void on_resume(struct follower *follower, const struct sonde_lane *lane, int64_t time)
{
    size_t first = lane->stream;
    while (first && follower->watches[first - 1].process == lane->process)
        first--;
    for (size_t i = first;
         i < follower->books->timeline_count && follower->watches[i].process == lane->process; i++)
        skip_to(&follower->books->timelines[i], time);
}

static void leave_mark(struct follower *follower, const struct sonde_lane *lane,
                       struct sonde_map *marks, uint64_t a, uint64_t b)
{
    struct sonde_timeline *timeline = timeline_of(follower, lane);
    sonde_timeline_flush(follower->books, timeline);
    sonde_mark_release(follower->books, sonde_map_get_pointer(marks, a, b));
    sonde_map_set_pointer(marks, a, b, sonde_mark_take(follower->books, timeline));
}

static void on_window(struct follower *follower, const struct sonde_lane *lane,
                      const struct sonde_event *event)
{
    struct watch *watch = &follower->watches[lane->stream];
    unsigned traits = follower->traits[innermost(lane)];
    if (!(traits & SONDE_NEEDS_LOCK) || !event->comm || event->peer == SONDE_ALL_RANKS)
        return;
    watch->locking = true;
    watch->target = sonde_pair(event->comm, (uint32_t)event->peer);
    watch->window = (uint64_t)event->tag;
    if (traits & SONDE_UNLOCKS)
        leave_mark(follower, lane, &follower->unlocks, watch->target, watch->window);
}

/* Names, with an id, the event of this type in the lane's process. */
static uint64_t handover_key(const struct sonde_lane *lane, enum sonde_event_type type)
{
    return (uint64_t)(uintptr_t)lane->process * SONDE_EVENT_TYPES + type;
}

static void hand_over(struct follower *follower, const struct sonde_lane *lane,
                      const struct sonde_event *event, int64_t time)
{
    advance(follower, timeline_of(follower, lane), innermost(lane), 0, time);
    if (event->id && follower->handovers.count < MOST_HANDOVERS)
        leave_mark(follower, lane, &follower->handovers, handover_key(lane, event->type),
                   event->id);
}

static void take_over(struct follower *follower, const struct sonde_lane *lane,
                      const struct sonde_event *event, enum sonde_event_type from, int64_t time)
{
    struct sonde_timeline *timeline = timeline_of(follower, lane);
    uint64_t key = handover_key(lane, from);
    struct sonde_mark *mark = sonde_map_get_pointer(&follower->handovers, key, event->id);
    if (!mark)
        return;
    advance(follower, timeline, innermost(lane), 0, time);
    if (event->type == SONDE_EVENT_TEAM_BEGIN)
        sonde_timeline_meet(timeline, team_group(lane), mark->time);
    if (event->type != SONDE_EVENT_THREAD_JOIN ||
        mark->time > follower->watches[lane->stream].last_enter)
        sonde_timeline_follow(follower->books, timeline, mark);
    if (event->type != SONDE_EVENT_TEAM_BEGIN) {
        sonde_map_remove(&follower->handovers, key, event->id);
        sonde_mark_release(follower->books, mark);
    }
}

static void on_event(void *context, const struct sonde_lane *lane, const struct sonde_event *event,
                     int64_t start, int64_t end)
{
    struct follower *follower = context;
    struct sonde_timeline *timeline = wake(follower, lane, start);
    switch (event->type) {
    case SONDE_EVENT_SAMPLE:
        on_sample(follower, lane, event->node);
        break;
    case SONDE_EVENT_POLLS:
        on_polls(follower, lane, event, start, end);
        break;
    case SONDE_EVENT_FLUSH:
        on_flush(follower, lane, start, end);
        break;
    case SONDE_EVENT_PAUSE:
        advance(follower, timeline, innermost(lane), 0, start);
        break;
    case SONDE_EVENT_RESUME:
        on_resume(follower, lane, start);
        break;
    case SONDE_EVENT_RMA_SYNC:
        on_window(follower, lane, event);
        break;
    case SONDE_EVENT_THREAD_CREATE:
    case SONDE_EVENT_TEAM_FORK:
    case SONDE_EVENT_THREAD_END:
        hand_over(follower, lane, event, start);
        follower->watches[lane->stream].alive = event->type != SONDE_EVENT_THREAD_END;
        break;
    case SONDE_EVENT_THREAD_BEGIN:
        take_over(follower, lane, event, SONDE_EVENT_THREAD_CREATE, start);
        break;
    case SONDE_EVENT_THREAD_JOIN:
        take_over(follower, lane, event, SONDE_EVENT_THREAD_END, start);
        break;
    case SONDE_EVENT_TEAM_BEGIN:
    case SONDE_EVENT_TEAM_JOIN:
        take_over(follower, lane, event, SONDE_EVENT_TEAM_FORK, start);
        break;
    default:
        break;
    }
}

static void on_finish(void *context, const struct sonde_lane *lane, int64_t time)
{
    struct follower *follower = context;
    if (!lane->thread && follower->watches[lane->stream].alive)
        advance(follower, timeline_of(follower, lane), 0, 0, time);
    sonde_timeline_flush(follower->books, timeline_of(follower, lane));
}

struct sonde_replay_counts sonde_follow_replay(struct sonde_replay *replay,
                                               const struct sonde_wait_profile *profile,
                                               struct sonde_books *books)
{
    const struct sonde_run *run = books->query->run;
    const struct sonde_trace_files *trace = sonde_replay_trace(replay);
    struct follower follower = {.run = run,
                                .profile = profile,
                                .books = books,
                                .watches = sonde_calloc(trace->stream_count, sizeof(struct watch)),
                                .traits = sonde_calloc(run->node_count, sizeof *follower.traits)};
    for (uint32_t node = 0; node < run->node_count; node++)
        follower.traits[node] = (uint8_t)sonde_traits(sonde_node_function(run, node));
    for (size_t i = 0; i < trace->stream_count; i++) {
        follower.watches[i].process = trace->streams[i].process;
        follower.watches[i].alive = trace->streams[i].thread == 0;
    }
    struct sonde_consumer consumer = {.context = &follower,
                                      .enter = on_enter,
                                      .begin = on_begin,
                                      .leave = on_leave,
                                      .settle = on_settle,
                                      .event = on_event,
                                      .finish = on_finish};
    struct sonde_replay_counts counts = sonde_replay_run(replay, "finding waits", &consumer);
    for (size_t i = 0; i < trace->stream_count; i++)
        free(follower.watches[i].sightings);
    free(follower.watches);
    free(follower.traits);
    sonde_map_free(&follower.handovers);
    sonde_map_free(&follower.unlocks);
    return counts;
}
