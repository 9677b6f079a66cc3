/* A host's trace file: the chunks of format_trace.h. */
#ifndef SONDE_RECORD_CHUNKS_H
#define SONDE_RECORD_CHUNKS_H

#include "record/codec.h"
#include "record/format_trace.h"

/* Room for a chunk as it is stored. */
struct sonde_stored_chunk {
    struct sonde_chunk head;
    uint8_t body[SONDE_SHAPE_BYTES + SONDE_TIME_BYTES];
};

/* And for its parts, with slack after each for the decoder. */
struct sonde_chunk_parts {
    uint8_t shape[SONDE_SHAPE_BYTES + SONDE_MAX_EVENT_BYTES];
    uint8_t times[SONDE_TIME_BYTES + SONDE_MAX_EVENT_BYTES];
};

static inline size_t sonde_chunk_size(const struct sonde_chunk *head)
{
    return sizeof *head + head->stored.shape + head->stored.times;
}

/* Sets both checksums. */
void sonde_chunk_seal(struct sonde_chunk *head, const void *body);

/* These two are async-signal-safe. Without a compressor the parts are stored as they are. */
void sonde_chunk_pack(struct sonde_stored_chunk *chunk, uint64_t process,
                      const struct sonde_rec_trace_buffer *buffer,
                      struct sonde_compressor *compressor);

/* Returns 0 or an error number: EFBIG past `limit`, and ENOSPC while the disk still has some room,
 * which belongs to the program and to the profile. */
int sonde_chunk_append(const char *path, const struct sonde_stored_chunk *chunk, uint64_t limit);

/* Waits until the chunks appended so far would outlast the loss of this host. */
void sonde_trace_file_sync(const char *run, const char *host);

/* Finds the first sound header at or after `*offset`, and moves `*offset` to it. */
bool sonde_chunk_find(int fd, uint64_t *offset, struct sonde_chunk *head);

/* Reads the chunk at `offset` into `chunk`, checks it, and unpacks it. */
bool sonde_chunk_load(int fd, uint64_t offset, struct sonde_stored_chunk *chunk,
                      struct sonde_chunk_parts *parts);

#endif
