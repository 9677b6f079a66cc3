/* A trace in bounded room. When the slices are too many the shortest go, and when the messages are,
 * every other one. What the slices of calls add up to is kept in any case, as each lane's load. */
#include "export/timeline.h"

#include "analysis/waits/route.h"
#include "analysis/waits/waits.h"
#include "base/alloc.h"
#include "html/parts.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LANES = 128,
    MOST_SLICES = 80000,
    MOST_MESSAGES = 20000,
    MOST_LEGS = 20000,
    LOAD_BINS = 512
};

struct lane {
    uint32_t rank, thread;
    char *label; /* of a device's track; else NULL */
    int64_t start, end;
    int64_t *opened; /* when each open slice was */
    size_t depth, capacity;
    size_t calls; /* open ones of communication */
    int64_t load[LOAD_BINS];
};

struct slice {
    uint32_t lane, depth, node;
    int64_t start, end;
    uint64_t polls;
};

struct message {
    uint32_t from, to; /* streams */
    int64_t sent, received;
    uint64_t bytes;
};

struct drawing {
    struct sonde_run *run;
    int64_t bin; /* nanoseconds */
    struct lane *lanes;
    size_t lane_count, omitted_lanes;
    uint32_t *lane_of; /* by stream, from 1; 0 if it has none */
    struct slice *slices;
    size_t slice_count;
    int64_t shortest;
    struct message *messages;
    size_t message_count;
    uint64_t messages_seen, message_step;
};

static struct lane *add_lane(struct drawing *drawing, uint32_t rank, int64_t start)
{
    if (drawing->lane_count == MOST_LANES) {
        drawing->omitted_lanes++;
        return NULL;
    }
    struct lane *lane = &drawing->lanes[drawing->lane_count++];
    lane->rank = rank;
    lane->start = lane->end = start;
    return lane;
}

static void start_lane(void *context, const struct sonde_lane *stream, int64_t time)
{
    struct drawing *drawing = context;
    if (sonde_thread_is_of_mpi(stream->process->rank, stream->thread))
        return;
    struct lane *lane = add_lane(drawing, stream->rank, time);
    if (lane) {
        lane->thread = stream->thread;
        drawing->lane_of[stream->stream] = (uint32_t)drawing->lane_count;
    }
}

static struct lane *lane_of(const struct drawing *drawing, const struct sonde_lane *stream)
{
    uint32_t number = drawing->lane_of[stream->stream];
    return number ? &drawing->lanes[number - 1] : NULL;
}

static void finish_lane(void *context, const struct sonde_lane *stream, int64_t time)
{
    struct lane *lane = lane_of(context, stream);
    if (lane)
        lane->end = time;
}

static void keep_slice(struct drawing *drawing, struct slice slice)
{
    while (drawing->slice_count == MOST_SLICES) {
        drawing->shortest += drawing->shortest / 2 + 16;
        drawing->slice_count = 0;
        for (const struct slice *old = drawing->slices; old < drawing->slices + MOST_SLICES;
             old++) {
            if (old->end - old->start >= drawing->shortest)
                drawing->slices[drawing->slice_count++] = *old;
        }
    }
    if (slice.end - slice.start >= drawing->shortest)
        drawing->slices[drawing->slice_count++] = slice;
}

static bool communicates(const struct drawing *drawing, struct sonde_slice slice)
{
    const struct sonde_function *function = sonde_node_function(drawing->run, slice.node);
    return slice.kind != SONDE_SLICE_FRAME && sonde_kind_communicates(function->kind) &&
           function->call_class != SONDE_CLASS_LIFECYCLE;
}

static void add_load(const struct drawing *drawing, struct lane *lane, int64_t start, int64_t end)
{
    for (int64_t bin = start / drawing->bin; start < end && bin >= 0 && bin < LOAD_BINS; bin++) {
        int64_t stop = end < (bin + 1) * drawing->bin ? end : (bin + 1) * drawing->bin;
        lane->load[bin] += stop - start;
        start = stop;
    }
}

static void open_slice(void *context, const struct sonde_lane *stream, struct sonde_slice slice,
                       int64_t time)
{
    struct lane *lane = lane_of(context, stream);
    if (!lane)
        return;
    if (lane->depth == lane->capacity)
        lane->opened = sonde_grow(lane->opened, lane->capacity++, sizeof *lane->opened);
    lane->opened[lane->depth++] = time;
    lane->calls += communicates(context, slice);
}

