/* Perfetto's own format: a sequence of TracePacket messages with track events. A rank is a process
 * with a track for each thread, counter and device stream. Names and source locations are interned.
 */
#include "analysis/store.h"
#include "base/alloc.h"
#include "export/perfetto/protobuf.h"
#include "export/timeline.h"

#include <stdlib.h>

/* Field numbers and constants of perfetto_trace.proto. */
enum {
    TRACE_PACKET = 1,

    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_TRACK = 60,
    STATE_CLEARED = 1,
    NEEDS_STATE = 2,

    INTERNED_CATEGORY = 1,
    INTERNED_NAME = 2,
    INTERNED_ARGUMENT = 3,
    INTERNED_LOCATION = 4,
    ENTRY_ID = 1,
    ENTRY_TEXT = 2,
    LOCATION_FUNCTION = 3,
    LOCATION_LINE = 4,

    TRACK_ID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    PROCESS_ID = 1,
    PROCESS_NAME = 6,
    THREAD_ID = 2,
    THREAD_NAME = 5,
    COUNTER_UNIT = 6,

    EVENT_CATEGORY = 3,
    EVENT_ARGUMENT = 4,
    EVENT_TYPE = 9,
    EVENT_NAME = 10,
    EVENT_TRACK = 11,
    EVENT_LOCATION = 34,
    EVENT_REAL_VALUE = 44,
    EVENT_FLOW = 47,
    EVENT_FLOW_END = 48,
    ARGUMENT_NAME = 1,
    ARGUMENT_INTEGER = 4,
};

enum event_type {
    SLICE_BEGIN = 1,
    SLICE_END,
    INSTANT,
    COUNTER
};

/* Interned in the first packet as names, categories and arguments alike. */
enum word {
    SEND = 1,
    RECEIVE,
    FLUSH,
    PAUSE,
    RESUME,
    ALLOCATED,
    FREED,
    LAUNCH,
    TO,
    FROM,
    TAG,
    BYTES,
    CALLS,
    MEASURED,
    INFERRED,
    POLLS,
    DEVICE,
    WORD_COUNT
};

static const char *const words[WORD_COUNT] = {[SEND] = "send",
                                              [RECEIVE] = "receive",
                                              [FLUSH] = "sonde writes its buffer",
                                              [PAUSE] = "recording paused",
                                              [RESUME] = "recording resumed",
                                              [ALLOCATED] = "allocated",
                                              [FREED] = "freed",
                                              [LAUNCH] = "launch",
                                              [TO] = "to",
                                              [FROM] = "from",
                                              [TAG] = "tag",
                                              [BYTES] = "bytes",
                                              [CALLS] = "calls",
                                              [MEASURED] = "measured",
                                              [INFERRED] = "inferred",
                                              [POLLS] = "polls",
                                              [DEVICE] = "device"};

enum {
    BATCH_BYTES = 1 << 16
};

struct perfetto {
    struct sonde_timeline timeline;
    FILE *out;
    struct sonde_proto proto;
    size_t packet, body; /* where the open messages start */
    bool *rank_is_declared;
    struct sonde_map names, locations, further_tracks;
};

/* Tracks are numbered from 1: ranks, then streams, then all others. The same numbers serve as
 * process and thread ids, since the real ones repeat from host to host. */
static uint64_t rank_track(uint32_t rank)
{
    return 1 + (uint64_t)rank;
}

static uint64_t stream_track(const struct perfetto *perfetto, size_t stream)
{
    return rank_track(perfetto->timeline.run->size) + stream;
}

/* The track with that key, which may be new. */
static uint64_t further_track(struct perfetto *perfetto, const void *owner, uint64_t number,
                              bool *is_new)
{
    size_t known = perfetto->further_tracks.count;
    uint32_t place = sonde_map_number(&perfetto->further_tracks, (uintptr_t)owner, number);
    *is_new = place > known;
    return stream_track(perfetto,
                        sonde_replay_trace(perfetto->timeline.replay)->stream_count + place);
}

/* Above those of messages. */
static uint64_t launch_flow(const struct sonde_process *process, uint64_t launch)
{
    return sonde_hash_add(process->header.id, launch) | UINT64_C(1) << 63;
}

