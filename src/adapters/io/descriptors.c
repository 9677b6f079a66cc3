/* Wrappers of the calls on descriptors. */
#include "adapters/io/positions.h"

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define POSIX(operation, type, symbol, shown, parameters, arguments, ending)                       \
    SONDE_IO_ON_DESCRIPTOR(POSIX, operation, type, symbol, shown, parameters, arguments, fd, ending)

#define NEXT(operation, symbol, shown, parameters, arguments)                                      \
    SONDE_IO_FREQUENT(POSIX, operation, ssize_t, symbol, shown, parameters, arguments, fd, NULL,   \
                      result)

#define AT(operation, symbol, shown, parameters, arguments)                                        \
    POSIX(operation, ssize_t, symbol, shown, parameters, arguments, end_at(&call, result, at))

#define PLAIN(operation, symbol, shown, parameters, arguments)                                     \
    POSIX(operation, int, symbol, shown, parameters, arguments, sonde_io_end(&call))

/* preadv2 and pwritev2 take -1 for the descriptor's position. */
static void end_at(struct sonde_io_call *call, ssize_t result, off_t offset)
{
    if (offset == -1)
        sonde_io_end_next(call, result, NULL);
    else
        sonde_io_end_at(call, result, offset);
}

typedef const struct iovec *vector;

/* clang-format off */
NEXT(READ, read, read, (int fd, void *to, size_t size), (fd, to, size))
NEXT(READ, __read_chk, read, (int fd, void *to, size_t size, size_t room), (fd, to, size, room))
NEXT(READ, readv, readv, (int fd, vector parts, int count), (fd, parts, count))
NEXT(WRITE, write, write, (int fd, const void *from, size_t size), (fd, from, size))
NEXT(WRITE, writev, writev, (int fd, vector parts, int count), (fd, parts, count))

AT(READ, pread, pread, (int fd, void *to, size_t size, off_t at), (fd, to, size, at))
AT(READ, pread64, pread, (int fd, void *to, size_t size, off_t at), (fd, to, size, at))
AT(READ, __pread_chk, pread, (int fd, void *to, size_t size, off_t at, size_t room),
   (fd, to, size, at, room))
AT(READ, __pread64_chk, pread, (int fd, void *to, size_t size, off_t at, size_t room),
   (fd, to, size, at, room))
AT(READ, preadv, preadv, (int fd, vector parts, int count, off_t at), (fd, parts, count, at))
AT(READ, preadv64, preadv, (int fd, vector parts, int count, off_t at), (fd, parts, count, at))
AT(READ, preadv2, preadv2, (int fd, vector parts, int count, off_t at, int flags),
   (fd, parts, count, at, flags))
AT(READ, preadv64v2, preadv2, (int fd, vector parts, int count, off_t at, int flags),
   (fd, parts, count, at, flags))
AT(WRITE, pwrite, pwrite, (int fd, const void *from, size_t size, off_t at), (fd, from, size, at))
AT(WRITE, pwrite64, pwrite, (int fd, const void *from, size_t size, off_t at), (fd, from, size, at))
AT(WRITE, pwritev, pwritev, (int fd, vector parts, int count, off_t at), (fd, parts, count, at))
AT(WRITE, pwritev64, pwritev, (int fd, vector parts, int count, off_t at), (fd, parts, count, at))
AT(WRITE, pwritev2, pwritev2, (int fd, vector parts, int count, off_t at, int flags),
   (fd, parts, count, at, flags))
AT(WRITE, pwritev64v2, pwritev2, (int fd, vector parts, int count, off_t at, int flags),
   (fd, parts, count, at, flags))

POSIX(SEEK, off_t, lseek, lseek, (int fd, off_t at, int whence), (fd, at, whence),
      sonde_io_end_seek(&call, result))
POSIX(SEEK, off_t, lseek64, lseek, (int fd, off_t at, int whence), (fd, at, whence),
      sonde_io_end_seek(&call, result))

PLAIN(SYNC, fsync, fsync, (int fd), (fd))
PLAIN(SYNC, fdatasync, fdatasync, (int fd), (fd))
PLAIN(SYNC, syncfs, syncfs, (int fd), (fd))
PLAIN(SYNC, sync_file_range, sync_file_range, (int fd, off_t at, off_t size, unsigned flags),
      (fd, at, size, flags))
