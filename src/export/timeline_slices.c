/* Two passes over the trace. The first notes the meetings to leave out, since whether one is whole
 * and inside the window is known only after its first part would have been written. In a
 * team, the leader alone does that, and then each member surveys and writes its own ranks. */
#include "base/alloc.h"
#include "export/timeline_omissions.h"

#include <stdlib.h>

struct strip {
    struct sonde_slice *open;
    size_t count, capacity;
    size_t calls;   /* among them */
    uint64_t parts; /* begun in this pass */
    bool started;
    int64_t now; /* of the last thing written */
};

/* A FILE event is recorded after those within its call, like the POSIX calls beneath MPI-IO. */
struct late_event {
    struct sonde_event event;
    size_t next; /* 1 + the index of the same call's next, or 0 */
};

struct slicer {
    struct sonde_timeline *timeline;
    const struct sonde_timeline_writer *writer;
    struct strip *strips;              /* by stream */
    struct sonde_omissions *omissions; /* likewise */
    struct sonde_map fruitful;         /* the launches that have work, by process and id */
    struct late_event *late;
    size_t late_count;
    struct sonde_map first_late; /* 1 + an index, by stream and node, and the call's start */
    uint32_t *frames;            /* scratch */
    size_t frame_capacity;
};

/* A send may lack its end, as when its request was freed. So may a one-sided access. */
static bool is_inside(const struct sonde_timeline *timeline, const struct sonde_part *part)
{
    enum sonde_meeting_kind kind = part->meeting->kind;
    bool ended = part->state == SONDE_PART_ENDED;
    bool is_message = kind == SONDE_MEETING_MESSAGE;
    bool needs_end = is_message ? part != part->meeting->parts : kind != SONDE_MEETING_ACCESS;
    return (ended || !needs_end) && part->begin.enter >= timeline->from &&
           (ended ? part->end.leave : part->begin.leave) <= timeline->to &&
           (!is_message || sonde_timeline_has_rank(timeline, part->rank));
}

/* A part's mark is its place among those of its stream, from 1. */
static void number_part(void *context, const struct sonde_lane *lane, struct sonde_part *part)
{
    struct slicer *slicer = context;
    part->mark = (void *)(uintptr_t)++slicer->strips[lane->stream]
                     .parts; // NOLINT(performance-no-int-to-ptr)
}

static void judge(void *context, struct sonde_meeting *meeting)
{
    struct slicer *slicer = context;
    bool shown = sonde_meeting_is_whole(meeting);
    for (uint32_t i = 0; shown && i < meeting->part_count; i++)
        shown = is_inside(slicer->timeline, &meeting->parts[i]);
    if (shown)
        return;
    for (const struct sonde_part *part = meeting->parts;
         part < meeting->parts + meeting->part_count; part++) {
        if (part->mark)
            sonde_omit(&slicer->omissions[part->begin.stream], (uintptr_t)part->mark - 1);
    }
    slicer->timeline->left_out++;
}

static bool is_late(const struct sonde_lane *lane, const struct sonde_event *event, int64_t time)
{
    return event->type == SONDE_EVENT_FILE && lane->depth &&
           time > lane->stack[lane->depth - 1].enter;
}

static void note_late(struct slicer *slicer, const struct sonde_lane *lane,
                      const struct sonde_event *event)
{
    const struct sonde_interval *call = &lane->stack[lane->depth - 1];
    if (!sonde_timeline_has_time(slicer->timeline, call->enter) ||
        !sonde_timeline_has_rank(slicer->timeline, lane->rank))
        return;
    slicer->late = sonde_grow(slicer->late, slicer->late_count, sizeof *slicer->late);
    slicer->late[slicer->late_count++].event = *event;
    uint64_t place = sonde_pair(lane->stream, call->node);
    size_t last = sonde_map_get(&slicer->first_late, place, (uint64_t)call->enter);
    while (last && slicer->late[last - 1].next)
        last = slicer->late[last - 1].next;
    if (last)
        slicer->late[last - 1].next = slicer->late_count;
    else
        sonde_map_set(&slicer->first_late, place, (uint64_t)call->enter, slicer->late_count);
}

