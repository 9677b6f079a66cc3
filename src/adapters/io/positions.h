/* Transfers at a handle's position, and the quickest way to measure them. */
#ifndef SONDE_ADAPTERS_IO_POSITIONS_H
#define SONDE_ADAPTERS_IO_POSITIONS_H

#include "adapters/io/calls.h"

/* Duplicates share their position, and a stream's runs ahead of its descriptor's. So a handle knows
 * its position only while nothing else has moved one in the same file. */
SONDE_HOT int64_t sonde_io_known_position(const struct sonde_io_file *file,
                                          const struct sonde_io_handle *handle, unsigned interface)
{
    return SONDE_LIKELY(file->last_mover == (const char *)handle + interface) ? handle->position
                                                                              : SONDE_IO_NO_OFFSET;
}

SONDE_HOT void sonde_io_set_position(struct sonde_io_file *file, struct sonde_io_handle *handle,
                                     unsigned interface, int64_t position)
{
    handle->position = position;
    file->last_mover = (const char *)handle + interface;
}

/* The bytes of a read that are not being read again after ungetc. */
SONDE_HOT uint64_t sonde_io_new_bytes(struct sonde_io_handle *handle, uint64_t bytes)
{
    uint32_t again = bytes < handle->unread ? (uint32_t)bytes : handle->unread;
    handle->unread -= again;
    return bytes - again;
}

/* The middle of sonde_io_end_next. */
SONDE_HOT void sonde_io_book_next(const struct sonde_call *call, struct sonde_io_file *file,
                                  struct sonde_io_handle *handle, unsigned direction,
                                  unsigned interface, int64_t result, FILE *stream)
{
    uint64_t bytes = result > 0 ? (uint64_t)result : 0;
    if (direction == SONDE_IO_READ && SONDE_UNLIKELY(handle->unread))
        bytes = sonde_io_new_bytes(handle, bytes);
    int64_t offset = sonde_io_known_position(file, handle, interface);
    if (SONDE_LIKELY(offset >= 0)) {
        handle->position = offset + (int64_t)bytes;
    } else {
        int64_t end = sonde_io_ask_position(handle, stream);
        sonde_io_set_position(file, handle, interface, end);
        offset = end >= (int64_t)bytes ? end - (int64_t)bytes : SONDE_IO_NO_OFFSET;
    }
    sonde_io_credit(call->path, direction, bytes);
    sonde_io_book_data(
        call, sonde_io_key(file, direction, interface, SONDE_IO_INDEPENDENT, handle->flags), handle,
        bytes, offset);
}

/* Begins a call on a known file from a recent stack, of a thread without observers, for which the
 * steps compile to far less. After a failure nothing has changed. */
SONDE_HOT bool sonde_io_begin_usual(struct sonde_call *call, const struct sonde_region *region,
                                    const struct sonde_io_file *file, struct sonde_frame from)
{
    struct sonde_thread *thread = sonde_local.thread;
    if (SONDE_UNLIKELY(!file || !file->id || thread->observers || !sonde_clock.uses_counter))
        return false;
    struct sonde_path *path = sonde_path_recall(thread, region, from);
    if (SONDE_LIKELY(path))
        sonde_call_enter_knowing(call, thread, path, from, SONDE_TIME_ALL, SONDE_OBSERVERS_NONE);
    return path;
}

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-redundant-declaration) */
/* A whole wrapper of a frequent transfer, with the usual case inline. `bytes` may use `result`.
 * The exported function only jumps on, so a call that is not measured saves no register. */
#define SONDE_IO_FREQUENT(interface, direction, type, symbol, shown, parameters, arguments, fd,    \
                          stream, bytes)                                                           \
    SONDE_IO_WRAPPER(interface, direction, type, symbol, shown, symbol, parameters);               \
    static __attribute__((noinline)) type pass_##symbol parameters                                 \
    {                                                                                              \
        return SONDE_IO_REAL(symbol) arguments;                                                    \
    }                                                                                              \
    static __attribute__((noinline))                                                               \
    type measure_##symbol(SONDE_IO_LIST parameters, struct sonde_io_handle *handle)                \
    {                                                                                              \
        struct sonde_io_file *file = sonde_io_file_of(handle);                                     \
        struct sonde_call usual;                                                                   \
        if (SONDE_LIKELY(                                                                          \
                sonde_io_begin_usual(&usual, &about_##symbol.region, file, SONDE_CALLER()))) {     \
            type result = SONDE_IO_FOUND(symbol) arguments;                                        \
            sonde_call_stop_knowing(&usual, SONDE_OBSERVERS_NONE);                                 \
            sonde_io_book_next(&usual, file, handle, SONDE_IO_##direction, SONDE_IO_##interface,   \
                               (int64_t)(bytes), stream);                                          \
            sonde_call_end_knowing(&usual, SONDE_OBSERVERS_NONE);                                  \
            return result;                                                                         \
        }                                                                                          \
        struct sonde_io_call call;                                                                 \
        if (!sonde_io_begin(&call, &about_##symbol, handle, SONDE_CALLER()))                       \
            return SONDE_IO_FOUND(symbol) arguments;                                               \
        type result = SONDE_IO_FOUND(symbol) arguments;                                            \
        sonde_io_end_next(&call, (int64_t)(bytes), stream);                                        \
        return result;                                                                             \
    }                                                                                              \
    type sonde_wrap_##symbol parameters                                                            \
    {                                                                                              \
        struct sonde_io_handle *handle = sonde_io_handle(fd);                                      \
        if (handle)                                                                                \
            return measure_##symbol(SONDE_IO_LIST arguments, handle);                              \
        __typeof__(&sonde_wrap_##symbol) real = SONDE_IO_FOUND(symbol);                            \
        return SONDE_LIKELY(real) ? real arguments : pass_##symbol arguments;                      \
    }
/* NOLINTEND(bugprone-macro-parentheses,readability-redundant-declaration) */

#endif
