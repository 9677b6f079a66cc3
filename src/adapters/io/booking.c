#include "adapters/io/booking.h"

#include <errno.h>

_Static_assert(sizeof(struct sonde_rec_file_data) <= SONDE_MAX_TALLY_SIZE, "a tally is too large");

void *sonde_io_find_tally(struct sonde_thread *thread, unsigned type, union sonde_io_key key,
                          size_t size)
{
    int saved_errno = errno;
    void *tally = sonde_tally(thread, type, 0, key.word, size);
    errno = saved_errno;
    return tally;
}

void sonde_io_trace(struct sonde_thread *thread, union sonde_io_key key, uint64_t handle,
                    int64_t tag, uint64_t amount)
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
void sonde_io_count_size(struct sonde_io_size *common, uint64_t bytes)
{
    struct sonde_io_size *spare = NULL;
    for (struct sonde_io_size *size = common; size < common + SONDE_IO_COMMON_SIZES; size++) {
        if (size->bytes == bytes) {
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

void sonde_io_book_call(const struct sonde_call *call, union sonde_io_key key, uint64_t handle,
                        int64_t tag, uint8_t access)
{
    struct sonde_rec_file_calls *tally =
        sonde_io_tally(call, SONDE_REC_FILE_CALLS, key, sizeof *tally);
    tally->ticks += call->ticks;
    tally->last_end = call->thread->live->last_ticks;
    if (!tally->first_start)
        tally->first_start = tally->last_end - call->ticks;
    tally->count++;
    if (call->thread->trace)
        sonde_io_trace(call->thread, key, handle, tag, access);
}
