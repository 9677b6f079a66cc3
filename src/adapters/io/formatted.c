/* Wrappers of printf, scanf and their relatives. */
#include "adapters/io/calls.h"

#include <pthread.h>
#include <stdarg.h>
#include <string.h>

/* Formatted output. A variadic wrapper calls the function that takes a va_list. */

#define TAKE_REST                                                                                  \
    va_list rest;                                                                                  \
    va_start(rest, format)

#define PRINTER(symbol, shown, next, parameters, prepare, arguments, fd, stream, finish)           \
    SONDE_IO_WRAPPER(STDIO, WRITE, int, symbol, shown, next, parameters)                           \
    {                                                                                              \
        __typeof__(&sonde_wrap_##next) real = sonde_io_real(&about_##symbol);                      \
        struct sonde_io_handle *handle = sonde_io_handle(fd);                                      \
        prepare;                                                                                   \
        struct sonde_io_call call;                                                                 \
        bool measured = handle && sonde_io_begin(&call, &about_##symbol, handle, SONDE_CALLER());  \
        int result = real arguments;                                                               \
        if (measured)                                                                              \
            sonde_io_end_next(&call, result, stream);                                              \
        finish;                                                                                    \
        return result;                                                                             \
    }

/* `first` and `passed` are the parameters and arguments before the format, each with a comma. */
#define PRINTERS(symbol, shown, next, shown_next, first, passed, fd, stream)                       \
    PRINTER(next, shown_next, next, (SONDE_IO_LIST first const char *format, va_list rest), ,      \
            (SONDE_IO_LIST passed format, rest), fd, stream, )                                     \
    PRINTER(symbol, shown, next, (SONDE_IO_LIST first const char *format, ...), TAKE_REST,         \
            (SONDE_IO_LIST passed format, rest), fd, stream, va_end(rest))

#define STREAM_PRINTERS(symbol, shown, next, shown_next, first, passed, stream)                    \
    PRINTERS(symbol, shown, next, shown_next, first, passed, sonde_io_stream_descriptor(stream),   \
             stream)

/* clang-format off */
STREAM_PRINTERS(fprintf, fprintf, vfprintf, vfprintf, (FILE *stream,), (stream,), stream)
STREAM_PRINTERS(__fprintf_chk, fprintf, __vfprintf_chk, vfprintf, (FILE *stream, int flag,),
                (stream, flag,), stream)
STREAM_PRINTERS(printf, printf, vprintf, vprintf, (), (), stdout)
STREAM_PRINTERS(__printf_chk, printf, __vprintf_chk, vprintf, (int flag,), (flag,), stdout)
PRINTERS(dprintf, dprintf, vdprintf, vdprintf, (int fd,), (fd,), fd, NULL)
PRINTERS(__dprintf_chk, dprintf, __vdprintf_chk, vdprintf, (int fd, int flag,), (fd, flag,), fd,
         NULL)
/* clang-format on */

/* Formatted input does not say how much it took. The stream's buffer does, unless it was filled
 * anew; only then is the position asked for, which takes a system call. */
struct scan {
    struct sonde_io_call call;
    int64_t position;
    const char *next, *end;
    uint64_t ahead; /* the next bytes: a refill that leaves `next` behind has replaced them */
};

static uint64_t bytes_ahead(const struct scan *scan)
{
    uint64_t ahead = 0;
    size_t left = (size_t)(scan->end - scan->next);
    if (scan->next < scan->end)
        memcpy(&ahead, scan->next, left < sizeof ahead ? left : sizeof ahead);
    return ahead;
}

static void mark_scan(struct scan *scan, FILE *stream)
{
    scan->position = sonde_io_stream_position(&scan->call, stream);
    scan->next = stream->_IO_read_ptr;
    scan->end = stream->_IO_read_end;
    scan->ahead = bytes_ahead(scan);
}

static void end_scan(struct scan *scan, FILE *stream)
{
    struct sonde_io_handle *handle = scan->call.handle;
    int64_t bytes = 0;
    if (scan->next < scan->end && stream->_IO_read_end == scan->end &&
        stream->_IO_read_ptr >= scan->next && bytes_ahead(scan) == scan->ahead &&
        stream->_IO_read_ptr - scan->next < scan->end - scan->next) {
        bytes = stream->_IO_read_ptr - scan->next;
    } else if (scan->position >= 0) {
        bytes = sonde_io_ask_position(handle, stream) - scan->position;
        handle->unread = 0; /* the handle's position is already past them */
    }
    sonde_io_end_next(&scan->call, bytes, stream);
}

static void unlock(void *stream)
{
    funlockfile(stream);
}

typedef int stream_scanner(FILE *stream, const char *format, va_list rest);

/* Holds the stream's lock throughout, or what other threads take would count here too. */
static int measure_scan(struct scan *scan, stream_scanner *real, FILE *stream, const char *format,
                        va_list rest)
{
    int result;
    flockfile(stream);
    pthread_cleanup_push(unlock, stream);
    mark_scan(scan, stream);
    result = real(stream, format, rest);
    end_scan(scan, stream);
    pthread_cleanup_pop(1);
    return result;
}

/* `on_stream` is the form of `next` that takes a stream. */
#define SCANNER(symbol, shown, next, on_stream, parameters, prepare, arguments, stream, finish)    \
    SONDE_IO_WRAPPER(STDIO, READ, int, symbol, shown, next, parameters)                            \
    {                                                                                              \
        __typeof__(&sonde_wrap_##next) real = sonde_io_real(&about_##symbol);                      \
        prepare;                                                                                   \
        struct scan scan;                                                                          \
        int result = SONDE_IO_BEGINS(&scan.call, symbol, stream)                                   \
                         ? measure_scan(&scan, SONDE_IO_REAL(on_stream), stream, format, rest)     \
                         : real arguments;                                                         \
        finish;                                                                                    \
        return result;                                                                             \
    }

#define SCANNERS(symbol, shown, next, shown_next, on_stream, first, passed, stream)                \
    SCANNER(next, shown_next, next, on_stream,                                                     \
            (SONDE_IO_LIST first const char *format, va_list rest), ,                              \
            (SONDE_IO_LIST passed format, rest), stream, )                                         \
    SCANNER(symbol, shown, next, on_stream, (SONDE_IO_LIST first const char *format, ...),         \
            TAKE_REST, (SONDE_IO_LIST passed format, rest), stream, va_end(rest))

/* One for each version of the C standard. */
#define SCANNER_FAMILY(prefix)                                                                     \
    SCANNERS(prefix##fscanf, fscanf, prefix##vfscanf, vfscanf, prefix##vfscanf, (FILE * stream, ), \
             (stream, ), stream)                                                                   \
    SCANNERS(prefix##scanf, scanf, prefix##vscanf, vscanf, prefix##vfscanf, (), (), stdin)

SCANNER_FAMILY()
SCANNER_FAMILY(__isoc99_)
#if __GLIBC_PREREQ(2, 38)
SCANNER_FAMILY(__isoc23_)
#endif
