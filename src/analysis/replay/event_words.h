/* An event as numbers of a relay. This is quicker to read than a trace, and several times as long.
 *
 * The first number, its head, has the type and a bit for each field that follows: those that are
 * not 0. The ticks are counted from those of the event before. */
#ifndef SONDE_ANALYSIS_REPLAY_EVENT_WORDS_H
#define SONDE_ANALYSIS_REPLAY_EVENT_WORDS_H

#include "analysis/relay.h"
#include "record/events.h"

enum sonde_event_word {
    SONDE_WORD_TICKS = 1 << 5, /* the type has the bits below */
    SONDE_WORD_NODE = 1 << 6,
    SONDE_WORD_ID = 1 << 7,
    SONDE_WORD_COMM = 1 << 8,
    SONDE_WORD_PEER = 1 << 9,
    SONDE_WORD_TAG = 1 << 10,
    SONDE_WORD_SENT = 1 << 11,
    SONDE_WORD_RECEIVED = 1 << 12,
    SONDE_WORD_DURATION = 1 << 13,
    SONDE_WORD_COUNT = 1 << 14,
    SONDE_EVENT_WORDS = 11 * SONDE_NUMBER_WORDS /* at most */
};

_Static_assert((int)SONDE_EVENT_TYPES <= (int)SONDE_WORD_TICKS, "a head has room for every type");

static inline uint32_t *sonde_put_field(uint32_t *at, uint32_t *head, enum sonde_event_word field,
                                        uint64_t value)
{
    *head |= value ? field : 0;
    return value ? sonde_parcel_put(at, value) : at;
}

/* `ticks` are those of the event before. Returns where the next number goes. */
static inline uint32_t *sonde_put_event(uint32_t *first, uint64_t ticks,
                                        const struct sonde_event *event)
{
    uint32_t head = event->type;
    uint32_t *at = sonde_put_field(first + 1, &head, SONDE_WORD_TICKS, event->ticks - ticks);
    at = sonde_put_field(at, &head, SONDE_WORD_NODE, event->node);
    at = sonde_put_field(at, &head, SONDE_WORD_ID, event->id);
    at = sonde_put_field(at, &head, SONDE_WORD_COMM, event->comm);
    at = sonde_put_field(at, &head, SONDE_WORD_PEER, (uint32_t)event->peer);
    at = sonde_put_field(at, &head, SONDE_WORD_TAG, (uint64_t)event->tag);
    at = sonde_put_field(at, &head, SONDE_WORD_SENT, event->sent);
    at = sonde_put_field(at, &head, SONDE_WORD_RECEIVED, event->received);
    at = sonde_put_field(at, &head, SONDE_WORD_DURATION, event->duration);
    at = sonde_put_field(at, &head, SONDE_WORD_COUNT, event->count);
    *first = head;
    return at;
}

static inline uint64_t sonde_take_field(const uint32_t **at, uint32_t head,
                                        enum sonde_event_word field)
{
    return head & field ? sonde_parcel_take(at) : 0;
}

/* Replaces the event before. Returns where the next number is. */
static inline const uint32_t *sonde_take_event(const uint32_t *at, struct sonde_event *event)
{
    uint32_t head = *at++;
    uint64_t ticks = event->ticks + sonde_take_field(&at, head, SONDE_WORD_TICKS);
    *event = (struct sonde_event){.type = (enum sonde_event_type)(head % SONDE_WORD_TICKS),
                                  .ticks = ticks};
    event->node = (uint32_t)sonde_take_field(&at, head, SONDE_WORD_NODE);
    if (head < SONDE_WORD_ID)
        return at;
    event->id = sonde_take_field(&at, head, SONDE_WORD_ID);
    event->comm = (uint32_t)sonde_take_field(&at, head, SONDE_WORD_COMM);
    event->peer = (int32_t)sonde_take_field(&at, head, SONDE_WORD_PEER);
    event->tag = (int64_t)sonde_take_field(&at, head, SONDE_WORD_TAG);
    event->sent = sonde_take_field(&at, head, SONDE_WORD_SENT);
    event->received = sonde_take_field(&at, head, SONDE_WORD_RECEIVED);
    event->duration = sonde_take_field(&at, head, SONDE_WORD_DURATION);
    event->count = sonde_take_field(&at, head, SONDE_WORD_COUNT);
    return at;
}

#endif