PLAIN(RESIZE, ftruncate, ftruncate, (int fd, off_t size), (fd, size))
PLAIN(RESIZE, ftruncate64, ftruncate, (int fd, off_t size), (fd, size))
PLAIN(RESIZE, posix_fallocate, posix_fallocate, (int fd, off_t at, off_t size), (fd, at, size))
PLAIN(RESIZE, posix_fallocate64, posix_fallocate, (int fd, off_t at, off_t size), (fd, at, size))
PLAIN(RESIZE, fallocate, fallocate, (int fd, int how, off_t at, off_t size), (fd, how, at, size))
PLAIN(RESIZE, fallocate64, fallocate, (int fd, int how, off_t at, off_t size), (fd, how, at, size))
PLAIN(OTHER, flock, flock, (int fd, int how), (fd, how))
PLAIN(STAT, __fxstat, fstat, (int version, int fd, void *status), (version, fd, status))
PLAIN(STAT, __fxstat64, fstat, (int version, int fd, void *status), (version, fd, status))
#if __GLIBC_PREREQ(2, 33)
PLAIN(STAT, fstat, fstat, (int fd, void *status), (fd, status))
PLAIN(STAT, fstat64, fstat, (int fd, void *status), (fd, status))
#endif
/* clang-format on */

/* A call that copies from one descriptor to another is timed on its target if that is a file. */
struct copy {
    struct sonde_io_call call;
    int source, target;
    bool on_target;
};

static bool begin_copy(struct copy *copy, const struct sonde_io_function *function,
                       struct sonde_frame from)
{
    struct sonde_io_handle *target = sonde_io_handle(copy->target);
    struct sonde_io_handle *source = sonde_io_handle(copy->source);
    if (source && !sonde_io_file_of(source) && !sonde_io_first_use(source, from))
        source = NULL;
    copy->on_target = target && sonde_io_begin(&copy->call, function, target, from);
    return copy->on_target || (source && sonde_io_begin(&copy->call, function, source, from));
}

/* `end` points at the offset after the transfer, unless the descriptor's position was used. */
static void book_side(struct copy *copy, int fd, unsigned direction, ssize_t result,
                      const off_t *end)
{
    struct sonde_io_handle *handle = sonde_io_handle(fd);
    struct sonde_io_file *file = handle ? sonde_io_file_of(handle) : NULL;
    if (!file || !file->id)
        return;
    uint64_t bytes = result > 0 ? (uint64_t)result : 0;
    int64_t offset = SONDE_IO_NO_OFFSET;
    if (bytes)
        offset = (end ? *end : sonde_io_ask_position(handle, NULL)) - result;
    sonde_io_set_position(file, handle, SONDE_IO_POSIX, SONDE_IO_NO_OFFSET);
    struct sonde_call share = copy->call.measured;
    share.ticks = (direction == SONDE_IO_WRITE) == copy->on_target ? share.ticks : 0;
    sonde_io_credit(share.path, direction, bytes);
    sonde_io_book_data(
        &share, sonde_io_key(file, direction, SONDE_IO_POSIX, SONDE_IO_INDEPENDENT, handle->flags),
        handle, bytes, offset);
}

static ssize_t end_copy(struct copy *copy, ssize_t result, const off_t *source_end,
                        const off_t *target_end)
{
    sonde_call_stop(&copy->call.measured);
    book_side(copy, copy->source, SONDE_IO_READ, result, source_end);
    book_side(copy, copy->target, SONDE_IO_WRITE, result, target_end);
    sonde_call_end(&copy->call.measured);
    return result;
}