static void survey(void *context, const struct sonde_lane *lane, const struct sonde_event *event,
                   int64_t start, int64_t end)
{
    (void)end;
    struct slicer *slicer = context;
    if (is_late(lane, event, start))
        note_late(slicer, lane, event);
    if (slicer->writer->survey && event->type >= SONDE_EVENT_THREAD_CREATE &&
        event->type <= SONDE_EVENT_TEAM_JOIN &&
        sonde_timeline_has_rank(slicer->timeline, lane->rank))
        slicer->writer->survey(slicer->writer->context, lane, event, start);
}

/* Moves the lane on to `time`, or as near as the window allows, and returns where it is. */
static int64_t advance(const struct slicer *slicer, const struct sonde_lane *lane, int64_t time)
{
    struct strip *strip = &slicer->strips[lane->stream];
    if (time > slicer->timeline->to)
        time = slicer->timeline->to;
    if (time < slicer->timeline->from)
        time = slicer->timeline->from;
    if (time > strip->now)
        strip->now = time;
    if (!strip->started)
        slicer->writer->start(slicer->writer->context, lane, strip->now);
    strip->started = true;
    return strip->now;
}

static void open_slice(const struct slicer *slicer, const struct sonde_lane *lane,
                       struct sonde_slice slice, int64_t time)
{
    struct strip *strip = &slicer->strips[lane->stream];
    if (strip->count == strip->capacity)
        strip->open = sonde_grow(strip->open, strip->capacity++, sizeof *strip->open);
    strip->open[strip->count++] = slice;
    strip->calls += slice.kind == SONDE_SLICE_CALL;
    slicer->writer->open(slicer->writer->context, lane, slice, advance(slicer, lane, time));
}

static void close_down_to(const struct slicer *slicer, const struct sonde_lane *lane, size_t count)
{
    struct strip *strip = &slicer->strips[lane->stream];
    while (strip->count > count) {
        struct sonde_slice slice = strip->open[--strip->count];
        strip->calls -= slice.kind == SONDE_SLICE_CALL;
        slicer->writer->close(slicer->writer->context, lane, slice, strip->now);
    }
}

/* How many slices there are up to the innermost open call. */
static size_t below_frames(const struct strip *strip)
{
    size_t count = strip->count;
    while (count && strip->open[count - 1].kind == SONDE_SLICE_FRAME)
        count--;
    return count;
}

/* Makes the frames above the innermost call those that lead to `node`, itself included. A frame
 * goes on only if it is the same function, called from the same place. */
static void show_frames(struct slicer *slicer, const struct sonde_lane *lane, uint32_t node,
                        int64_t time)
{
    const struct sonde_run *run = slicer->timeline->run;
    size_t count = 0;
    for (; node && sonde_node_function(run, node)->node_kind != SONDE_NODE_REGION;
         node = run->nodes[node].parent) {
        if (count == slicer->frame_capacity)
            slicer->frames = sonde_grow(slicer->frames, slicer->frame_capacity++, sizeof node);
        slicer->frames[count++] = node;
    }
    const struct strip *strip = &slicer->strips[lane->stream];
    size_t kept = below_frames(strip);
    for (; count && kept < strip->count; kept++, count--) {
        const struct sonde_node *old = &run->nodes[strip->open[kept].node];
        const struct sonde_node *new = &run->nodes[slicer->frames[count - 1]];
        if (old->function != new->function || old->parent != new->parent)
            break;
    }
    close_down_to(slicer, lane, kept);
    while (count)
        open_slice(slicer, lane,
                   (struct sonde_slice){SONDE_SLICE_FRAME, slicer->frames[--count], 0}, time);
}

/* Whether anything from `start` to `end` is to be shown. If so, the lane's calls are opened that
 * are not yet: the newest one, or those that began before the window. */
