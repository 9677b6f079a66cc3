/* Reads the streams of one process as one, in the order of their ticks. */
#ifndef SONDE_ANALYSIS_REPLAY_MERGE_H
#define SONDE_ANALYSIS_REPLAY_MERGE_H

#include "analysis/replay/heap.h"
#include "analysis/trace.h"

/* The streams of one process, which follow each other. */
struct sonde_stream_range {
    struct sonde_trace_files *trace;
    uint32_t first, count;
};

struct sonde_merge {
    struct sonde_merge_head {
        struct sonde_cursor *cursor; /* NULL once the stream has ended */
        struct sonde_event event;
    } * heads;
    struct sonde_heap order;
    struct sonde_stream_range range;
    uint64_t position; /* events passed so far */
};

void sonde_merge_open(struct sonde_merge *merge, struct sonde_stream_range range);
void sonde_merge_close(struct sonde_merge *merge);

/* Of the stored bytes of all its streams. */
uint64_t sonde_merge_progress(const struct sonde_merge *merge);

/* Among events of one instant, returns come last: they may be caused by the others. */
static inline uint64_t sonde_order_key(uint64_t time, const struct sonde_event *event)
{
    return 2 * time + (event->type == SONDE_EVENT_LEAVE);
}

/* The current event's stream, counted within the range. */
static inline uint32_t sonde_merge_thread(const struct sonde_merge *merge)
{
    return merge->order.entries[0].item;
}

/* The current event, or NULL at the end. */
static inline struct sonde_event *sonde_merge_event(const struct sonde_merge *merge)
{
    return merge->order.count ? &merge->heads[sonde_merge_thread(merge)].event : NULL;
}

static inline void sonde_merge_advance(struct sonde_merge *merge)
{
    struct sonde_merge_head *head = &merge->heads[sonde_merge_thread(merge)];
    merge->position++;
    if (!sonde_cursor_next(head->cursor, &head->event)) {
        sonde_cursor_close(head->cursor);
        head->cursor = NULL;
        sonde_heap_pop(&merge->order);
    } else if (merge->order.count > 1) {
        sonde_heap_rekey(&merge->order, sonde_order_key(head->event.ticks, &head->event));
    }
}

#endif
