/* Wrappers of the calls on C streams. The reads and writes that the C library makes for them do
 * not pass through any wrapper, so bytes count where the program hands them over. */
#include "adapters/io/positions.h"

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

SONDE_IO_WRAPPER(STDIO, SEEK, void, rewind, rewind, rewind, (FILE * stream))
{
    __typeof__(&sonde_wrap_rewind) real = SONDE_IO_REAL(rewind);
    struct sonde_io_call call;
    bool measured = SONDE_IO_BEGINS(&call, rewind, stream);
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