static void open_packet(struct perfetto *perfetto, unsigned flags)
{
    perfetto->packet = sonde_proto_open(&perfetto->proto, TRACE_PACKET);
    sonde_proto_number(&perfetto->proto, PACKET_SEQUENCE, 1);
    sonde_proto_number(&perfetto->proto, PACKET_FLAGS, flags);
}

static void open_body(struct perfetto *perfetto, unsigned field)
{
    open_packet(perfetto, NEEDS_STATE);
    perfetto->body = sonde_proto_open(&perfetto->proto, field);
}

static void write_batch(struct perfetto *perfetto)
{
    fwrite(perfetto->proto.bytes, 1, perfetto->proto.size, perfetto->out);
    perfetto->proto.size = 0;
}

static void close_packet(struct perfetto *perfetto)
{
    sonde_proto_close(&perfetto->proto, perfetto->body);
    sonde_proto_close(&perfetto->proto, perfetto->packet);
    if (perfetto->proto.size >= BATCH_BYTES)
        write_batch(perfetto);
}

static void put_entry(struct sonde_proto *proto, unsigned table, uint64_t id, const char *text)
{
    size_t entry = sonde_proto_open(proto, table);
    sonde_proto_number(proto, ENTRY_ID, id);
    sonde_proto_text(proto, ENTRY_TEXT, text);
    sonde_proto_close(proto, entry);
}

static void intern_words(struct perfetto *perfetto)
{
    open_packet(perfetto, STATE_CLEARED);
    perfetto->body = sonde_proto_open(&perfetto->proto, PACKET_INTERNED);
    for (unsigned word = SEND; word < WORD_COUNT; word++) {
        unsigned table = word < TO         ? INTERNED_NAME
                         : word < MEASURED ? INTERNED_ARGUMENT
                                           : INTERNED_CATEGORY;
        put_entry(&perfetto->proto, table, word, words[word]);
    }
    close_packet(perfetto);
}

static uint64_t intern_name(struct perfetto *perfetto, struct sonde_slice slice)
{
    const struct sonde_run *run = perfetto->timeline.run;
    size_t known = perfetto->names.count;
    uint32_t number = sonde_map_number(&perfetto->names, run->nodes[slice.node].function,
                                       slice.kind == SONDE_SLICE_POLLS);
    if (number > known) {
        char *name = sonde_slice_name(run, slice);
        open_body(perfetto, PACKET_INTERNED);
        put_entry(&perfetto->proto, INTERNED_NAME, WORD_COUNT + number, name);
        close_packet(perfetto);
        free(name);
    }
    return WORD_COUNT + number;
}

/* Returns 0 if the node has no line. */
static uint64_t intern_location(struct perfetto *perfetto, uint32_t node)
{
    const struct sonde_location *location = &perfetto->timeline.run->nodes[node].location;
    if (!location->file)
        return 0;
    size_t known = perfetto->locations.count;
    uint32_t number = sonde_map_number(&perfetto->locations, node, 0);
    if (number > known) {
        struct sonde_proto *proto = &perfetto->proto;
        open_body(perfetto, PACKET_INTERNED);
        size_t entry = sonde_proto_open(proto, INTERNED_LOCATION);
        sonde_proto_number(proto, ENTRY_ID, number);
        sonde_proto_text(proto, ENTRY_TEXT, location->file);
        sonde_proto_text(proto, LOCATION_FUNCTION, location->function);
        sonde_proto_number(proto, LOCATION_LINE, location->line);
        sonde_proto_close(proto, entry);
        close_packet(perfetto);
    }
    return number;
}

/* Returns where the description of the track's `kind` starts. */
static size_t open_track(struct perfetto *perfetto, uint64_t track, unsigned kind)
{
    open_body(perfetto, PACKET_TRACK);
    sonde_proto_number(&perfetto->proto, TRACK_ID, track);
    return sonde_proto_open(&perfetto->proto, kind);
}

