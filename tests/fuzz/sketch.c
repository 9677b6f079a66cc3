/* Turns a sketch into the files of a run. */
#include "sketch.h"

#include "base/alloc.h"
#include "record/checkpoint.h"
#include "record/chunks.h"
#include "record/event_codec.h"
#include "targets.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_RECORD = 4 << 20,
    SHAPE_OF_CHUNK = 200 /* bytes */
};

struct writing {
    uint32_t flags;
    const char *folder;
    struct sonde_atomic host; /* never committed, which would wait for the disk */
    FILE *trace;
    struct sonde_rec_header *record; /* NULL before the first header */
    struct sonde_rec_trace_buffer *buffer;
    struct sonde_event_coder coder;
};

struct sonde_piece *sonde_sketch_next(void *sketch, size_t size, const struct sonde_piece *piece)
{
    size_t at = piece ? (size_t)((char *)piece - (char *)sketch) + sonde_entry_size(&piece->entry)
                      : sizeof(struct sonde_sketch);
    if (at + sizeof *piece > size)
        return NULL;
    struct sonde_piece *next = (void *)((char *)sketch + at);
    return next->entry.words && sonde_entry_size(&next->entry) <= size - at ? next : NULL;
}

static FILE *create(const struct writing *writing, const char *name)
{
    char *path = sonde_format("%s/%s", writing->folder, name);
    FILE *file = sonde_fuzz_create(path);
    free(path);
    return file;
}

static void end_record(struct writing *writing)
{
    /* The checksums of whole trace buffers would take most of a trial. */
    bool compress = writing->buffer != NULL;
    if (writing->record && writing->flags & SONDE_SKETCH_CHECKPOINT)
        sonde_hostfile_write_running(&writing->host, writing->record, compress);
    else if (writing->record)
        sonde_hostfile_write_record(&writing->host, writing->record, compress);
    writing->buffer = NULL;
}

static void begin_record(struct writing *writing, const struct sonde_rec_header *header)
{
    static uint64_t room[LARGEST_RECORD / 8];
    end_record(writing);
    writing->record = memcpy(room, header, sizeof *header);
    writing->record->size = writing->record->header_size = sizeof *header;
}

static void empty_buffer(struct writing *writing, uint64_t ticks)
{
    struct sonde_rec_trace_buffer *buffer = writing->buffer;
    buffer->base_ticks = ticks;
    writing->coder = (struct sonde_event_coder){buffer->shape, buffer->times, ticks, 0};
}

static void add_entry(struct writing *writing, const struct sonde_rec_entry *entry)
{
    size_t given = sonde_entry_size(entry);
    bool is_buffer = entry->type == SONDE_REC_TRACE_BUFFER && given == SONDE_BUFFER_PIECE_SIZE;
    size_t size = is_buffer ? sizeof *writing->buffer : given;
    if (!writing->record || size > LARGEST_RECORD - writing->record->size)
        return;
    void *place = (char *)writing->record + writing->record->size;
    writing->record->size += size;
    memcpy(memset(place, 0, size), entry, given);
    if (is_buffer) {
        writing->buffer = place;
        writing->buffer->entry.words = (uint16_t)(size / 8);
        empty_buffer(writing, writing->buffer->base_ticks);
    }
}

static void flush(struct writing *writing)
{
    static struct sonde_stored_chunk chunk;
    sonde_chunk_pack(&chunk, writing->record->id, writing->buffer, NULL);
    fwrite(&chunk, sonde_chunk_size(&chunk.head), 1, writing->trace);
    writing->buffer->sequence++;
    writing->buffer->fill.word = 0;
    empty_buffer(writing, writing->coder.ticks);
}

static void add_event(struct writing *writing, struct sonde_event event)
{
    struct sonde_rec_trace_buffer *buffer = writing->buffer;
    if (!buffer)
        return;
    event.type = (unsigned)event.type % SONDE_EVENT_TYPES;
    sonde_event_encode(&writing->coder, &event);
    buffer->fill.shape = (uint32_t)(writing->coder.shape - buffer->shape);
    buffer->fill.times = (uint32_t)(writing->coder.times - buffer->times);
    size_t most = writing->flags & SONDE_SKETCH_CHUNKS ? SHAPE_OF_CHUNK
                                                       : SONDE_TIME_BYTES - SONDE_MAX_EVENT_BYTES;
    if (buffer->fill.shape > most || buffer->fill.times > most)
        flush(writing);
}

static void add_piece(struct writing *writing, struct sonde_piece *piece, FILE *symbols)
{
    size_t size = sonde_entry_size(&piece->entry) - sizeof *piece;
    void *content = piece + 1;
    if (piece->entry.type == SONDE_PIECE_HEADER && size >= sizeof(struct sonde_rec_header)) {
        begin_record(writing, content);
    } else if (piece->entry.type == SONDE_PIECE_EVENT && size >= sizeof(struct sonde_event)) {
        add_event(writing, *(struct sonde_event *)content);
    } else if (piece->entry.type == SONDE_PIECE_SYMBOLS && size >= piece->size) {
        sonde_fuzz_seal_symbols(content, piece->size);
        fwrite(content, 1, piece->size, symbols);
    } else {
        add_entry(writing, &piece->entry);
    }
}

void sonde_sketch_write(void *sketch, size_t size, const char *folder)
{
    struct writing writing = {.flags = ((struct sonde_sketch *)sketch)->flags, .folder = folder};
    FILE *host = create(&writing, "host" SONDE_HOSTFILE_SUFFIX);
    FILE *symbols = create(&writing, "symbols");
    writing.trace = create(&writing, "host" SONDE_TRACE_SUFFIX);
    writing.host.fd = fileno(host);
    sonde_hostfile_write_start(&writing.host);
    if (writing.flags & SONDE_SKETCH_CHECKPOINT)
        sonde_hostfile_write_checkpoint(&writing.host,
                                        &(struct sonde_checkpoint){sonde_realtime_ns(), 1});
    for (struct sonde_piece *piece = NULL; (piece = sonde_sketch_next(sketch, size, piece));)
        add_piece(&writing, piece, symbols);
    end_record(&writing);
    sonde_hostfile_write_end(&writing.host);
    sonde_fuzz_require(!writing.host.failure);
    sonde_fuzz_require(fclose(host) == 0 && fclose(symbols) == 0 && fclose(writing.trace) == 0);
}
