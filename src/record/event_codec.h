/* Turns events into the bytes of format_trace.h, and back. */
#ifndef SONDE_RECORD_EVENT_CODEC_H
#define SONDE_RECORD_EVENT_CODEC_H

#include "base/compiler.h"
#include "record/format_trace.h"

/* A place in a buffer or chunk, with what the next event is coded against. */
struct sonde_event_coder {
    uint8_t *shape, *times;
    uint64_t ticks;
    uint64_t id;
};

SONDE_HOT uint8_t *sonde_put_number(uint8_t *place, uint64_t number)
{
    for (; SONDE_UNLIKELY(number >= 0x80); number >>= 7)
        *place++ = (uint8_t)(number | 0x80);
    *place = (uint8_t)number;
    return place + 1;
}

enum {
    SONDE_SHORT_NUMBERS = 1 << 14 /* those below take one byte or two */
};

/* The same bytes, quicker for a number that takes two. */
SONDE_HOT uint8_t *sonde_put_wide(uint8_t *place, uint64_t number)
{
    if (SONDE_UNLIKELY(number - 0x80 >= SONDE_SHORT_NUMBERS - 0x80))
        return sonde_put_number(place, number);
    place[0] = (uint8_t)(number | 0x80);
    place[1] = (uint8_t)(number >> 7);
    return place + 2;
}

/* The same bytes for a short number, and perhaps a spare one after them. Times between frequent
 * calls lie on both sides of the limit of one byte, where a branch would often be mispredicted. */
SONDE_HOT uint8_t *sonde_put_short(uint8_t *place, uint64_t number)
{
    uint64_t is_long = (number + 0x3f80) >> 14;
    place[1] = (uint8_t)(number >> 7);
    place[0] = (uint8_t)(number | is_long << 7);
    return place + 1 + is_long;
}

SONDE_HOT void sonde_put_time(struct sonde_event_coder *at, uint64_t ticks)
{
    uint64_t step = ticks - at->ticks;
    if (SONDE_LIKELY(step < SONDE_SHORT_NUMBERS)) {
        at->times = sonde_put_short(at->times, step);
    } else {
        ticks = ticks > at->ticks ? ticks : at->ticks;
        at->times = sonde_put_number(at->times, ticks - at->ticks);
    }
    at->ticks = ticks;
}

SONDE_HOT uint64_t sonde_zigzag(int64_t number)
{
    return (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);
}

/* Needs SONDE_MAX_EVENT_BYTES of room in both parts. A time that goes back is held still. */
SONDE_HOT void sonde_event_encode(struct sonde_event_coder *coder, const struct sonde_event *event)
{
    unsigned fields = sonde_event_fields(event->type);
    uint64_t node = event->type == SONDE_EVENT_LEAVE ? 0 : event->node;
    /* A copy, which stores of bytes cannot alias. */
    struct sonde_event_coder at = {coder->shape, coder->times, coder->ticks, coder->id};
    uint64_t head = node << SONDE_EVENT_TYPE_BITS | event->type;
    at.shape = event->type == SONDE_EVENT_ENTER ? sonde_put_wide(at.shape, head)
                                                : sonde_put_number(at.shape, head);
    if (fields & SONDE_FIELD_ID) {
        if (event->id == at.id) /* blocking calls have none */
            *at.shape++ = 0;
        else
            at.shape = sonde_put_number(at.shape, sonde_zigzag((int64_t)(event->id - at.id)));
        at.id = event->id;
    }
    if (fields & SONDE_FIELD_COMM)
        at.shape = sonde_put_number(at.shape, event->comm);
    if (fields & SONDE_FIELD_PEER)
        at.shape = sonde_put_number(at.shape, sonde_zigzag(event->peer));
    if (fields & SONDE_FIELD_TAG)
        at.shape = sonde_put_number(at.shape, sonde_zigzag(event->tag));
    if (fields & SONDE_FIELD_SENT)
        at.shape = sonde_put_number(at.shape, event->sent);
    if (fields & SONDE_FIELD_RECEIVED)
        at.shape = sonde_put_number(at.shape, event->received);
    if (fields & SONDE_FIELD_COUNT)
        at.shape = sonde_put_number(at.shape, event->count);
    if (fields & SONDE_FIELD_TIME)
        sonde_put_time(&at, event->ticks);
    if (fields & SONDE_FIELD_DURATION) {
        at.times = sonde_put_number(at.times, event->duration);
        at.ticks += event->duration;
    }
    coder->shape = at.shape;
    if (fields & SONDE_FIELD_ID)
        coder->id = at.id;
    if (fields & SONDE_FIELD_TIME) {
        coder->times = at.times;
        coder->ticks = at.ticks;
    }
}

SONDE_HOT uint64_t sonde_take_number(uint8_t **place)
{
    uint64_t byte = *(*place)++;
    uint64_t number = byte & 0x7f;
    for (unsigned shift = 7; SONDE_UNLIKELY(byte >= 0x80) && shift < 64; shift += 7) {
        byte = *(*place)++;
        number |= (byte & 0x7f) << shift;
    }
    return number;
}

SONDE_HOT int64_t sonde_take_signed(uint8_t **place)
{
    uint64_t number = sonde_take_number(place);
    return (int64_t)(number >> 1 ^ (number & 1 ? UINT64_MAX : 0));
}

SONDE_HOT void sonde_take_details(struct sonde_event_coder *at, unsigned fields,
                                  struct sonde_event *event)
{
    if (fields & SONDE_FIELD_ID)
        event->id = at->id += (uint64_t)sonde_take_signed(&at->shape);
    if (fields & SONDE_FIELD_COMM)
        event->comm = (uint32_t)sonde_take_number(&at->shape);
    if (fields & SONDE_FIELD_PEER)
        event->peer = (int32_t)sonde_take_signed(&at->shape);
    if (fields & SONDE_FIELD_TAG)
        event->tag = sonde_take_signed(&at->shape);
    if (fields & SONDE_FIELD_SENT)
        event->sent = sonde_take_number(&at->shape);
    if (fields & SONDE_FIELD_RECEIVED)
        event->received = sonde_take_number(&at->shape);
    if (fields & SONDE_FIELD_COUNT)
        event->count = sonde_take_number(&at->shape);
}

/* Reads at most SONDE_MAX_EVENT_BYTES from each part, whatever they hold; the caller checks that
 * the coder has not passed their ends. False for an unknown type. A LEAVE's node is left 0. */
SONDE_HOT bool sonde_event_decode(struct sonde_event_coder *coder, struct sonde_event *event)
{
    struct sonde_event_coder at = {coder->shape, coder->times, coder->ticks, coder->id};
    uint64_t head = sonde_take_number(&at.shape);
    uint64_t type = head & ((1 << SONDE_EVENT_TYPE_BITS) - 1);
    if (!type || type >= SONDE_EVENT_TYPES || head >> SONDE_EVENT_TYPE_BITS > UINT32_MAX)
        return false;
    *event = (struct sonde_event){.type = type, .node = (uint32_t)(head >> SONDE_EVENT_TYPE_BITS)};
    unsigned fields = sonde_event_fields(event->type);
    if (fields != SONDE_FIELD_TIME)
        sonde_take_details(&at, fields, event);
    if (fields & SONDE_FIELD_TIME)
        at.ticks += sonde_take_number(&at.times);
    event->ticks = at.ticks;
    if (fields & SONDE_FIELD_DURATION)
        at.ticks += event->duration = sonde_take_number(&at.times);
    coder->shape = at.shape;
    coder->times = at.times;
    coder->ticks = at.ticks;
    coder->id = at.id;
    return true;
}

#endif