static void close_slice(void *context, const struct sonde_lane *stream, struct sonde_slice slice,
                        int64_t time)
{
    struct drawing *drawing = context;
    struct lane *lane = lane_of(drawing, stream);
    if (!lane)
        return;
    int64_t start = lane->opened[--lane->depth];
    if (communicates(drawing, slice) && !--lane->calls)
        add_load(drawing, lane, start, time);
    if (time > start)
        keep_slice(drawing, (struct slice){(uint32_t)(lane - drawing->lanes), (uint32_t)lane->depth,
                                           slice.node, start, time, slice.polls});
}

static void ignore_part(void *context, const struct sonde_lane *stream,
                        const struct sonde_part *part, int64_t time)
{
    (void)context, (void)stream, (void)part, (void)time;
}

static void ignore_event(void *context, const struct sonde_lane *stream,
                         const struct sonde_event *event, int64_t start, int64_t end)
{
    (void)context, (void)stream, (void)event, (void)start, (void)end;
}

static void end_part(void *context, const struct sonde_lane *stream, const struct sonde_part *part,
                     int64_t time)
{
    struct drawing *drawing = context;
    const struct sonde_part *send = &part->meeting->parts[SONDE_SENDER];
    if (part->meeting->kind != SONDE_MEETING_MESSAGE || part == send ||
        drawing->messages_seen++ % drawing->message_step)
        return;
    if (drawing->message_count == MOST_MESSAGES) {
        drawing->message_step *= 2;
        drawing->message_count /= 2;
        for (size_t i = 0; i < drawing->message_count; i++)
            drawing->messages[i] = drawing->messages[2 * i];
    }
    drawing->messages[drawing->message_count++] =
        (struct message){send->begin.stream, stream->stream, send->begin.enter, time, send->sent};
}

static void add_track(void *context, const struct sonde_device_track *track)
{
    struct drawing *drawing = context;
    struct lane *lane = add_lane(drawing, track->process->rank->number, track->slices[0].start);
    if (!lane)
        return;
    lane->label = sonde_device_track_label(track);
    lane->end = track->slices[track->count - 1].end;
    for (const struct sonde_device_slice *work = track->slices; work < track->slices + track->count;
         work++)
        keep_slice(drawing, (struct slice){(uint32_t)(lane - drawing->lanes), 0, work->node,
                                           work->start, work->end, 0});
}

static void write_integers(struct sonde_data *data, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sonde_data_integer(data, values[i] > 0 ? (uint64_t)values[i] : 0);
}

static void write_lane(struct sonde_data *data, const struct drawing *drawing, size_t index)
{
    const struct lane *lane = &drawing->lanes[index];
    sonde_data_open(data, '{');
    sonde_data_integer(sonde_data_key(data, "rank"), lane->rank);
    sonde_data_integer(sonde_data_key(data, "thread"), lane->thread);
    sonde_data_text(sonde_data_key(data, "label"), lane->label);
    write_integers(sonde_data_key(data, "start"), &lane->start, 1);
    write_integers(sonde_data_key(data, "end"), &lane->end, 1);
    sonde_data_open(sonde_data_key(data, "load"), '[');
    for (size_t bin = 0; bin < LOAD_BINS; bin++)
        sonde_data_integer(data,
                           (uint64_t)((100 * lane->load[bin] + drawing->bin / 2) / drawing->bin));
    sonde_data_close(data, ']');
    sonde_data_open(sonde_data_key(data, "slices"), '[');
    for (size_t i = 0; i < drawing->slice_count; i++) {
        const struct slice *slice = &drawing->slices[i];
        if (slice->lane != index)
            continue;
        sonde_data_path(data, drawing->run, drawing->run->nodes[slice->node].path);
        write_integers(data,
                       (int64_t[]){slice->depth, slice->start, slice->end - slice->start,
                                   (int64_t)slice->polls},
                       4);
    }
    sonde_data_close(data, ']');
    sonde_data_close(data, '}');
}