#define COPY(symbol, shown, parameters, arguments, target_at)                                      \
    SONDE_IO_WRAPPER(POSIX, WRITE, ssize_t, symbol, shown, symbol, parameters)                     \
    {                                                                                              \
        __typeof__(&sonde_wrap_##symbol) real = SONDE_IO_REAL(symbol);                             \
        struct copy copy = {.source = source, .target = target};                                   \
        if (!begin_copy(&copy, &about_##symbol, SONDE_CALLER()))                                   \
            return real arguments;                                                                 \
        return end_copy(&copy, real arguments, at, target_at);                                     \
    }

/* clang-format off */
COPY(sendfile, sendfile, (int target, int source, off_t *at, size_t size),
     (target, source, at, size), NULL)
COPY(sendfile64, sendfile, (int target, int source, off_t *at, size_t size),
     (target, source, at, size), NULL)
COPY(copy_file_range, copy_file_range,
     (int source, off_t *at, int target, off_t *to, size_t size, unsigned flags),
     (source, at, target, to, size, flags), to)
COPY(splice, splice, (int source, off_t *at, int target, off_t *to, size_t size, unsigned flags),
     (source, at, target, to, size, flags), to)
/* clang-format on */

/* `call` is NULL if it is not measured. */
static int end_duplicate(struct sonde_io_call *call, int fd, int copy)
{
    if (copy >= 0 && copy != fd && sonde_io.descriptors && sonde_io_is_own_process())
        sonde_io_alias(fd, copy);
    if (!call)
        return copy;
    const struct sonde_io_handle *made = sonde_io_handle(copy);
    sonde_call_stop(&call->measured);
    sonde_io_book_call(&call->measured, sonde_io_call_key(call), made ? made->id : 0,
                       (int64_t)call->id, call->handle->access);
    sonde_call_end(&call->measured);
    return copy;
}

#define DUPLICATE(symbol, parameters, arguments)                                                   \
    SONDE_IO_WRAPPER(POSIX, DUPLICATE, int, symbol, symbol, symbol, parameters)                    \
    {                                                                                              \
        __typeof__(&sonde_wrap_##symbol) real = SONDE_IO_REAL(symbol);                             \
        struct sonde_io_handle *handle = sonde_io_handle(fd);                                      \
        struct sonde_io_call call;                                                                 \
        bool measured = handle && sonde_io_is_own_process() &&                                     \
                        sonde_io_begin(&call, &about_##symbol, handle, SONDE_CALLER());            \
        return end_duplicate(measured ? &call : NULL, fd, real arguments);                         \
    }

DUPLICATE(dup, (int fd), (fd))
DUPLICATE(dup2, (int fd, int copy), (fd, copy))
DUPLICATE(dup3, (int fd, int copy, int flags), (fd, copy, flags))

SONDE_IO_WRAPPER(POSIX, CLOSE, int, close, close, close, (int fd))
{
    __typeof__(&sonde_wrap_close) real = SONDE_IO_REAL(close);
    struct sonde_io_call call;
    if (!sonde_io_begin_close(&call, &about_close, fd, SONDE_CALLER()))
        return real(fd);
    int result = real(fd);
    sonde_io_end(&call);
    return result;
}

/* The rest are not measured, but close descriptors where the wrapper of close does not see it. */

SONDE_IO_WRAPPER(POSIX, CLOSE, int, closedir, closedir, closedir, (DIR * directory))
{
    if (directory && sonde_io.descriptors)
        sonde_io_forget(dirfd(directory));
    return SONDE_IO_REAL(closedir)(directory);
}

/* A file may have been closed by a direct system call, as libuv does. These calls keep the pipe or
 * socket that gets its number from being taken for it. */

static int renew(int fd)
{
    sonde_io_forget(fd);
    return fd;
}

static int renew_both(int result, const int *ends)
{
    if (result == 0) {
        sonde_io_forget(ends[0]);
        sonde_io_forget(ends[1]);
    }
    return result;
}

#define CREATOR(symbol, parameters, arguments, ending)                                             \
    SONDE_IO_WRAPPER(POSIX, OPEN, int, symbol, symbol, symbol, parameters)                         \
    {                                                                                              \
        __typeof__(&sonde_wrap_##symbol) real = SONDE_IO_REAL(symbol);                             \
        int result = real arguments;                                                               \
        return (ending);                                                                           \
    }

/* clang-format off */
CREATOR(pipe, (int *ends), (ends), renew_both(result, ends))
CREATOR(pipe2, (int *ends, int flags), (ends, flags), renew_both(result, ends))
CREATOR(socketpair, (int family, int type, int protocol, int *ends), (family, type, protocol, ends),
        renew_both(result, ends))
CREATOR(socket, (int family, int type, int protocol), (family, type, protocol), renew(result))
CREATOR(accept, (int fd, void *peer, void *size), (fd, peer, size), renew(result))
CREATOR(accept4, (int fd, void *peer, void *size, int flags), (fd, peer, size, flags),
        renew(result))
CREATOR(eventfd, (unsigned value, int flags), (value, flags), renew(result))
/* clang-format on */

#if __GLIBC_PREREQ(2, 34)
static void forget_range(unsigned first, unsigned last)
{
    if (sonde_io.descriptors && sonde_io_is_own_process())
        sonde_io_forget_range(first, last);
}

SONDE_IO_WRAPPER(POSIX, CLOSE, int, close_range, close_range, close_range,
                 (unsigned first, unsigned last, int flags))
{
    forget_range(first, last);
    return SONDE_IO_REAL(close_range)(first, last, flags);
}

SONDE_IO_WRAPPER(POSIX, CLOSE, void, closefrom, closefrom, closefrom, (int first))
{
    forget_range(first > 0 ? (unsigned)first : 0, UINT_MAX);
    SONDE_IO_REAL(closefrom)(first);
}
#endif
