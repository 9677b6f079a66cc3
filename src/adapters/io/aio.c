/* Wrappers of asynchronous I/O. A transfer is counted when aio_return tells its size, and its bytes
 * go to the call that started it if the same thread made that. */
#include "adapters/io/calls.h"

#include <aio.h>

/* Before glibc 2.34 these are in librt, which may lie in a scope that RTLD_NEXT does not reach. */
#if __GLIBC_PREREQ(2, 34)

static const char origins; /* its address marks this file's keys in a thread's memo */

static void remember_origin(const struct sonde_call *call, const struct aiocb *request)
{
    sonde_thread_remember(call->thread, (uintptr_t)&origins, (uintptr_t)request,
                          (uintptr_t)call->path);
}

/* The requests may be complete and freed by now, so only their addresses are used. */
static void end_start(struct sonde_io_call *call, struct aiocb *const *requests, int count)
{
    sonde_call_stop(&call->measured);
    for (int i = 0; i < count; i++)
        remember_origin(&call->measured, requests[i]);
    sonde_io_book_call(&call->measured, sonde_io_call_key(call), call->id, SONDE_IO_NO_OFFSET, 0);
    sonde_call_end(&call->measured);
}

/* glibc leaves the operation in the request, with a high bit set by the 64-bit forms. */
static void end_return(struct sonde_io_call *call, const struct aiocb *request, ssize_t result)
{
    static const int without_mark = 127;
    int opcode = request->aio_lio_opcode & without_mark;
    if (opcode != LIO_READ && opcode != LIO_WRITE) {
        sonde_io_end(call);
        return;
    }
    struct sonde_call *measured = &call->measured;
    sonde_call_stop(measured);
    unsigned direction = opcode == LIO_READ ? SONDE_IO_READ : SONDE_IO_WRITE;
    uint64_t bytes = result > 0 ? (uint64_t)result : 0;
    struct sonde_path *origin = (struct sonde_path *)sonde_map_remove(
        &measured->thread->memo, (uintptr_t)&origins, (uintptr_t)request);
    sonde_io_credit(origin ? origin : measured->path, direction, bytes);
    sonde_io_book_data(
        measured,
        sonde_io_key(call->file, direction, SONDE_IO_POSIX, SONDE_IO_NONBLOCKING, call->flags),
        call->handle, bytes, request->aio_offset);
    sonde_call_end(measured);
}

/* A call on several requests counts on the file of the first. */
static int first_descriptor(struct aiocb *const *requests, int count)
{
    for (int i = 0; sonde_io.descriptors && i < count; i++) {
        if (requests[i])
            return requests[i]->aio_fildes;
    }
    return -1;
}

#define AWAIT(type, symbol, shown, parameters, arguments, fd, ending)                              \
    SONDE_IO_ON_DESCRIPTOR(POSIX, AWAIT, type, symbol, shown, parameters, arguments, fd, ending)

#define START(symbol, shown)                                                                       \
    AWAIT(int, symbol, shown, (struct aiocb * request), (request), request->aio_fildes,            \
          end_start(&call, &request, 1))

#define START_LIST(symbol)                                                                         \
    AWAIT(int, symbol, lio_listio, (int mode, struct aiocb *const *list, int count, void *event),  \
          (mode, list, count, event), first_descriptor(list, count),                               \
          end_start(&call, list, count))

#define SUSPEND(symbol)                                                                            \
    AWAIT(int, symbol, aio_suspend, (struct aiocb *const *list, int count, const void *timeout),   \
          (list, count, timeout), first_descriptor(list, count), sonde_io_end(&call))

#define RETURN(symbol)                                                                             \
    AWAIT(ssize_t, symbol, aio_return, (struct aiocb * request), (request), request->aio_fildes,   \
          end_return(&call, request, result))

#define SYNC(symbol)                                                                               \
    SONDE_IO_ON_DESCRIPTOR(POSIX, SYNC, int, symbol, aio_fsync, (int how, struct aiocb *request),  \
                           (how, request), request->aio_fildes, sonde_io_end(&call))

START(aio_read, aio_read)
START(aio_read64, aio_read)
START(aio_write, aio_write)
START(aio_write64, aio_write)
START_LIST(lio_listio)
START_LIST(lio_listio64)
SUSPEND(aio_suspend)
SUSPEND(aio_suspend64)
RETURN(aio_return)
RETURN(aio_return64)
SYNC(aio_fsync)
SYNC(aio_fsync64)

#endif
