/* Wrappers of the calls on C streams. The reads and writes that the C library makes for them do
 * not pass through any wrapper, so bytes count where the program hands them over. */
#include "adapters/io/positions.h"

#include <pthread.h>
#include <stdarg.h>
#include <string.h>

#define STDIO(operation, type, symbol, shown, parameters, arguments, stream, ending)               \
    SONDE_IO_ON_DESCRIPTOR(STDIO, operation, type, symbol, shown, parameters, arguments,           \
                           sonde_io_stream_descriptor(stream), ending)

#define MOVE(operation, type, symbol, shown, parameters, arguments, stream, bytes)                 \
    STDIO(operation, type, symbol, shown, parameters, arguments, stream,                           \
          sonde_io_end_next(&call, (int64_t)(bytes), stream))

#define BLOCKS(operation, symbol, shown, parameters, arguments)                                    \
    SONDE_IO_FREQUENT(STDIO, operation, size_t, symbol, shown, parameters, arguments,              \
                      sonde_io_stream_descriptor(stream), stream, result *size)

#define LINE(symbol, parameters, arguments)                                                        \
    MOVE(READ, char *, symbol, fgets, parameters, arguments, stream, result ? strlen(result) : 0)

#define SEEK(symbol, shown, parameters, arguments, position)                                       \
    STDIO(SEEK, int, symbol, shown, parameters, arguments, stream,                                 \
          sonde_io_end_seek(&call, result == 0 ? (position) : SONDE_IO_NO_OFFSET))

#define SEEK_TO_OFFSET(symbol, shown)                                                              \
    SEEK(symbol, shown, (FILE * stream, off_t at, int whence), (stream, at, whence),               \
         whence == SEEK_SET ? at : SONDE_IO_NO_OFFSET)

/* clang-format off */
BLOCKS(WRITE, fwrite, fwrite, (const void *from, size_t size, size_t count, FILE *stream),
       (from, size, count, stream))
BLOCKS(WRITE, fwrite_unlocked, fwrite, (const void *from, size_t size, size_t count, FILE *stream),
       (from, size, count, stream))
BLOCKS(READ, fread, fread, (void *to, size_t size, size_t count, FILE *stream),
       (to, size, count, stream))
BLOCKS(READ, fread_unlocked, fread, (void *to, size_t size, size_t count, FILE *stream),
       (to, size, count, stream))
BLOCKS(READ, __fread_chk, fread, (void *to, size_t room, size_t size, size_t count, FILE *stream),
       (to, room, size, count, stream))
BLOCKS(READ, __fread_unlocked_chk, fread,
       (void *to, size_t room, size_t size, size_t count, FILE *stream),
       (to, room, size, count, stream))

LINE(fgets, (char *to, int size, FILE *stream), (to, size, stream))
LINE(fgets_unlocked, (char *to, int size, FILE *stream), (to, size, stream))
LINE(__fgets_chk, (char *to, size_t room, int size, FILE *stream), (to, room, size, stream))
LINE(__fgets_unlocked_chk, (char *to, size_t room, int size, FILE *stream),
     (to, room, size, stream))
MOVE(READ, ssize_t, getline, getline, (char **line, size_t *room, FILE *stream),
     (line, room, stream), stream, result)
MOVE(READ, ssize_t, getdelim, getdelim, (char **line, size_t *room, int end, FILE *stream),
     (line, room, end, stream), stream, result)
MOVE(READ, ssize_t, __getdelim, getline, (char **line, size_t *room, int end, FILE *stream),
     (line, room, end, stream), stream, result)
MOVE(WRITE, int, fputs, fputs, (const char *text, FILE *stream), (text, stream), stream,
     result < 0 ? 0 : strlen(text))
MOVE(WRITE, int, fputs_unlocked, fputs, (const char *text, FILE *stream), (text, stream), stream,
     result < 0 ? 0 : strlen(text))
MOVE(WRITE, int, puts, puts, (const char *text), (text), stdout, result < 0 ? 0 : strlen(text) + 1)

SEEK_TO_OFFSET(fseek, fseek)
SEEK_TO_OFFSET(fseeko, fseeko)
SEEK_TO_OFFSET(fseeko64, fseeko)
SEEK(fsetpos, fsetpos, (FILE *stream, const void *at), (stream, at), SONDE_IO_NO_OFFSET)
SEEK(fsetpos64, fsetpos, (FILE *stream, const void *at), (stream, at), SONDE_IO_NO_OFFSET)
STDIO(FLUSH, int, fflush, fflush, (FILE *stream), (stream), stream, sonde_io_end(&call))
STDIO(FLUSH, int, fflush_unlocked, fflush, (FILE *stream), (stream), stream, sonde_io_end(&call))
SONDE_IO_ON_DESCRIPTOR(STDIO, DUPLICATE, FILE *, fdopen, fdopen, (int fd, const char *mode),
                       (fd, mode), fd, sonde_io_end(&call))
/* clang-format on */

/* Begins a call on a stream, if it is to be measured. A macro, for SONDE_CALLER. */
#define BEGINS(call, symbol, stream) begins(call, &about_##symbol, stream, SONDE_CALLER())

SONDE_HOT bool begins(struct sonde_io_call *call, const struct sonde_io_function *function,
                      const FILE *stream, struct sonde_frame from)
{
    struct sonde_io_handle *handle = sonde_io_handle(sonde_io_stream_descriptor(stream));
    return handle && sonde_io_begin(call, function, handle, from);
}

