/* Frames the packets, and interns the names and source locations that events refer to. */
#include "export/perfetto/trace.h"

#include <stdlib.h>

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

static void open_packet(struct perfetto *perfetto, unsigned flags)
{
    perfetto->packet = sonde_proto_open(&perfetto->proto, TRACE_PACKET);
    sonde_proto_number(&perfetto->proto, PACKET_SEQUENCE, 1);
    sonde_proto_number(&perfetto->proto, PACKET_FLAGS, flags);
}

void sonde_perfetto_open_body(struct perfetto *perfetto, unsigned field)
{
    open_packet(perfetto, NEEDS_STATE);
    perfetto->body = sonde_proto_open(&perfetto->proto, field);
}

void sonde_perfetto_write_batch(struct perfetto *perfetto)
{
    fwrite(perfetto->proto.bytes, 1, perfetto->proto.size, perfetto->out);
    perfetto->proto.size = 0;
}

void sonde_perfetto_close_packet(struct perfetto *perfetto)
{
    sonde_proto_close(&perfetto->proto, perfetto->body);
    sonde_proto_close(&perfetto->proto, perfetto->packet);
    if (perfetto->proto.size >= BATCH_BYTES)
        sonde_perfetto_write_batch(perfetto);
}

static void put_entry(struct sonde_proto *proto, unsigned table, uint64_t id, const char *text)
{
    size_t entry = sonde_proto_open(proto, table);
    sonde_proto_number(proto, ENTRY_ID, id);
    sonde_proto_text(proto, ENTRY_TEXT, text);
    sonde_proto_close(proto, entry);
}

void sonde_perfetto_intern_words(struct perfetto *perfetto)
{
    open_packet(perfetto, STATE_CLEARED);
    perfetto->body = sonde_proto_open(&perfetto->proto, PACKET_INTERNED);
    for (unsigned word = SEND; word < WORD_COUNT; word++) {
        unsigned table = word < TO         ? INTERNED_NAME
                         : word < MEASURED ? INTERNED_ARGUMENT
                                           : INTERNED_CATEGORY;
        put_entry(&perfetto->proto, table, word, words[word]);
    }
    sonde_perfetto_close_packet(perfetto);
}

uint64_t sonde_perfetto_intern_name(struct perfetto *perfetto, struct sonde_slice slice)
{
    const struct sonde_run *run = perfetto->timeline.run;
    size_t known = perfetto->names.count;
    uint32_t number = sonde_map_number(&perfetto->names, run->nodes[slice.node].function,
                                       slice.kind == SONDE_SLICE_POLLS);
    if (number > known) {
        char *name = sonde_slice_name(run, slice);
        sonde_perfetto_open_body(perfetto, PACKET_INTERNED);
        put_entry(&perfetto->proto, INTERNED_NAME, WORD_COUNT + number, name);
        sonde_perfetto_close_packet(perfetto);
        free(name);
    }
    return WORD_COUNT + number;
}

uint64_t sonde_perfetto_intern_location(struct perfetto *perfetto, uint32_t node)
{
    const struct sonde_location *location = &perfetto->timeline.run->nodes[node].location;
    if (!location->file)
        return 0;
    size_t known = perfetto->locations.count;
    uint32_t number = sonde_map_number(&perfetto->locations, node, 0);
    if (number > known) {
        struct sonde_proto *proto = &perfetto->proto;
        sonde_perfetto_open_body(perfetto, PACKET_INTERNED);
        size_t entry = sonde_proto_open(proto, INTERNED_LOCATION);
        sonde_proto_number(proto, ENTRY_ID, number);
        sonde_proto_text(proto, ENTRY_TEXT, location->file);
        sonde_proto_text(proto, LOCATION_FUNCTION, location->function);
        sonde_proto_number(proto, LOCATION_LINE, location->line);
        sonde_proto_close(proto, entry);
        sonde_perfetto_close_packet(perfetto);
    }
    return number;
}

void sonde_perfetto_open_event(struct perfetto *perfetto, uint64_t track, enum event_type type,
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