static bool show(struct slicer *slicer, const struct sonde_lane *lane, int64_t start, int64_t end)
{
    const struct sonde_timeline *timeline = slicer->timeline;
    if (end < timeline->from || start > timeline->to ||
        !sonde_timeline_has_rank(timeline, lane->rank))
        return false;
    const struct strip *strip = &slicer->strips[lane->stream];
    while (strip->calls < lane->depth) {
        const struct sonde_interval *call = &lane->stack[strip->calls];
        show_frames(slicer, lane, timeline->run->nodes[call->node].parent, call->enter);
        open_slice(slicer, lane, (struct sonde_slice){SONDE_SLICE_CALL, call->node, 0},
                   call->enter);
    }
    return true;
}

static void enter(void *context, const struct sonde_lane *lane)
{
    struct slicer *slicer = context;
    const struct sonde_interval *call = &lane->stack[lane->depth - 1];
    if (!show(slicer, lane, call->enter, call->enter))
        return;
    int64_t time = slicer->strips[lane->stream].now;
    size_t next = sonde_map_remove(&slicer->first_late, sonde_pair(lane->stream, call->node),
                                   (uint64_t)call->enter);
    for (; next; next = slicer->late[next - 1].next)
        slicer->writer->event(slicer->writer->context, lane, &slicer->late[next - 1].event, time,
                              time);
}

static void begin(void *context, const struct sonde_lane *lane, struct sonde_part *part)
{
    struct slicer *slicer = context;
    int64_t time = part->begin.enter;
    number_part(slicer, lane, part);
    /* In this pass, only the parts to show keep their mark. */
    if (sonde_is_omitted(&slicer->omissions[lane->stream], (uintptr_t)part->mark - 1))
        part->mark = NULL;
    else if (show(slicer, lane, time, time))
        slicer->writer->begin(slicer->writer->context, lane, part, advance(slicer, lane, time));
}

static void leave(void *context, const struct sonde_lane *lane, const struct sonde_return *done)
{
    struct slicer *slicer = context;
    if (!show(slicer, lane, done->call->enter, done->call->leave))
        return;
    size_t count = below_frames(&slicer->strips[lane->stream]);
    close_down_to(slicer, lane, count);
    int64_t time = advance(slicer, lane, done->call->leave);
    for (size_t i = 0; i < done->touch_count; i++) {
        if (done->touches[i].ends && done->touches[i].part->mark)
            slicer->writer->end(slicer->writer->context, lane, done->touches[i].part, time);
    }
    close_down_to(slicer, lane, count - 1);
}

static void note_work(void *context, const struct sonde_lane *lane, const struct sonde_event *event)
{
    struct slicer *slicer = context;
    if (event->id && sonde_timeline_has_rank(slicer->timeline, lane->rank))
        sonde_map_set(&slicer->fruitful, (uintptr_t)lane->process, event->id, 1);
}

/* Many a call takes a ticket and then gives the device nothing to do. */
static bool show_launch(struct slicer *slicer, const struct sonde_lane *lane, uint64_t id)
{
    if (!lane->depth || !sonde_map_remove(&slicer->fruitful, (uintptr_t)lane->process, id))
        return false;
    sonde_map_set(&slicer->timeline->launches, (uintptr_t)lane->process, id,
                  1 + (uint64_t)lane->stack[lane->depth - 1].enter);
    return true;
}

static void other(void *context, const struct sonde_lane *lane, const struct sonde_event *event,
                  int64_t start, int64_t end)
{
    struct slicer *slicer = context;
    if (is_late(lane, event, start) || !show(slicer, lane, start, end) ||
        (event->type == SONDE_EVENT_LAUNCH && !show_launch(slicer, lane, event->id)))
        return;
    if (event->type == SONDE_EVENT_SAMPLE) {
        show_frames(slicer, lane, event->node, start);
        advance(slicer, lane, start);
    } else if (event->type == SONDE_EVENT_POLLS) {
        show_frames(slicer, lane, slicer->timeline->run->nodes[event->node].parent, start);
        open_slice(slicer, lane, (struct sonde_slice){SONDE_SLICE_POLLS, event->node, event->count},
                   start);
        advance(slicer, lane, end);
        close_down_to(slicer, lane, slicer->strips[lane->stream].count - 1);
    } else {
        if (event->type == SONDE_EVENT_PAUSE || event->type == SONDE_EVENT_THREAD_END)
            close_down_to(slicer, lane, below_frames(&slicer->strips[lane->stream]));
        start = advance(slicer, lane, start);
        slicer->writer->event(slicer->writer->context, lane, event, start,
                              advance(slicer, lane, end));
    }
}

