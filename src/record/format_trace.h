/* How the events of record/events.h are stored.
 *
 * A thread writes them into a buffer in its live record, so the last ones outlive a kill like the
 * rest. A full buffer becomes a chunk at the end of RUN/HOST.trace, which the host's processes
 * share.
 *
 * Times lie apart from all else, the "shape": that repeats as the program's loops do and so
 * compresses to almost nothing. Both are runs of unsigned LEB128 numbers. In the shape, an event is
 * its type with its node above SONDE_EVENT_TYPE_BITS (a LEAVE has none), then the fields that
 * sonde_event_fields lists, in the order of enum sonde_event_field. `peer` and `tag` are zigzag
 * coded, as is `id`, as a difference from the one before in the chunk. A time is the difference
 * from the end of the event before, and is followed by the duration, if there is one. */
#ifndef SONDE_RECORD_FORMAT_TRACE_H
#define SONDE_RECORD_FORMAT_TRACE_H

#include "record/events.h"
#include "record/format.h"

#define SONDE_TRACE_SUFFIX ".trace"
#define SONDE_CHUNK_MAGIC "SONDECHK"

enum {
    SONDE_EVENT_TYPE_BITS = 5,
    SONDE_SHAPE_BYTES = 96 * 1024,
    SONDE_TIME_BYTES = 32 * 1024,
    SONDE_MAX_EVENT_BYTES = 96 /* in either part */
};

enum sonde_event_field {
    SONDE_FIELD_ID = 1 << 0,
    SONDE_FIELD_COMM = 1 << 1,
    SONDE_FIELD_PEER = 1 << 2,
    SONDE_FIELD_TAG = 1 << 3,
    SONDE_FIELD_SENT = 1 << 4,
    SONDE_FIELD_RECEIVED = 1 << 5,
    SONDE_FIELD_COUNT = 1 << 6,
    SONDE_FIELD_TIME = 1 << 7,
    SONDE_FIELD_DURATION = 1 << 8,
};

static inline unsigned sonde_event_fields(enum sonde_event_type type)
{
    enum {
        PLACE = SONDE_FIELD_COMM | SONDE_FIELD_PEER,
        ENVELOPE = SONDE_FIELD_ID | PLACE | SONDE_FIELD_TAG,
        BYTES = SONDE_FIELD_SENT | SONDE_FIELD_RECEIVED,
        NAMED = SONDE_FIELD_TIME | SONDE_FIELD_ID,
    };
    static const uint16_t fields[SONDE_EVENT_TYPES] = {
        [SONDE_EVENT_ENTER] = SONDE_FIELD_TIME,
        [SONDE_EVENT_LEAVE] = SONDE_FIELD_TIME,
        [SONDE_EVENT_POLLS] = SONDE_FIELD_TIME | SONDE_FIELD_DURATION | SONDE_FIELD_COUNT,
        [SONDE_EVENT_SAMPLE] = SONDE_FIELD_TIME,
        [SONDE_EVENT_FLUSH] = SONDE_FIELD_TIME | SONDE_FIELD_DURATION,
        [SONDE_EVENT_PAUSE] = SONDE_FIELD_TIME,
        [SONDE_EVENT_RESUME] = SONDE_FIELD_TIME,
        [SONDE_EVENT_SEND] = ENVELOPE | SONDE_FIELD_SENT,
        [SONDE_EVENT_POST] = ENVELOPE,
        [SONDE_EVENT_RECEIVE] = ENVELOPE | SONDE_FIELD_RECEIVED,
        [SONDE_EVENT_COLLECTIVE] = SONDE_FIELD_ID | PLACE | BYTES,
        [SONDE_EVENT_RMA] = ENVELOPE | BYTES,
        [SONDE_EVENT_DONE] = SONDE_FIELD_ID,
        [SONDE_EVENT_CANCELLED] = SONDE_FIELD_ID,
        [SONDE_EVENT_ABANDONED] = SONDE_FIELD_ID,
        [SONDE_EVENT_RMA_SYNC] = PLACE | SONDE_FIELD_TAG,
        [SONDE_EVENT_TEAM_BARRIER] = SONDE_FIELD_ID,
        [SONDE_EVENT_THREAD_CREATE] = NAMED,
        [SONDE_EVENT_THREAD_BEGIN] = NAMED,
        [SONDE_EVENT_THREAD_END] = NAMED,
        [SONDE_EVENT_THREAD_JOIN] = NAMED,
        [SONDE_EVENT_TEAM_FORK] = NAMED | SONDE_FIELD_COUNT,
        [SONDE_EVENT_TEAM_BEGIN] = NAMED | SONDE_FIELD_PEER | SONDE_FIELD_COUNT,
        [SONDE_EVENT_TEAM_END] = NAMED,
        [SONDE_EVENT_TEAM_JOIN] = NAMED,
        [SONDE_EVENT_FILE] = ENVELOPE | BYTES | SONDE_FIELD_COUNT,
        [SONDE_EVENT_MEMORY] = SONDE_FIELD_ID | SONDE_FIELD_PEER | BYTES,
        [SONDE_EVENT_LAUNCH] = SONDE_FIELD_ID | SONDE_FIELD_COMM,
        [SONDE_EVENT_DEVICE_WORK] = ENVELOPE | SONDE_FIELD_SENT | SONDE_FIELD_COUNT,
        [SONDE_EVENT_VALUE] = SONDE_FIELD_TIME | SONDE_FIELD_COMM | SONDE_FIELD_TAG,
    };
    return fields[type];
}

/* Both sizes in one word, so that one store publishes an event. */
union sonde_trace_fill {
    uint64_t word;
    struct {
        uint32_t shape, times;
    };
};

/* Flushing appends chunk number `sequence`, then empties the buffer, then raises `sequence`. So a
 * stream is the chunks before `sequence`, and then the buffer or, if that is empty, that chunk. */
struct sonde_rec_trace_buffer {
    struct sonde_rec_entry entry;
    uint32_t thread;
    uint64_t sequence;
    union sonde_trace_fill fill;
    uint64_t base_ticks; /* what the first time is a difference from */
    uint64_t cut_ticks;  /* when the stream had to end early, or 0 */
    uint64_t cut_errno;  /* why: EFBIG for the size limit */

    /* The POLLS event that is still growing, if the count is not 0. It follows all others. */
    uint64_t poll_count;
    uint64_t poll_node;
    uint64_t poll_start, poll_end;

    uint8_t shape[SONDE_SHAPE_BYTES];
    uint8_t times[SONDE_TIME_BYTES];
};

/* Followed by the stored shape, then the stored times. A part is a zstd frame if it is stored in
 * fewer bytes than it has. A kill can tear a chunk, so a reader finds the next by its magic. */
struct sonde_chunk {
    char magic[8];
    uint64_t process; /* the id of its record */
    uint64_t sequence;
    uint64_t base_ticks;
    union sonde_trace_fill size, stored;
    uint32_t thread;
    uint32_t reserved;
    uint64_t body_checksum;
    uint64_t checksum; /* of the fields above */
};

#endif
