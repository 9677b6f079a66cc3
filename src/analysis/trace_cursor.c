#include "analysis/trace_index.h"

#include "base/alloc.h"
#include "base/file.h"
#include "record/event_codec.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPEN_CALLS = 256
};

struct sonde_cursor {
    struct sonde_event_coder coder;
    const uint8_t *shape_end, *times_end;
    const struct sonde_stream *stream;
    const struct sonde_stream_index *places;
    struct sonde_trace_index *index;
    uint64_t reset_ticks;
    uint64_t last_ticks;
    size_t next_piece; /* the chunks, then the buffer, then the last polls */
    uint64_t progress;
    bool ended;
    size_t depth;
    uint32_t open_calls[MAX_OPEN_CALLS]; /* 0 for one that began before the reset */
    struct sonde_chunk_parts *parts;
};

struct sonde_cursor *sonde_cursor_open(struct sonde_trace_files *trace, size_t stream)
{
    struct sonde_cursor *cursor = sonde_calloc(1, sizeof *cursor);
    cursor->stream = &trace->streams[stream];
    cursor->places = &trace->index->streams[stream];
    cursor->index = trace->index;
    cursor->reset_ticks = cursor->stream->process->header.reset_ticks;
    cursor->parts = sonde_calloc(1, sizeof *cursor->parts);
    return cursor;
}

void sonde_cursor_close(struct sonde_cursor *cursor)
{
    if (cursor)
        free(cursor->parts);
    free(cursor);
}

uint64_t sonde_cursor_progress(const struct sonde_cursor *cursor)
{
    return cursor->progress;
}

bool sonde_trace_met_damage(const struct sonde_trace_files *trace)
{
    return trace->index->met_damage;
}

/* A running process's trace may be ahead of the definitions that were read. */
static bool give_up(struct sonde_cursor *cursor)
{
    const struct sonde_process *process = cursor->stream->process;
    if (!process->alive) {
        sonde_run_warn(cursor->index->run,
                       "%s/%s" SONDE_TRACE_SUFFIX " is damaged: the trace of rank %u ends early",
                       cursor->index->run->directory, process->host, process->rank->number);
    }
    cursor->index->met_damage = true;
    cursor->ended = true;
    cursor->shape_end = cursor->coder.shape;
    return false;
}

static void begin_piece(struct sonde_cursor *cursor, union sonde_trace_fill size, uint64_t ticks)
{
    cursor->coder =
        (struct sonde_event_coder){cursor->parts->shape, cursor->parts->times, ticks, 0};
    cursor->shape_end = cursor->parts->shape + size.shape;
    cursor->times_end = cursor->parts->times + size.times;
}

static bool load_chunk(struct sonde_cursor *cursor, size_t number)
{
    struct sonde_stored_chunk *chunk = &cursor->index->chunk;
    int fd = sonde_file_open(cursor->index->files[cursor->places->file], O_RDONLY, 0);
    if (fd < 0)
        return give_up(cursor);
    bool loaded = sonde_chunk_load(fd, cursor->places->offsets[number], chunk, cursor->parts);
    sonde_file_close(fd);
    if (!loaded)
        return give_up(cursor);
    cursor->progress += sonde_chunk_size(&chunk->head);
    begin_piece(cursor, chunk->head.size, chunk->head.base_ticks);
    return true;
}

static void load_buffer(struct sonde_cursor *cursor)
{
    const struct sonde_stream_index *places = cursor->places;
    memcpy(cursor->parts->shape, places->tail, places->fill.shape);
    memcpy(cursor->parts->times, places->tail + places->fill.shape, places->fill.times);
    cursor->progress = cursor->stream->stored_bytes;
    begin_piece(cursor, places->fill, places->base_ticks);
}

static void load_last_polls(struct sonde_cursor *cursor)
{
    struct sonde_event_coder coder = {cursor->parts->shape, cursor->parts->times,
                                      cursor->last_ticks, 0};
    sonde_event_encode(&coder, &cursor->places->polls);
    begin_piece(cursor, (union sonde_trace_fill){0}, cursor->last_ticks);
    cursor->shape_end = coder.shape;
    cursor->times_end = coder.times;
}

static bool load_piece(struct sonde_cursor *cursor)
{
    const struct sonde_stream_index *places = cursor->places;
    if (cursor->ended)
        return false;
    size_t piece = cursor->next_piece++;
    if (piece < places->chunk_count)
        return load_chunk(cursor, piece);
    bool whole = places->tail && places->chunk_count >= places->sequence;
    if (whole && piece == places->chunk_count)
        load_buffer(cursor);
    else if (whole && piece == places->chunk_count + 1 && places->polls.count)
        load_last_polls(cursor);
    else
        cursor->ended = true;
    return !cursor->ended;
}

SONDE_HOT bool read_event(struct sonde_cursor *cursor, struct sonde_event *event)
{
    while (SONDE_UNLIKELY(cursor->coder.shape == cursor->shape_end)) {
        if (!load_piece(cursor))
            return false;
    }
    const struct sonde_stream *stream = cursor->stream;
    if (SONDE_UNLIKELY(
            !sonde_event_decode(&cursor->coder, event) || cursor->coder.shape > cursor->shape_end ||
            cursor->coder.times > cursor->times_end || event->ticks < cursor->last_ticks ||
            cursor->coder.ticks < event->ticks || event->node >= stream->node_count ||
            (event->comm > stream->process->comm_count && event->type <= SONDE_EVENT_TEAM_JOIN)))
        return give_up(cursor);
    cursor->last_ticks = cursor->coder.ticks;
    event->node = stream->nodes[event->node];
    return true;
}

bool sonde_cursor_next(struct sonde_cursor *cursor, struct sonde_event *event)
{
    while (read_event(cursor, event)) {
        bool discarded = event->ticks < cursor->reset_ticks;
        switch (event->type) {
        case SONDE_EVENT_ENTER:
            if (cursor->depth == MAX_OPEN_CALLS || !event->node)
                return give_up(cursor);
            cursor->open_calls[cursor->depth++] = discarded ? 0 : event->node;
            break;
        case SONDE_EVENT_LEAVE:
            if (!cursor->depth)
                return give_up(cursor);
            event->node = cursor->open_calls[--cursor->depth];
            discarded = !event->node;
            break;
        case SONDE_EVENT_MEMORY: /* no matching needs it */
            break;
        default:
            discarded = discarded && (sonde_event_fields(event->type) & SONDE_FIELD_TIME);
        }
        if (SONDE_LIKELY(!discarded))
            return true;
    }
    return false;
}
