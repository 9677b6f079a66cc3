#include "analysis/waits/follower.h"

#include "base/alloc.h"

#include <stdlib.h>

static struct sonde_ledger *wake(struct sonde_follower *follower, const struct sonde_lane *lane,
                                 int64_t time)
{
    struct sonde_watch *watch = &follower->watches[lane->stream];
    if (SONDE_UNLIKELY(!watch->alive)) {
        watch->alive = true;
        sonde_follow_skip(sonde_timeline_of(follower, lane), time);
    }
    return sonde_timeline_of(follower, lane);
}

static void on_enter(void *context, const struct sonde_lane *lane)
{
    struct sonde_follower *follower = context;
    const struct sonde_interval *call = &lane->stack[lane->depth - 1];
    sonde_follow_until(follower, wake(follower, lane, call->enter),
                       lane->depth > 1 ? call[-1].node : 0, call->node, call->enter);
    follower->watches[lane->stream].last_enter = call->enter;
}

static bool is_receive(const struct sonde_part *part)
{
    return part->meeting->kind == SONDE_MEETING_MESSAGE &&
           part == &part->meeting->parts[SONDE_RECEIVER];
}

static void on_begin(void *context, const struct sonde_lane *lane, struct sonde_part *part)
{
    struct sonde_follower *follower = context;
    struct sonde_ledger *timeline = sonde_timeline_of(follower, lane);
    if (part->meeting->kind == SONDE_MEETING_ACCESS)
        return;
    if (timeline->piece_count && !is_receive(part))
        sonde_timeline_flush(follower->books, timeline);
    part->mark = sonde_mark_take(follower->books, timeline);
}

static void on_settle(void *context, struct sonde_meeting *meeting)
{
    struct sonde_follower *follower = context;
    for (uint32_t i = 0; i < meeting->part_count; i++) {
        if (sonde_part_has_begun(&meeting->parts[i]))
            sonde_mark_release(follower->books, meeting->parts[i].mark);
    }
}

/* After a meeting that nobody leaves before all have come, its members are in step. */
static void note_meeting(struct sonde_ledger *timeline, const struct sonde_lane *lane,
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
        sonde_timeline_meet(timeline, sonde_team_group(lane), latest->time);
    else if (of_all && meeting->comm)
        sonde_timeline_meet(timeline, meeting->comm, latest->time);
}

static void leave_call(struct sonde_follower *follower, const struct sonde_lane *lane,
                       const struct sonde_return *done)
{
    struct sonde_ledger *timeline = sonde_timeline_of(follower, lane);
    const struct sonde_interval *call = done->call;
    unsigned traits = follower->traits[call->node];
    struct sonde_dependency dependency = {0};
    bool ends = false;
    for (size_t i = 0; i < done->touch_count; i++) {
        sonde_depend_on_touch(follower->books, call, traits, &done->touches[i], &dependency);
        ends |= done->touches[i].ends;
    }
    if (follower->watches[lane->stream].locking)
        sonde_depend_on_lock(follower, call, &dependency);
    bool settles = ends || dependency.mark;
    sonde_follow_call(follower, timeline, call->node, call->leave,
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
    struct sonde_follower *follower = context;
    uint32_t node = done->call->node;
    struct sonde_watch *watch = &follower->watches[lane->stream];
    bool holds_work = follower->traits[node] & SONDE_HOLDS_WORK;
    /* Whether a call that never returned was waiting is not known, so the stream ends before it. */
    if (done->unfinished && (lane->thread || !holds_work))
        watch->alive = false;
    if (!watch->alive)
        return;
    if (holds_work)
        sonde_follow_until(follower, sonde_timeline_of(follower, lane), node, 0, done->call->leave);
    else
        leave_call(follower, lane, done);
}

static void on_event(void *context, const struct sonde_lane *lane, const struct sonde_event *event,
                     int64_t start, int64_t end)
{
    struct sonde_follower *follower = context;
    struct sonde_ledger *timeline = wake(follower, lane, start);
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
        sonde_follow_until(follower, timeline, sonde_innermost(lane), 0, start);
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

static void on_finish(void *context, const struct sonde_lane *lane, int64_t time)
{
    struct sonde_follower *follower = context;
    if (!lane->thread && follower->watches[lane->stream].alive)
        sonde_follow_until(follower, sonde_timeline_of(follower, lane), 0, 0, time);
    sonde_timeline_flush(follower->books, sonde_timeline_of(follower, lane));
}

struct sonde_replay_counts sonde_follow_replay(struct sonde_replay *replay,
                                               const struct sonde_wait_profile *profile,
                                               struct sonde_books *books)
{
    const struct sonde_run *run = books->query->run;
    const struct sonde_trace_files *trace = sonde_replay_trace(replay);
    struct sonde_follower follower = {
        .run = run,
        .profile = profile,
        .books = books,
        .watches = sonde_calloc(trace->stream_count, sizeof(struct sonde_watch)),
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
