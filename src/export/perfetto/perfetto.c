/* Turns a timeline into Perfetto's track events. */
#include "analysis/store.h"
#include "base/alloc.h"
#include "export/perfetto/trace.h"

#include <stdlib.h>

/* Above those of messages. */
static uint64_t launch_flow(const struct sonde_process *process, uint64_t launch)
{
    return sonde_hash_add(process->header.id, launch) | UINT64_C(1) << 63;
}

static void start(void *context, const struct sonde_lane *lane, int64_t time)
{
    (void)time;
    sonde_perfetto_declare_thread(context, lane);
}

static void put_event(struct perfetto *perfetto, const struct sonde_lane *lane,
                      enum event_type type, uint64_t name, int64_t time)
{
    sonde_perfetto_open_event(perfetto, sonde_perfetto_stream_track(perfetto, lane->stream), type,
                              name, time);
    sonde_perfetto_close_packet(perfetto);
}

static void put_argument(struct sonde_proto *proto, enum word name, uint64_t value)
{
    size_t argument = sonde_proto_open(proto, EVENT_ARGUMENT);
    sonde_proto_number(proto, ARGUMENT_NAME, name);
    sonde_proto_number(proto, ARGUMENT_INTEGER, value);
    sonde_proto_close(proto, argument);
}

static void open_slice(void *context, const struct sonde_lane *lane, struct sonde_slice slice,
                       int64_t time)
{
    static const enum word categories[] = {
        [SONDE_SLICE_CALL] = MEASURED, [SONDE_SLICE_FRAME] = INFERRED, [SONDE_SLICE_POLLS] = POLLS};
    struct perfetto *perfetto = context;
    uint64_t name = sonde_perfetto_intern_name(perfetto, slice);
    uint64_t caller =
        sonde_perfetto_intern_location(perfetto, perfetto->timeline.run->nodes[slice.node].parent);
    sonde_perfetto_open_event(perfetto, sonde_perfetto_stream_track(perfetto, lane->stream),
                              SLICE_BEGIN, name, time);
    sonde_proto_number(&perfetto->proto, EVENT_CATEGORY, categories[slice.kind]);
    if (caller)
        sonde_proto_number(&perfetto->proto, EVENT_LOCATION, caller);
    if (slice.kind == SONDE_SLICE_POLLS)
        put_argument(&perfetto->proto, CALLS, slice.polls);
    sonde_perfetto_close_packet(perfetto);
}

static void close_slice(void *context, const struct sonde_lane *lane, struct sonde_slice slice,
                        int64_t time)
{
    (void)slice;
    put_event(context, lane, SLICE_END, 0, time);
}

/* Arrows join instants. Between the calls' slices they would point the wrong way whenever the
 * receive was entered first. */
static void put_arrow_end(struct perfetto *perfetto, const struct sonde_lane *lane,
                          const struct sonde_part *part, unsigned side, int64_t time)
{
    const struct sonde_meeting *meeting = part->meeting;
    if (meeting->kind != SONDE_MEETING_MESSAGE || part != &meeting->parts[side])
        return;
    struct sonde_proto *proto = &perfetto->proto;
    bool sends = side == SONDE_SENDER;
    sonde_perfetto_open_event(perfetto, sonde_perfetto_stream_track(perfetto, lane->stream),
                              INSTANT, sends ? SEND : RECEIVE, time);
    sonde_proto_fixed(proto, sends ? EVENT_FLOW : EVENT_FLOW_END, meeting->serial + 1);
    put_argument(proto, sends ? TO : FROM, meeting->parts[!side].rank);
    put_argument(proto, TAG, (uint32_t)meeting->tag);
    put_argument(proto, BYTES, sends ? part->sent : part->received);
    sonde_perfetto_close_packet(perfetto);
}

static void begin(void *context, const struct sonde_lane *lane, const struct sonde_part *part,
                  int64_t time)
{
    put_arrow_end(context, lane, part, SONDE_SENDER, time);
}

static void end(void *context, const struct sonde_lane *lane, const struct sonde_part *part,
                int64_t time)
{
    put_arrow_end(context, lane, part, SONDE_RECEIVER, time);
}

