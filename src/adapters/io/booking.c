#include "adapters/io/booking.h"

#include <errno.h>

_Static_assert(sizeof(struct sonde_rec_file_data) <= SONDE_MAX_TALLY_SIZE, "a tally is too large");

static __attribute__((noinline)) void *find_tally(struct sonde_thread *thread, unsigned type,
                                                  union sonde_io_key key, size_t size)
{
    int saved_errno = errno;
    void *tally = sonde_tally(thread, type, 0, key.word, size);
    errno = saved_errno;
    return tally;
}

/* The path keeps the last one at hand. */
SONDE_HOT void *tally_of(const struct sonde_call *call, unsigned type, union sonde_io_key key,
                         size_t size)
{
    struct sonde_path *path = call->path;
    if (SONDE_UNLIKELY(path->peer->key != key.word || path->peer->entry.type != type))
        path->peer = find_tally(call->thread, type, key, size);
    return path->peer;
}

static __attribute__((noinline)) void trace(struct sonde_thread *thread, union sonde_io_key key,
                                            uint64_t handle, int64_t tag, uint64_t amount)
{
    struct sonde_event event = {.type = SONDE_EVENT_FILE,
                                .id = handle,
                                .comm = key.file,
                                .peer = (int32_t)(key.word >> 32),
                                .tag = tag};
    if (key.operation == SONDE_IO_READ)
        event.received = amount;
    else if (key.operation == SONDE_IO_WRITE)
        event.sent = amount;
    else
        event.count = amount;
    sonde_trace_event(thread, &event);
}

/* A new size takes the first place that is free, or else the last whose size came only once. */
static void count_size(struct sonde_io_size *common, uint64_t bytes)
{
    struct sonde_io_size *spare = NULL;
    for (struct sonde_io_size *size = common; size < common + SONDE_IO_COMMON_SIZES; size++) {
        if (SONDE_LIKELY(size->bytes == bytes)) {
            size->count++;
            return;
        }
        if (size->count <= 1)
            spare = size;
        if (!size->count)
            break;
    }
    if (spare)
        *spare = (struct sonde_io_size){bytes, 1};
}

SONDE_HOT void count_pattern(struct sonde_rec_file_data *tally, struct sonde_io_handle *handle,
                             unsigned direction, uint64_t bytes, uint64_t offset)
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

void sonde_io_book_data(const struct sonde_call *call, union sonde_io_key key,
                        struct sonde_io_handle *handle, uint64_t bytes, int64_t offset)
{
    struct sonde_rec_file_data *tally = tally_of(call, SONDE_REC_FILE_DATA, key, sizeof *tally);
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
        count_size(tally->common, bytes);
        if (SONDE_LIKELY(offset >= 0))
            count_pattern(tally, handle, direction, bytes, (uint64_t)offset);
    }
    unsigned bin = 0;
    while (SONDE_UNLIKELY(bytes > sonde_io_bin_limit(bin)))
        bin++;
    tally->bins[bin]++;
    if (SONDE_UNLIKELY(call->thread->trace))
        trace(call->thread, key, handle->id, offset, bytes);
}

void sonde_io_book_call(const struct sonde_call *call, union sonde_io_key key, uint64_t handle,
                        int64_t tag, uint8_t access)
{
    struct sonde_rec_file_calls *tally = tally_of(call, SONDE_REC_FILE_CALLS, key, sizeof *tally);
    tally->ticks += call->ticks;
    tally->last_end = call->thread->live->last_ticks;
    if (!tally->first_start)
        tally->first_start = tally->last_end - call->ticks;
    tally->count++;
    if (call->thread->trace)
        trace(call->thread, key, handle, tag, access);
}
