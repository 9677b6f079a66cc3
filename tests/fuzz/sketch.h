/* A sketch is a whole run as one input, without the checksums, compression and coding that would
 * stop a mutation before it reached an entry. It is a struct sonde_sketch followed by pieces, which
 * have the form of a record's entries: those entries themselves, and the types below. */
#ifndef SONDE_FUZZ_SKETCH_H
#define SONDE_FUZZ_SKETCH_H

#include "record/format_trace.h"
#include "record/reader.h"

/* How the run is stored and shown. Any values will do. */
struct sonde_sketch {
    uint8_t way; /* which view or export */
    uint8_t renderer, by, function;
    uint32_t flags; /* enum sonde_sketch_flag */
};

enum sonde_sketch_flag {
    SONDE_SKETCH_CHECKPOINT = 1 << 0, /* the processes still run */
    SONDE_SKETCH_CHUNKS = 1 << 1,     /* events are flushed to the trace file now and then */
    SONDE_SKETCH_LARGE = 1 << 2,      /* records are read again for each visit */
    SONDE_SKETCH_SERIES = 1 << 3,
    SONDE_SKETCH_TOP = 1 << 4,
    SONDE_SKETCH_ONE_RANK = 1 << 5,
    SONDE_SKETCH_WINDOW = 1 << 6,
};

/* The content of these begins at their second word. */
enum sonde_piece_type {
    SONDE_PIECE_HEADER = 0xff00, /* a struct sonde_rec_header, which begins a record */
    SONDE_PIECE_EVENT,           /* a struct sonde_event, for the last trace buffer */
    SONDE_PIECE_SYMBOLS,         /* the file `symbols`, whose size is in the first word */
};

struct sonde_piece {
    struct sonde_rec_entry entry;
    uint32_t size;
};

/* A trace buffer's piece ends before its events. */
#define SONDE_BUFFER_PIECE_SIZE offsetof(struct sonde_rec_trace_buffer, shape)

/* The piece after `piece`, or the first one if that is NULL. NULL if no whole piece follows. */
struct sonde_piece *sonde_sketch_next(void *sketch, size_t size, const struct sonde_piece *piece);

/* Replaces the files of the run in `folder`. `sketch` has at least its struct, and is changed. */
void sonde_sketch_write(void *sketch, size_t size, const char *folder);

/* Changes a piece or the choices, and returns the new size. */
size_t sonde_sketch_mutate(uint8_t *sketch, size_t size, size_t capacity, uint64_t noise);

#endif