static void finish(void *context, const struct sonde_lane *lane, int64_t time)
{
    struct slicer *slicer = context;
    struct strip *strip = &slicer->strips[lane->stream];
    close_down_to(slicer, lane, 0);
    if (strip->started && slicer->writer->finish)
        slicer->writer->finish(slicer->writer->context, lane, advance(slicer, lane, time));
    free(strip->open);
}

static size_t stream_count(const struct slicer *slicer)
{
    return sonde_replay_trace(slicer->timeline->replay)->stream_count;
}

static struct slicer new_slicer(struct sonde_timeline *timeline,
                                const struct sonde_timeline_writer *writer)
{
    struct slicer slicer = {.timeline = timeline, .writer = writer};
    slicer.strips = sonde_calloc(stream_count(&slicer), sizeof *slicer.strips);
    slicer.omissions = sonde_calloc(stream_count(&slicer), sizeof *slicer.omissions);
    return slicer;
}

static void free_slicer(struct slicer *slicer)
{
    for (size_t i = 0; i < stream_count(slicer); i++)
        free(slicer->omissions[i].words);
    free(slicer->omissions);
    free(slicer->strips);
    free(slicer->frames);
    free(slicer->late);
    sonde_map_free(&slicer->first_late);
    sonde_map_free(&slicer->fruitful);
}

/* `consumer` may have more to do in the same pass. */
static void match(struct slicer *slicer, struct sonde_consumer consumer)
{
    consumer.context = slicer;
    consumer.begin = number_part;
    consumer.settle = judge;
    slicer->timeline->counts =
        sonde_replay_run(slicer->timeline->replay, "matching messages", &consumer);
    for (size_t i = 0; i < stream_count(slicer); i++)
        slicer->strips[i].parts = 0;
}

static struct sonde_consumer surveyor(struct slicer *slicer)
{
    return (struct sonde_consumer){.context = slicer, .event = survey, .work = note_work};
}

static struct sonde_consumer scribe(struct slicer *slicer)
{
    return (struct sonde_consumer){.context = slicer,
                                   .enter = enter,
                                   .begin = begin,
                                   .leave = leave,
                                   .event = other,
                                   .finish = finish};
}

void sonde_timeline_write(struct sonde_timeline *timeline,
                          const struct sonde_timeline_writer *writer)
{
    struct slicer slicer = new_slicer(timeline, writer);
    struct sonde_consumer writing = scribe(&slicer);
    match(&slicer, surveyor(&slicer));
    sonde_replay_run(timeline->replay, "writing the timeline", &writing);
    free_slicer(&slicer);
}

bool sonde_timeline_write_share(struct sonde_timeline *timeline,
                                const struct sonde_timeline_writer *writer,
                                struct sonde_error *error)
{
    struct slicer slicer = new_slicer(timeline, writer);
    struct sonde_consumer surveying = surveyor(&slicer);
    struct sonde_consumer writing = scribe(&slicer);
    if (!sonde_team_assists(timeline->team))
        match(&slicer, (struct sonde_consumer){0});
    bool shared = sonde_share_matching(timeline, slicer.omissions, error);
    if (shared) {
        sonde_replay_run_own(timeline->replay, "reading the threads' events", &surveying);
        sonde_replay_run_own(timeline->replay, "writing the timeline", &writing);
    }
    free_slicer(&slicer);
    return shared;
}
