#include "analysis/replay/merge.h"

#include "base/alloc.h"

#include <stdlib.h>

void sonde_merge_open(struct sonde_merge *merge, struct sonde_stream_range range)
{
    *merge = (struct sonde_merge){.range = range};
    merge->heads = sonde_calloc(range.count, sizeof *merge->heads);
    merge->order.entries = sonde_calloc(range.count, sizeof *merge->order.entries);
    for (uint32_t i = 0; i < range.count; i++) {
        struct sonde_merge_head *head = &merge->heads[i];
        struct sonde_cursor *cursor = sonde_cursor_open(range.trace, range.first + i);
        if (sonde_cursor_next(cursor, &head->event)) {
            head->cursor = cursor;
            sonde_heap_push(&merge->order, sonde_order_key(head->event.ticks, &head->event), i);
        } else {
            sonde_cursor_close(cursor);
        }
    }
}

void sonde_merge_close(struct sonde_merge *merge)
{
    for (uint32_t i = 0; i < merge->range.count; i++) {
        if (merge->heads[i].cursor)
            sonde_cursor_close(merge->heads[i].cursor);
    }
    free(merge->heads);
    free(merge->order.entries);
    *merge = (struct sonde_merge){0};
}

uint64_t sonde_merge_progress(const struct sonde_merge *merge)
{
    uint64_t done = 0;
    for (uint32_t i = 0; i < merge->range.count; i++) {
        const struct sonde_cursor *cursor = merge->heads[i].cursor;
        done += cursor ? sonde_cursor_progress(cursor)
                       : merge->range.trace->streams[merge->range.first + i].stored_bytes;
    }
    return done;
}
