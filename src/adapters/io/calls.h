/* The measuring of one call of the C library, and the macros that define wrappers. Every function
 * here keeps errno, calls no malloc, is no cancellation point, and may run in a signal handler. */
#ifndef SONDE_ADAPTERS_IO_CALLS_H
#define SONDE_ADAPTERS_IO_CALLS_H

#include "adapters/io/booking.h"

#include <stdio.h>

struct sonde_io_function {
    struct sonde_region region;
    const char *symbol; /* of `real` */
    void *real;
    uint8_t operation; /* enum sonde_io_operation */
    uint8_t interface; /* enum sonde_io_interface */
};

struct sonde_io_call {
    struct sonde_call measured;
    const struct sonde_io_function *function;
    struct sonde_io_handle *handle;
    struct sonde_io_file *file; /* these three are the handle's, at the start */
    uint64_t id;
    uint8_t flags;
};

void sonde_io_find_reals(void);
void *sonde_io_find_real(struct sonde_io_function *function);

SONDE_HOT void *sonde_io_real(struct sonde_io_function *function)
{
    void *real = __atomic_load_n(&function->real, __ATOMIC_RELAXED);
    return SONDE_LIKELY(real) ? real : sonde_io_find_real(function);
}

/* Starts the clock for a call on a name. The guard is open, and the thread has state. */
bool sonde_io_enter(struct sonde_io_call *call, const struct sonde_io_function *function,
                    struct sonde_frame from);

/* Starts the clock for a call on a handle. If it returns true, one of the ends below follows. */
bool sonde_io_begin(struct sonde_io_call *call, const struct sonde_io_function *function,
                    struct sonde_io_handle *handle, struct sonde_frame from);

/* Ends a call that moved no data. */
void sonde_io_end(struct sonde_io_call *call);

/* Ends a seek. A position that is not known is SONDE_IO_NO_OFFSET. */
void sonde_io_end_seek(struct sonde_io_call *call, int64_t position);

/* Ends a transfer at the position of `stream`, or if that is NULL of the descriptor. A negative
 * result moved nothing. */
void sonde_io_end_next(struct sonde_io_call *call, int64_t result, FILE *stream);

/* Ends a transfer at `offset`. */
void sonde_io_end_at(struct sonde_io_call *call, int64_t result, int64_t offset);

/* Counts a transfer of one byte that the stream's buffer is about to serve, without timing it.
 * False if the call must be measured as any other. */
bool sonde_io_count_byte(const struct sonde_io_function *function, struct sonde_io_handle *handle,
                         struct sonde_frame from);

/* The position of a stream before a call, from the handle if that knows it; and after a call. */
int64_t sonde_io_stream_position(const struct sonde_io_call *call, FILE *stream);
int64_t sonde_io_ask_position(const struct sonde_io_handle *handle, FILE *stream);

/* Holds back the program's signals while a name is looked up under the lock, which a handler that
 * leaves by longjmp would never release. Returns the mask for sonde_signals_restore. */
uint64_t sonde_io_hold_signals(void);

/* Examines a handle that has no file yet. NULL if it is not to be measured. */
struct sonde_io_file *sonde_io_first_use(struct sonde_io_handle *handle, struct sonde_frame from);

/* False in the child of a vfork, which shares its parent's memory but not its descriptors. */
bool sonde_io_is_own_process(void);

SONDE_HOT union sonde_io_key sonde_io_call_key(const struct sonde_io_call *call)
{
    return sonde_io_key(call->file, call->function->operation, call->function->interface,
                        SONDE_IO_INDEPENDENT, call->flags);
}

/* Adds a transfer to the bytes of a path. */
SONDE_HOT void sonde_io_credit(struct sonde_path *path, unsigned direction, uint64_t bytes)
{
    *(direction == SONDE_IO_WRITE ? &path->calls->bytes_sent : &path->calls->bytes_received) +=
        bytes;
}

/* Begins the definition of the wrapper of `symbol`, which reports show as `shown` and which calls
 * `next`. Its C name is another, so that the C library's headers cannot rename or redefine it.
 * The descriptions lie side by side in one section, where the constructor finds them. */
#define SONDE_IO_WRAPPER(interface, operation, type, symbol, shown, next, parameters)              \
    static struct sonde_io_function about_##symbol                                                 \
        __attribute__((section("sonde_io_functions"), used, aligned(8))) = {                       \
            {#shown, SONDE_KIND_IO, SONDE_CLASS_IO},                                               \
            #next,                                                                                 \
            NULL,                                                                                  \
            SONDE_IO_##operation,                                                                  \
            SONDE_IO_##interface};                                                                 \
    SONDE_EXPORT type sonde_wrap_##symbol parameters __asm__(#symbol);                             \
    type sonde_wrap_##symbol parameters

/* The C library's function, within the wrapper of `symbol`. */
#define SONDE_IO_REAL(symbol) ((__typeof__(&sonde_wrap_##symbol))sonde_io_real(&about_##symbol))

/* The same, or NULL if it has yet to be looked up. It has been by the time a descriptor has a
 * handle. */
#define SONDE_IO_FOUND(symbol)                                                                     \
    ((__typeof__(&sonde_wrap_##symbol))__atomic_load_n(&about_##symbol.real, __ATOMIC_RELAXED))

/* Takes the parentheses off a list. */
#define SONDE_IO_LIST(...) __VA_ARGS__

/* A whole wrapper of a call on the descriptor `fd`. `ending` may use `call` and `result`. */
#define SONDE_IO_ON_DESCRIPTOR(interface, operation, type, symbol, shown, parameters, arguments,   \
                               fd, ending)                                                         \
    SONDE_IO_WRAPPER(interface, operation, type, symbol, shown, symbol, parameters)                \
    {                                                                                              \
        __typeof__(&sonde_wrap_##symbol) real = SONDE_IO_REAL(symbol);                             \
        struct sonde_io_handle *handle = sonde_io_handle(fd);                                      \
        struct sonde_io_call call;                                                                 \
        if (!handle || !sonde_io_begin(&call, &about_##symbol, handle, SONDE_CALLER()))            \
            return real arguments;                                                                 \
        type result = real arguments;                                                              \
        ending;                                                                                    \
        return result;                                                                             \
    }

/* The descriptor of a stream; -1 for one in memory, whose field for it is not even set. */
SONDE_HOT int sonde_io_stream_descriptor(const FILE *stream)
{
    static const int is_file_buffer = 0x2000; /* glibc's _IO_IS_FILEBUF */
    return stream && (stream->_flags & is_file_buffer) ? stream->_fileno : -1;
}

/* Begins a call on a stream, if it is to be measured. A macro, for SONDE_CALLER. */
#define SONDE_IO_BEGINS(call, symbol, stream)                                                      \
    sonde_io_begin_on_stream(call, &about_##symbol, stream, SONDE_CALLER())

SONDE_HOT bool sonde_io_begin_on_stream(struct sonde_io_call *call,
                                        const struct sonde_io_function *function,
                                        const FILE *stream, struct sonde_frame from)
{
    struct sonde_io_handle *handle = sonde_io_handle(sonde_io_stream_descriptor(stream));
    return handle && sonde_io_begin(call, function, handle, from);
}

/* Begins a call that closes `fd`, and forgets the descriptor before another thread can get it.
 * If it returns true, sonde_io_end follows. */
bool sonde_io_begin_close(struct sonde_io_call *call, const struct sonde_io_function *function,
                          int fd, struct sonde_frame from);

#endif