static void declare_rank(struct perfetto *perfetto, const struct sonde_rank *rank)
{
    if (perfetto->rank_is_declared[rank->number])
        return;
    perfetto->rank_is_declared[rank->number] = true;
    char *name = sonde_format("rank %u on %s", rank->number, rank->process->host);
    size_t process = open_track(perfetto, rank_track(rank->number), TRACK_PROCESS);
    sonde_proto_number(&perfetto->proto, PROCESS_ID, rank_track(rank->number));
    sonde_proto_text(&perfetto->proto, PROCESS_NAME, name);
    sonde_proto_close(&perfetto->proto, process);
    close_packet(perfetto);
    free(name);
}

static void start(void *context, const struct sonde_lane *lane, int64_t time)
{
    (void)time;
    struct perfetto *perfetto = context;
    declare_rank(perfetto, lane->process->rank);
    uint64_t track = stream_track(perfetto, lane->stream);
    char *name = sonde_format("thread %u", lane->thread);
    size_t thread = open_track(perfetto, track, TRACK_THREAD);
    sonde_proto_number(&perfetto->proto, PROCESS_ID, rank_track(lane->rank));
    sonde_proto_number(&perfetto->proto, THREAD_ID, lane->thread ? track : rank_track(lane->rank));
    sonde_proto_text(&perfetto->proto, THREAD_NAME, name);
    sonde_proto_close(&perfetto->proto, thread);
    close_packet(perfetto);
    free(name);
}

static void open_event(struct perfetto *perfetto, uint64_t track, enum event_type type,
                       uint64_t name, int64_t time)
{
    struct sonde_proto *proto = &perfetto->proto;
    open_packet(perfetto, NEEDS_STATE);
    sonde_proto_number(proto, PACKET_TIMESTAMP, (uint64_t)time);
    perfetto->body = sonde_proto_open(proto, PACKET_EVENT);
    sonde_proto_number(proto, EVENT_TYPE, type);
    sonde_proto_number(proto, EVENT_TRACK, track);
    if (name)
        sonde_proto_number(proto, EVENT_NAME, name);
}

static void put_event(struct perfetto *perfetto, const struct sonde_lane *lane,
                      enum event_type type, uint64_t name, int64_t time)
{
    open_event(perfetto, stream_track(perfetto, lane->stream), type, name, time);
    close_packet(perfetto);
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
    uint64_t name = intern_name(perfetto, slice);
    uint64_t caller = intern_location(perfetto, perfetto->timeline.run->nodes[slice.node].parent);
    open_event(perfetto, stream_track(perfetto, lane->stream), SLICE_BEGIN, name, time);
    sonde_proto_number(&perfetto->proto, EVENT_CATEGORY, categories[slice.kind]);
    if (caller)
        sonde_proto_number(&perfetto->proto, EVENT_LOCATION, caller);
    if (slice.kind == SONDE_SLICE_POLLS)
        put_argument(&perfetto->proto, CALLS, slice.polls);
    close_packet(perfetto);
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
    open_event(perfetto, stream_track(perfetto, lane->stream), INSTANT, sends ? SEND : RECEIVE,
               time);
    sonde_proto_fixed(proto, sends ? EVENT_FLOW : EVENT_FLOW_END, meeting->serial + 1);
    put_argument(proto, sends ? TO : FROM, meeting->parts[!side].rank);
    put_argument(proto, TAG, (uint32_t)meeting->tag);
    put_argument(proto, BYTES, sends ? part->sent : part->received);
    close_packet(perfetto);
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
    open_event(perfetto, stream_track(perfetto, lane->stream), INSTANT,
               event->received ? ALLOCATED : FREED, time);
    put_argument(&perfetto->proto, BYTES, event->received + event->sent);
    close_packet(perfetto);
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
        open_event(perfetto, stream_track(perfetto, lane->stream), INSTANT, LAUNCH, from);
        sonde_proto_fixed(&perfetto->proto, EVENT_FLOW, launch_flow(lane->process, event->id));
        close_packet(perfetto);
    }
}

