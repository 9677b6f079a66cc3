#include "analysis/trace_index.h"

#include "analysis/store.h"
#include "analysis/tallies.h"
#include "base/alloc.h"
#include "base/file.h"
#include "record/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

struct opening {
    struct sonde_trace_files *trace;
    struct sonde_map streams; /* 1 + the index, by the record's id and its thread's */
};

static bool is_traced(const struct sonde_run *run)
{
    for (size_t i = 0; i < run->rank_count; i++) {
        if (sonde_process_property(run->ranks[i].process, "setting.trace"))
            return true;
    }
    return false;
}

static void add_streams(struct opening *opening, const struct sonde_process *process)
{
    struct sonde_trace_files *trace = opening->trace;
    for (uint32_t thread = 0; thread < process->thread_count; thread++) {
        size_t number = trace->stream_count++;
        trace->streams = sonde_grow(trace->streams, number, sizeof *trace->streams);
        trace->index->streams =
            sonde_grow(trace->index->streams, number, sizeof *trace->index->streams);
        trace->streams[number] =
            (struct sonde_stream){.process = process, .thread = process->first_thread + thread};
        sonde_map_set(&opening->streams, process->header.id, thread + 1, number + 1);
    }
}

/* SIZE_MAX if there is none. */
static size_t stream_number(const struct opening *opening, uint64_t process, uint32_t thread)
{
    return sonde_map_get(&opening->streams, process, thread) - 1;
}

static void keep_node_maps(void *context, const struct sonde_rank_data *data)
{
    const struct opening *opening = context;
    struct sonde_trace_index *index = opening->trace->index;
    for (const struct sonde_id_map *map = data->maps; map < data->maps + data->map_count; map++) {
        uint32_t *nodes = sonde_calloc(map->node_count, sizeof *nodes);
        memcpy(nodes, map->nodes, map->node_count * sizeof *nodes);
        index->node_maps = sonde_grow(index->node_maps, index->node_map_count, sizeof nodes);
        index->node_maps[index->node_map_count++] = nodes;
        for (uint32_t thread = 1; thread <= map->process->thread_count; thread++) {
            struct sonde_stream *stream =
                &opening->trace->streams[stream_number(opening, map->process->header.id, thread)];
            stream->nodes = nodes;
            stream->node_count = map->node_count;
        }
    }
}

static void keep_buffer(struct sonde_stream *stream, struct sonde_stream_index *index,
                        const struct sonde_rec_trace_buffer *buffer)
{
    index->sequence = buffer->sequence;
    index->base_ticks = buffer->base_ticks;
    index->fill = buffer->fill;
    index->tail = sonde_calloc(buffer->fill.shape + buffer->fill.times, 1);
    memcpy(index->tail, buffer->shape, buffer->fill.shape);
    memcpy(index->tail + buffer->fill.shape, buffer->times, buffer->fill.times);
    if (buffer->poll_end >= buffer->poll_start && !buffer->cut_ticks) {
        index->polls = (struct sonde_event){.type = SONDE_EVENT_POLLS,
                                            .node = (uint32_t)buffer->poll_node,
                                            .ticks = buffer->poll_start,
                                            .duration = buffer->poll_end - buffer->poll_start,
                                            .count = buffer->poll_count};
    }
    index->cut_errno = (int)buffer->cut_errno;
    stream->cut_ticks = buffer->cut_ticks;
    stream->stored_bytes = buffer->fill.shape + buffer->fill.times;
}

static bool keep_buffers(void *context, const struct sonde_record *record,
                         struct sonde_error *error)
{
    (void)error;
    const struct opening *opening = context;
    struct sonde_trace_files *trace = opening->trace;
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(record, entry));) {
        const struct sonde_rec_trace_buffer *buffer = (const void *)entry;
        if (entry->type != SONDE_REC_TRACE_BUFFER)
            continue;
        if (sonde_entry_size(entry) < sizeof *buffer || buffer->fill.shape > SONDE_SHAPE_BYTES ||
            buffer->fill.times > SONDE_TIME_BYTES) {
            sonde_run_warn(trace->index->run, "%s: a trace buffer is damaged", record->file);
            continue;
        }
        size_t number = stream_number(opening, record->header->id, buffer->thread);
        if (number != SIZE_MAX && !trace->index->streams[number].tail)
            keep_buffer(&trace->streams[number], &trace->index->streams[number], buffer);
    }
    return true;
}

static void ignore_damage(void *context, const char *message)
{
    (void)context;
    (void)message; /* opening the run has warned of it */
}

static void add_chunk(const struct opening *opening, const struct sonde_chunk *head,
                      uint64_t offset)
{
    size_t number = stream_number(opening, head->process, head->thread);
    if (number == SIZE_MAX)
        return;
    struct sonde_stream_index *index = &opening->trace->index->streams[number];
    size_t file = opening->trace->index->file_count - 1;
    bool belongs = head->sequence < index->sequence + (index->fill.word == 0);
    if (!belongs || head->sequence != index->chunk_count || (index->offsets && index->file != file))
        return;
    index->file = file;
    index->last_chunk_ticks = head->base_ticks;
    index->offsets = sonde_grow(index->offsets, index->chunk_count, sizeof *index->offsets);
    index->offsets[index->chunk_count++] = offset;
    opening->trace->streams[number].stored_bytes += sonde_chunk_size(head);
}

