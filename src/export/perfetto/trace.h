/* Perfetto's own format: a sequence of TracePacket messages with track events. */
#ifndef SONDE_EXPORT_PERFETTO_TRACE_H
#define SONDE_EXPORT_PERFETTO_TRACE_H

#include "export/perfetto/protobuf.h"
#include "export/timeline.h"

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

struct perfetto {
    struct sonde_timeline timeline;
    FILE *out;
    struct sonde_proto proto;
    size_t packet, body; /* where the open messages start */
    bool *rank_is_declared;
    struct sonde_map names, locations, further_tracks;
};

/* packets.c */

/* Each opens a packet and one message in it, whose fields are then written to `proto`. */
void sonde_perfetto_open_body(struct perfetto *perfetto, unsigned field);
void sonde_perfetto_open_event(struct perfetto *perfetto, uint64_t track, enum event_type type,
                               uint64_t name, int64_t time);
void sonde_perfetto_close_packet(struct perfetto *perfetto);

/* Writes out the closed packets. */
void sonde_perfetto_write_batch(struct perfetto *perfetto);

/* These and the functions of tracks.c may write packets, so none may be open. */
void sonde_perfetto_intern_words(struct perfetto *perfetto);
uint64_t sonde_perfetto_intern_name(struct perfetto *perfetto, struct sonde_slice slice);

/* Returns 0 if the node has no line. */
uint64_t sonde_perfetto_intern_location(struct perfetto *perfetto, uint32_t node);

/* tracks.c */

void sonde_perfetto_declare_thread(struct perfetto *perfetto, const struct sonde_lane *lane);
uint64_t sonde_perfetto_stream_track(const struct perfetto *perfetto, size_t stream);

/* Each declares the track, if need be, and returns it. */
uint64_t sonde_perfetto_counter_track(struct perfetto *perfetto,
                                      const struct sonde_counter_step *reading);
uint64_t sonde_perfetto_device_track(struct perfetto *perfetto,
                                     const struct sonde_device_track *work);

#endif
