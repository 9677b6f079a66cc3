#include "record/event_codec.h"

SONDE_HOT uint64_t take_number(uint8_t **place)
{
    uint64_t byte = *(*place)++;
    uint64_t number = byte & 0x7f;
    for (unsigned shift = 7; byte >= 0x80 && shift < 64; shift += 7) {
        byte = *(*place)++;
        number |= (byte & 0x7f) << shift;
    }
    return number;
}

SONDE_HOT int64_t take_signed(uint8_t **place)
{
    uint64_t number = take_number(place);
    return (int64_t)(number >> 1 ^ (number & 1 ? UINT64_MAX : 0));
}

SONDE_HOT void take_details(struct sonde_event_coder *at, unsigned fields,
                            struct sonde_event *event)
{
    if (fields & SONDE_FIELD_ID)
        event->id = at->id += (uint64_t)take_signed(&at->shape);
    if (fields & SONDE_FIELD_COMM)
        event->comm = (uint32_t)take_number(&at->shape);
    if (fields & SONDE_FIELD_PEER)
        event->peer = (int32_t)take_signed(&at->shape);
    if (fields & SONDE_FIELD_TAG)
        event->tag = take_signed(&at->shape);
    if (fields & SONDE_FIELD_SENT)
        event->sent = take_number(&at->shape);
    if (fields & SONDE_FIELD_RECEIVED)
        event->received = take_number(&at->shape);
    if (fields & SONDE_FIELD_COUNT)
        event->count = take_number(&at->shape);
}

bool sonde_event_decode(struct sonde_event_coder *coder, struct sonde_event *event)
{
    struct sonde_event_coder at = *coder;
    uint64_t head = take_number(&at.shape);
    uint64_t type = head & ((1 << SONDE_EVENT_TYPE_BITS) - 1);
    if (!type || type >= SONDE_EVENT_TYPES || head >> SONDE_EVENT_TYPE_BITS > UINT32_MAX)
        return false;
    *event = (struct sonde_event){.type = type, .node = (uint32_t)(head >> SONDE_EVENT_TYPE_BITS)};
    unsigned fields = sonde_event_fields(event->type);
    if (fields != SONDE_FIELD_TIME)
        take_details(&at, fields, event);
    if (fields & SONDE_FIELD_TIME)
        at.ticks += take_number(&at.times);
    event->ticks = at.ticks;
    if (fields & SONDE_FIELD_DURATION)
        at.ticks += event->duration = take_number(&at.times);
    *coder = at;
    return true;
}