static void index_file(const struct opening *opening, int fd)
{
    struct sonde_chunk head;
    uint64_t offset = 0;
    for (bool found = sonde_chunk_find(fd, &offset, &head); found;) {
        struct sonde_chunk next;
        uint64_t end = offset + sonde_chunk_size(&head);
        uint64_t next_offset = end;
        found = sonde_chunk_find(fd, &next_offset, &next);
        if (!found || next_offset != end) { /* if this one is torn, the next begins inside it */
            next_offset = offset + 1;
            found = sonde_chunk_find(fd, &next_offset, &next);
        }
        if (!found || next_offset >= end)
            add_chunk(opening, &head, offset);
        offset = next_offset;
        head = next;
    }
}

static bool add_file(void *context, const char *name)
{
    const struct opening *opening = context;
    struct sonde_trace_index *index = opening->trace->index;
    if (!sonde_path_has_suffix(name, SONDE_TRACE_SUFFIX))
        return true;
    char *path = sonde_format("%s/%s", index->run->directory, name);
    index->files = sonde_grow(index->files, index->file_count, sizeof path);
    index->files[index->file_count++] = path;
    int fd = sonde_file_open(path, O_RDONLY, 0);
    if (fd < 0) {
        sonde_run_warn(index->run, "cannot read %s: %s", path, strerror(errno));
        return true;
    }
    index_file(opening, fd);
    sonde_file_close(fd);
    return true;
}

static double seconds_into(const struct sonde_stream *stream)
{
    const struct sonde_rec_header *header = &stream->process->header;
    return (double)(stream->cut_ticks - header->start_ticks) * header->seconds_per_tick;
}

static void warn_of_cut(const struct sonde_trace_files *trace)
{
    const struct sonde_stream *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < trace->stream_count; i++) {
        const struct sonde_stream *stream = &trace->streams[i];
        if (stream->cut_ticks && (!count++ || seconds_into(stream) < seconds_into(first)))
            first = stream;
    }
    if (!first)
        return;
    int cause = trace->index->streams[first - trace->streams].cut_errno;
    sonde_run_warn(trace->index->run,
                   "the trace of %zu thread%s ends early, the first %.3f s into rank %u: %s; the "
                   "profile is whole",
                   count, count == 1 ? "" : "s", seconds_into(first), first->process->rank->number,
                   cause == EFBIG    ? "it reached its size limit (--trace-limit)"
                   : cause == ENOSPC ? "the disk is full"
                                     : strerror(cause));
}

/* Of a stream with a gap, all before its last chunk is known to be there. */
static void cut_at_gaps(const struct sonde_trace_files *trace)
{
    for (size_t i = 0; i < trace->stream_count; i++) {
        if (trace->index->streams[i].chunk_count < trace->index->streams[i].sequence) {
            struct sonde_stream *stream = &trace->streams[i];
            stream->cut_ticks = 1 + (trace->index->streams[i].chunk_count
                                         ? trace->index->streams[i].last_chunk_ticks
                                         : stream->process->header.start_ticks);
            stream->stored_bytes -=
                trace->index->streams[i].fill.shape + trace->index->streams[i].fill.times;
            sonde_run_warn(trace->index->run,
                           "%s/%s" SONDE_TRACE_SUFFIX
                           " is missing or damaged: the trace ends early",
                           trace->index->run->directory, trace->streams[i].process->host);
        }
    }
}

bool sonde_trace_open(struct sonde_run *run, struct sonde_trace_files *trace,
                      struct sonde_error *error)
{
    *trace = (struct sonde_trace_files){.index = sonde_calloc(1, sizeof *trace->index)};
    trace->index->run = run;
    if (!is_traced(run))
        return true;

    struct opening opening = {.trace = trace};
    for (size_t i = 0; i < run->rank_count; i++) {
        for (const struct sonde_process *p = run->ranks[i].process; p; p = p->next)
            add_streams(&opening, p);
    }
    struct sonde_record_visitor visitor = {
        .record = keep_buffers, .damage = ignore_damage, .context = &opening};
    bool opened = sonde_run_visit(run, keep_node_maps, &opening, error) &&
                  sonde_records_read(run->directory, &visitor, error);
    if (opened) {
        sonde_directory_visit(run->directory, add_file, &opening);
        warn_of_cut(trace);
        cut_at_gaps(trace);
    } else {
        sonde_trace_close(trace);
    }
    sonde_map_free(&opening.streams);
    return opened;
}

void sonde_trace_close(struct sonde_trace_files *trace)
{
    struct sonde_trace_index *index = trace->index;
    if (!index)
        return;
    for (size_t i = 0; i < trace->stream_count; i++) {
        free(index->streams[i].offsets);
        free(index->streams[i].tail);
    }
    for (size_t i = 0; i < index->file_count; i++)
        free(index->files[i]);
    for (size_t i = 0; i < index->node_map_count; i++)
        free(index->node_maps[i]);
    free(index->streams);
    free((void *)index->files);
    free((void *)index->node_maps);
    free(index);
    free(trace->streams);
    *trace = (struct sonde_trace_files){0};
}