SONDE_IO_WRAPPER(STDIO, SEEK, void, rewind, rewind, rewind, (FILE * stream))
{
    __typeof__(&sonde_wrap_rewind) real = SONDE_IO_REAL(rewind);
    struct sonde_io_call call;
    bool measured = BEGINS(&call, rewind, stream);
    real(stream);
    if (measured)
        sonde_io_end_seek(&call, 0);
}

SONDE_IO_WRAPPER(STDIO, CLOSE, int, fclose, fclose, fclose, (FILE * stream))
{
    __typeof__(&sonde_wrap_fclose) real = SONDE_IO_REAL(fclose);
    struct sonde_io_call call;
    if (!sonde_io_begin_close(&call, &about_fclose, sonde_io_stream_descriptor(stream),
                              SONDE_CALLER()))
        return real(stream);
    int result = real(stream);
    sonde_io_end(&call);
    return result;
}

SONDE_IO_WRAPPER(STDIO, CLOSE, int, pclose, pclose, pclose, (FILE * stream))
{
    sonde_io_forget(sonde_io_stream_descriptor(stream));
    return SONDE_IO_REAL(pclose)(stream);
}

/* Single characters. Reading the clock would take ten times as long as most of these calls. */

SONDE_HOT bool is_buffered(const FILE *stream, unsigned direction)
{
    return direction == SONDE_IO_READ ? stream->_IO_read_ptr < stream->_IO_read_end
                                      : stream->_IO_write_ptr < stream->_IO_write_end;
}

#define CHARACTER(operation, symbol, shown, parameters, arguments, stream)                         \
    SONDE_IO_WRAPPER(STDIO, operation, int, symbol, shown, symbol, parameters)                     \
    {                                                                                              \
        __typeof__(&sonde_wrap_##symbol) real = SONDE_IO_REAL(symbol);                             \
        struct sonde_io_handle *handle = sonde_io_handle(sonde_io_stream_descriptor(stream));      \
        struct sonde_io_call call;                                                                 \
        if (!handle ||                                                                             \
            (is_buffered(stream, SONDE_IO_##operation) &&                                          \
             sonde_io_count_byte(&about_##symbol, handle, SONDE_CALLER())) ||                      \
            !sonde_io_begin(&call, &about_##symbol, handle, SONDE_CALLER()))                       \
            return real arguments;                                                                 \
        int result = real arguments;                                                               \
        sonde_io_end_next(&call, result != EOF, stream);                                           \
        return result;                                                                             \
    }

/* clang-format off */
CHARACTER(WRITE, fputc, fputc, (int c, FILE *stream), (c, stream), stream)
CHARACTER(WRITE, fputc_unlocked, fputc, (int c, FILE *stream), (c, stream), stream)
CHARACTER(WRITE, putc, putc, (int c, FILE *stream), (c, stream), stream)
CHARACTER(WRITE, putc_unlocked, putc, (int c, FILE *stream), (c, stream), stream)
CHARACTER(WRITE, _IO_putc, putc, (int c, FILE *stream), (c, stream), stream)
CHARACTER(WRITE, putchar, putchar, (int c), (c), stdout)
CHARACTER(READ, fgetc, fgetc, (FILE *stream), (stream), stream)
CHARACTER(READ, fgetc_unlocked, fgetc, (FILE *stream), (stream), stream)
CHARACTER(READ, getc, getc, (FILE *stream), (stream), stream)
CHARACTER(READ, getc_unlocked, getc, (FILE *stream), (stream), stream)
CHARACTER(READ, _IO_getc, getc, (FILE *stream), (stream), stream)
CHARACTER(READ, getchar, getchar, (void), (), stdin)
/* clang-format on */

SONDE_IO_WRAPPER(STDIO, OTHER, int, ungetc, ungetc, ungetc, (int c, FILE *stream))
{
    int result = SONDE_IO_REAL(ungetc)(c, stream);
    struct sonde_io_handle *handle = sonde_io_handle(sonde_io_stream_descriptor(stream));
    if (handle && result != EOF)
        handle->unread++;
    return result;
}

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

#define UNWRAP(...) __VA_ARGS__

/* `first` and `passed` are the parameters and arguments before the format, each with a comma. */
#define PRINTERS(symbol, shown, next, shown_next, first, passed, fd, stream)                       \
    PRINTER(next, shown_next, next, (UNWRAP first const char *format, va_list rest), ,             \
            (UNWRAP passed format, rest), fd, stream, )                                            \
    PRINTER(symbol, shown, next, (UNWRAP first const char *format, ...), TAKE_REST,                \
            (UNWRAP passed format, rest), fd, stream, va_end(rest))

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
        int result = BEGINS(&scan.call, symbol, stream)                                            \
                         ? measure_scan(&scan, SONDE_IO_REAL(on_stream), stream, format, rest)     \
                         : real arguments;                                                         \
        finish;                                                                                    \
        return result;                                                                             \
    }

#define SCANNERS(symbol, shown, next, shown_next, on_stream, first, passed, stream)                \
    SCANNER(next, shown_next, next, on_stream, (UNWRAP first const char *format, va_list rest), ,  \
            (UNWRAP passed format, rest), stream, )                                                \
    SCANNER(symbol, shown, next, on_stream, (UNWRAP first const char *format, ...), TAKE_REST,     \
            (UNWRAP passed format, rest), stream, va_end(rest))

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