static void write_drawing(struct sonde_data *data, const struct drawing *drawing)
{
    sonde_data_open(sonde_data_key(data, "lanes"), '[');
    for (size_t i = 0; i < drawing->lane_count; i++)
        write_lane(data, drawing, i);
    sonde_data_close(data, ']');
    sonde_data_open(sonde_data_key(data, "messages"), '[');
    for (size_t i = 0; i < drawing->message_count; i++) {
        const struct message *message = &drawing->messages[i];
        int64_t values[] = {drawing->lane_of[message->from], drawing->lane_of[message->to],
                            message->sent, message->received - message->sent,
                            (int64_t)message->bytes};
        write_integers(data, values, values[0] && values[1] ? SONDE_COUNT_OF(values) : 0);
    }
    sonde_data_close(data, ']');
    write_integers(sonde_data_key(data, "bin"), &drawing->bin, 1);
    write_integers(sonde_data_key(data, "shortest"), &drawing->shortest, 1);
    sonde_data_integer(sonde_data_key(data, "messageStep"), drawing->message_step);
    sonde_data_integer(sonde_data_key(data, "omittedLanes"), drawing->omitted_lanes);
}

static size_t legs_from(const struct sonde_route *route, int64_t shortest)
{
    size_t count = 0;
    for (size_t i = 0; i < route->leg_count; i++)
        count += route->legs[i].end - route->legs[i].start >= shortest;
    return count;
}

static bool write_route(struct sonde_data *data, const struct drawing *drawing,
                        struct sonde_error *error)
{
    struct sonde_route route = {0};
    struct sonde_waits waits = {.route = &route};
    struct sonde_wait_query query = {.run = drawing->run, .ranks = &(struct sonde_rank_list){0}};
    bool found = sonde_waits_replay(&query, &waits, error);
    if (route.is_too_long)
        sonde_run_warn(drawing->run, "the trace has too many waits to draw the critical path");
    int64_t shortest = 0;
    while (legs_from(&route, shortest) > MOST_LEGS)
        shortest += shortest / 2 + 16;
    write_integers(sonde_data_key(data, "shortestLeg"), &shortest, 1);
    sonde_data_open(sonde_data_key(data, "legs"), '[');
    for (size_t i = route.leg_count; i; i--) {
        const struct sonde_leg *leg = &route.legs[i - 1];
        int64_t values[] = {drawing->lane_of[leg->stream], leg->start, leg->end - leg->start};
        write_integers(data, values, values[2] >= shortest ? SONDE_COUNT_OF(values) : 0);
    }
    sonde_data_close(data, ']');
    sonde_waits_free(&waits);
    free(route.legs);
    return found;
}

static int64_t last_moment(const struct sonde_timeline *timeline)
{
    const struct sonde_trace_files *trace = sonde_replay_trace(timeline->replay);
    int64_t last = 0;
    for (size_t i = 0; i < trace->stream_count; i++) {
        const struct sonde_process *process = trace->streams[i].process;
        int64_t end = sonde_replay_time(timeline->replay, process, process->end_ticks);
        last = end > last ? end : last;
    }
    return last;
}

bool sonde_html_timeline(struct sonde_data *data, struct sonde_run *run,
                         const struct sonde_rank_list *ranks, struct sonde_error *error)
{
    struct sonde_export_job job = {.run = run, .options.ranks = *ranks};
    struct sonde_timeline timeline;
    if (!sonde_timeline_open(&timeline, &job, error))
        return false;
    size_t streams = sonde_replay_trace(timeline.replay)->stream_count;
    struct drawing drawing = {.run = run,
                              .bin = last_moment(&timeline) / LOAD_BINS + 1,
                              .lanes = sonde_calloc(MOST_LANES, sizeof *drawing.lanes),
                              .lane_of = sonde_calloc(streams, sizeof *drawing.lane_of),
                              .slices = sonde_calloc(MOST_SLICES, sizeof *drawing.slices),
                              .messages = sonde_calloc(MOST_MESSAGES, sizeof *drawing.messages),
                              .message_step = 1};
    sonde_timeline_write(&timeline, &(struct sonde_timeline_writer){.context = &drawing,
                                                                    .start = start_lane,
                                                                    .finish = finish_lane,
                                                                    .open = open_slice,
                                                                    .close = close_slice,
                                                                    .begin = ignore_part,
                                                                    .end = end_part,
                                                                    .event = ignore_event});
    sonde_timeline_device_tracks(&timeline, add_track, &drawing);
    sonde_timeline_close(&timeline);
    write_drawing(data, &drawing);
    bool found = write_route(data, &drawing, error);
    for (size_t i = 0; i < drawing.lane_count; i++) {
        free(drawing.lanes[i].opened);
        free(drawing.lanes[i].label);
    }
    free(drawing.lanes);
    free(drawing.lane_of);
    free(drawing.slices);
    free(drawing.messages);
    return found;
}
