/* sketcher RUN EVENTS: prints the sketch of a run, with at most that many events of each thread. */
#include "../sketch.h"
#include "base/file.h"
#include "record/event_codec.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LARGEST_CONTENT = (UINT16_MAX - 1) * 8
};

static void put_piece(enum sonde_piece_type type, const void *content, size_t size)
{
    size_t words = (size + 7) / 8;
    fwrite(&(struct sonde_piece){{type, (uint16_t)(1 + words)}, (uint32_t)size}, 8, 1, stdout);
    fwrite(content, 1, size, stdout);
    fwrite(&(uint64_t){0}, 1, words * 8 - size, stdout);
}

static void put_buffer(const struct sonde_rec_trace_buffer *stored, long events)
{
    static struct sonde_rec_trace_buffer buffer;
    buffer = *stored;
    buffer.entry.words = SONDE_BUFFER_PIECE_SIZE / 8;
    buffer.fill.word = 0;
    fwrite(&buffer, SONDE_BUFFER_PIECE_SIZE, 1, stdout);
    struct sonde_event_coder coder = {buffer.shape, buffer.times, buffer.base_ticks, 0};
    struct sonde_event event;
    while (events-- > 0 && coder.shape < buffer.shape + stored->fill.shape &&
           sonde_event_decode(&coder, &event))
        put_piece(SONDE_PIECE_EVENT, &event, sizeof event);
}

static bool put_record(void *context, const struct sonde_record *record, struct sonde_error *error)
{
    (void)error;
    long events = *(long *)context;
    put_piece(SONDE_PIECE_HEADER, record->header, sizeof *record->header);
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(record, entry));) {
        if (entry->type == SONDE_REC_TRACE_BUFFER && events)
            put_buffer((const void *)entry, events);
        else if (entry->type != SONDE_REC_TRACE_BUFFER && entry->type != SONDE_REC_PADDING)
            fwrite(entry, sonde_entry_size(entry), 1, stdout);
    }
    return true;
}

static void give_up(void *context, const char *message)
{
    (void)context;
    sonde_say("%s", message);
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    static char symbols[LARGEST_CONTENT];
    char path[PATH_MAX];
    struct sonde_error error;
    if (argc != 3 || !sonde_path(path, "%s/symbols", argv[1]))
        give_up(NULL, "usage: sketcher RUN EVENTS");
    long events = strtol(argv[2], NULL, 10);
    ssize_t size = sonde_file_text(path, symbols, sizeof symbols);
    fwrite(&(struct sonde_sketch){0}, sizeof(struct sonde_sketch), 1, stdout);
    put_piece(SONDE_PIECE_SYMBOLS, symbols, size > 0 ? (size_t)size : 0);
    struct sonde_record_visitor visitor = {
        .record = put_record, .damage = give_up, .context = &events};
    if (!sonde_records_read(argv[1], &visitor, &error))
        give_up(NULL, error.text);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
