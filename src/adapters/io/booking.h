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

/* A read or a write. It leaves the bytes of the call's path to the caller. */
void sonde_io_book_data(const struct sonde_call *call, union sonde_io_key key,
                        struct sonde_io_handle *handle, uint64_t bytes, int64_t offset);

/* Any other operation. The last three are the `id`, `tag` and `count` of its event. */
void sonde_io_book_call(const struct sonde_call *call, union sonde_io_key key, uint64_t handle,
                        int64_t tag, uint8_t access);

#endif