static void put_block(struct perfetto *perfetto, const struct sonde_lane *lane,
                      const struct sonde_event *event, int64_t time)
{
    sonde_perfetto_open_event(perfetto, sonde_perfetto_stream_track(perfetto, lane->stream),
                              INSTANT, event->received ? ALLOCATED : FREED, time);
    put_argument(&perfetto->proto, BYTES, event->received + event->sent);
    sonde_perfetto_close_packet(perfetto);
}

static void other(void *context, const struct sonde_lane *lane, const struct sonde_event *event,
                  int64_t from, int64_t to)
{
    if (event->type == SONDE_EVENT_FLUSH) {
        put_event(context, lane, SLICE_BEGIN, FLUSH, from);
        put_event(context, lane, SLICE_END, 0, to);
    } else if (event->type == SONDE_EVENT_MEMORY) {
        put_block(context, lane, event, from);
    } else if (event->type == SONDE_EVENT_PAUSE || event->type == SONDE_EVENT_RESUME) {
        put_event(context, lane, INSTANT, event->type == SONDE_EVENT_PAUSE ? PAUSE : RESUME, from);
    } else if (event->type == SONDE_EVENT_LAUNCH) {
        struct perfetto *perfetto = context;
        sonde_perfetto_open_event(perfetto, sonde_perfetto_stream_track(perfetto, lane->stream),
                                  INSTANT, LAUNCH, from);
        sonde_proto_fixed(&perfetto->proto, EVENT_FLOW, launch_flow(lane->process, event->id));
        sonde_perfetto_close_packet(perfetto);
    }
}

static void put_reading(void *context, const struct sonde_counter_step *reading)
{
    struct perfetto *perfetto = context;
    uint64_t track = sonde_perfetto_counter_track(perfetto, reading);
    sonde_perfetto_open_event(perfetto, track, COUNTER, 0, reading->time);
    sonde_proto_real(&perfetto->proto, EVENT_REAL_VALUE, reading->value);
    sonde_perfetto_close_packet(perfetto);
}

/* The flow does not end here, since a graph's launch has several pieces of work. */
static void put_work(struct perfetto *perfetto, uint64_t track, const struct sonde_process *process,
                     const struct sonde_device_slice *slice)
{
    uint64_t name = sonde_perfetto_intern_name(
        perfetto, (struct sonde_slice){SONDE_SLICE_CALL, slice->node, 0});
    sonde_perfetto_open_event(perfetto, track, SLICE_BEGIN, name, slice->start);
    sonde_proto_number(&perfetto->proto, EVENT_CATEGORY, DEVICE);
    if (slice->launch)
        sonde_proto_fixed(&perfetto->proto, EVENT_FLOW, launch_flow(process, slice->launch));
    if (slice->bytes)
        put_argument(&perfetto->proto, BYTES, slice->bytes);
    sonde_perfetto_close_packet(perfetto);
    sonde_perfetto_open_event(perfetto, track, SLICE_END, 0, slice->end);
    sonde_perfetto_close_packet(perfetto);
}

static void put_device_track(void *context, const struct sonde_device_track *work)
{
    struct perfetto *perfetto = context;
    uint64_t track = sonde_perfetto_device_track(perfetto, work);
    for (size_t i = 0; i < work->count; i++)
        put_work(perfetto, track, work->process, &work->slices[i]);
}

bool sonde_export_perfetto(const struct sonde_export_job *job, struct sonde_error *error)
{
    struct perfetto perfetto = {.out = job->out};
    if (!sonde_timeline_open(&perfetto.timeline, job, error))
        return false;
    perfetto.rank_is_declared = sonde_calloc(job->run->size, sizeof(bool));
    sonde_perfetto_intern_words(&perfetto);
    sonde_timeline_write(&perfetto.timeline, &(struct sonde_timeline_writer){.context = &perfetto,
                                                                             .start = start,
                                                                             .open = open_slice,
                                                                             .close = close_slice,
                                                                             .begin = begin,
                                                                             .end = end,
                                                                             .event = other});
    sonde_timeline_device_tracks(&perfetto.timeline, put_device_track, &perfetto);
    bool read = sonde_timeline_readings(&perfetto.timeline, put_reading, &perfetto, error);
    sonde_perfetto_write_batch(&perfetto);

    free(perfetto.proto.bytes);
    free(perfetto.rank_is_declared);
    sonde_map_free(&perfetto.names);
    sonde_map_free(&perfetto.locations);
    sonde_map_free(&perfetto.further_tracks);
    sonde_timeline_close(&perfetto.timeline);
    return read;
}