static void declare_counter(struct perfetto *perfetto, const struct sonde_counter_step *reading,
                            uint64_t track)
{
    const struct sonde_run_counter *counter =
        &perfetto->timeline.counters->counters[reading->counter];
    char *label = sonde_counter_label(counter);
    declare_rank(perfetto, reading->process->rank);
    size_t description = open_track(perfetto, track, TRACK_COUNTER);
    sonde_proto_text(&perfetto->proto, COUNTER_UNIT, counter->unit);
    sonde_proto_close(&perfetto->proto, description);
    sonde_proto_number(&perfetto->proto, TRACK_PARENT, rank_track(reading->process->rank->number));
    sonde_proto_text(&perfetto->proto, TRACK_NAME, label);
    close_packet(perfetto);
    free(label);
}

static void put_reading(void *context, const struct sonde_counter_step *reading)
{
    struct perfetto *perfetto = context;
    bool is_new = false;
    uint64_t track = further_track(perfetto, reading->process, reading->counter, &is_new);
    if (is_new)
        declare_counter(perfetto, reading, track);
    open_event(perfetto, track, COUNTER, 0, reading->time);
    sonde_proto_real(&perfetto->proto, EVENT_REAL_VALUE, reading->value);
    close_packet(perfetto);
}

/* Frees `name`. */
static void declare_child(struct perfetto *perfetto, uint64_t track, uint64_t parent, char *name)
{
    open_body(perfetto, PACKET_TRACK);
    sonde_proto_number(&perfetto->proto, TRACK_ID, track);
    sonde_proto_number(&perfetto->proto, TRACK_PARENT, parent);
    sonde_proto_text(&perfetto->proto, TRACK_NAME, name);
    close_packet(perfetto);
    free(name);
}

/* The flow does not end here, since a graph's launch has several pieces of work. */
static void put_work(struct perfetto *perfetto, uint64_t track, const struct sonde_process *process,
                     const struct sonde_device_slice *slice)
{
    uint64_t name = intern_name(perfetto, (struct sonde_slice){SONDE_SLICE_CALL, slice->node, 0});
    open_event(perfetto, track, SLICE_BEGIN, name, slice->start);
    sonde_proto_number(&perfetto->proto, EVENT_CATEGORY, DEVICE);
    if (slice->launch)
        sonde_proto_fixed(&perfetto->proto, EVENT_FLOW, launch_flow(process, slice->launch));
    if (slice->bytes)
        put_argument(&perfetto->proto, BYTES, slice->bytes);
    close_packet(perfetto);
    open_event(perfetto, track, SLICE_END, 0, slice->end);
    close_packet(perfetto);
}

static void put_device_track(void *context, const struct sonde_device_track *work)
{
    struct perfetto *perfetto = context;
    declare_rank(perfetto, work->process->rank);
    bool is_new = false;
    uint64_t device = further_track(perfetto, work->device, 0, &is_new);
    if (is_new)
        declare_child(perfetto, device, rank_track(work->process->rank->number),
                      sonde_device_label(work->device));
    uint64_t track = further_track(perfetto, work->stream, work->slices->row, &is_new);
    declare_child(perfetto, track, device, sonde_device_track_label(work));
    for (size_t i = 0; i < work->count; i++)
        put_work(perfetto, track, work->process, &work->slices[i]);
}

bool sonde_export_perfetto(const struct sonde_export_job *job, struct sonde_error *error)
{
    struct perfetto perfetto = {.out = job->out};
    if (!sonde_timeline_open(&perfetto.timeline, job, error))
        return false;
    perfetto.rank_is_declared = sonde_calloc(job->run->size, sizeof(bool));
    intern_words(&perfetto);
    sonde_timeline_write(&perfetto.timeline, &(struct sonde_timeline_writer){.context = &perfetto,
                                                                             .start = start,
                                                                             .open = open_slice,
                                                                             .close = close_slice,
                                                                             .begin = begin,
                                                                             .end = end,
                                                                             .event = other});
    sonde_timeline_device_tracks(&perfetto.timeline, put_device_track, &perfetto);
    bool read = sonde_timeline_readings(&perfetto.timeline, put_reading, &perfetto, error);
    write_batch(&perfetto);

    free(perfetto.proto.bytes);
    free(perfetto.rank_is_declared);
    sonde_map_free(&perfetto.names);
    sonde_map_free(&perfetto.locations);
    sonde_map_free(&perfetto.further_tracks);
    sonde_timeline_close(&perfetto.timeline);
    return read;
}
