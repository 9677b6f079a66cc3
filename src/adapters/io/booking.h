/* Adds a finished call to the tallies of its file, and to the trace. The guard is busy, and the
 * clock has been stopped. errno is kept. */
#ifndef SONDE_ADAPTERS_IO_BOOKING_H
#define SONDE_ADAPTERS_IO_BOOKING_H

#include "adapters/io/handles.h"
#include "runtime/call.h"

SONDE_HOT union sonde_io_key sonde_io_key(const struct sonde_io_file *file, unsigned operation,
                                          unsigned interface, unsigned manner, unsigned flags)
{
    uint32_t sort = operation | interface << 8 | manner << 16 | (flags | sonde_io.flags) << 24;
    return (union sonde_io_key){(uint64_t)sort << 32 | file->id};
}

/* The rare steps of what follows. */
void *sonde_io_find_tally(struct sonde_thread *thread, unsigned type, union sonde_io_key key,
                          size_t size) __attribute__((cold));
void sonde_io_count_size(struct sonde_io_size *common, uint64_t bytes);
void sonde_io_trace(struct sonde_thread *thread, union sonde_io_key key, uint64_t handle,
                    int64_t tag, uint64_t amount);

/* The path keeps the last one at hand. */
SONDE_HOT void *sonde_io_tally(const struct sonde_call *call, unsigned type, union sonde_io_key key,
                               size_t size)
{
    struct sonde_path *path = call->path;
    if (SONDE_UNLIKELY(path->peer->key != key.word || path->peer->entry.type != type))
        path->peer = sonde_io_find_tally(call->thread, type, key, size);
    return path->peer;
}

SONDE_HOT void sonde_io_count_pattern(struct sonde_rec_file_data *tally,
                                      struct sonde_io_handle *handle, unsigned direction,
                                      uint64_t bytes, uint64_t offset)
{
    uint64_t previous = handle->ends[direction];
    if (SONDE_UNLIKELY(offset != previous))
        ++*(offset < previous ? &tally->backward : &tally->forward);
    uint64_t end = handle->ends[direction] = offset + bytes;
    if (end > tally->extent)
        tally->extent = end;
    uint32_t block_size = handle->block_size;
    tally->unaligned += block_size && offset % block_size;
}

/* A read or a write. It leaves the bytes of the call's path to the caller. */
SONDE_HOT void sonde_io_book_data(const struct sonde_call *call, union sonde_io_key key,
                                  struct sonde_io_handle *handle, uint64_t bytes, int64_t offset)
{
    struct sonde_rec_file_data *tally =
        sonde_io_tally(call, SONDE_REC_FILE_DATA, key, sizeof *tally);
    unsigned direction = key.operation;
    tally->bytes += bytes;
    tally->ticks += call->ticks;
    tally->last_end = call->thread->live->last_ticks;
    if (SONDE_UNLIKELY(!tally->first_start))
        tally->first_start = tally->last_end - call->ticks;
    if (SONDE_UNLIKELY(call->ticks > tally->max_ticks)) {
        tally->max_ticks = call->ticks;
        tally->max_ticks_bytes = bytes;
    }
    if (SONDE_UNLIKELY(handle->last_direction != direction)) {
        tally->switches += handle->last_direction != SONDE_IO_DIRECTIONS;
        handle->last_direction = (uint8_t)direction;
    }
    if (SONDE_LIKELY(bytes)) {
        if (SONDE_LIKELY(tally->common[0].bytes == bytes))
            tally->common[0].count++;
        else
            sonde_io_count_size(tally->common, bytes);
        if (SONDE_LIKELY(offset >= 0))
            sonde_io_count_pattern(tally, handle, direction, bytes, (uint64_t)offset);
    }
    unsigned bin = 0;
    while (SONDE_UNLIKELY(bytes > sonde_io_bin_limit(bin)))
        bin++;
    tally->bins[bin]++;
    if (SONDE_UNLIKELY(call->thread->trace))
        sonde_io_trace(call->thread, key, handle->id, offset, bytes);
}

/* Any other operation. The last three are the `id`, `tag` and `count` of its event. */
void sonde_io_book_call(const struct sonde_call *call, union sonde_io_key key, uint64_t handle,
                        int64_t tag, uint8_t access);

#endif
