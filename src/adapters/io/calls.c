#include "adapters/io/calls.h"

#include "adapters/io/housekeeping.h"
#include "adapters/io/positions.h"
#include "adapters/sampling/action.h"
#include "base/signals.h"
#include "runtime/next.h"
#include "runtime/process_record.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
extern struct sonde_io_function __start_sonde_io_functions[] __attribute__((visibility("hidden")));
extern struct sonde_io_function __stop_sonde_io_functions[] __attribute__((visibility("hidden")));
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Functions that glibc keeps only for old programs, such as __xstat, may need their version. */
void *sonde_io_find_real(struct sonde_io_function *function)
{
    static const char *const versions[] = {"GLIBC_2.2.5", "GLIBC_2.4", "GLIBC_2.17"};
    int saved_errno = errno;
    void *real = sonde_dlsym(RTLD_NEXT, function->symbol);
    for (size_t i = 0; !real && i < SONDE_COUNT_OF(versions); i++) {
        real = dlvsym(RTLD_NEXT, function->symbol, versions[i]);
        dlerror();
    }
    __atomic_store_n(&function->real, real, __ATOMIC_RELAXED);
    errno = saved_errno;
    return real;
}

/* Done early, since signal handlers and the children of forks must not take the loader's lock. */
__attribute__((constructor)) void sonde_io_find_reals(void)
{
    static atomic_bool done;
    if (done)
        return;
    for (struct sonde_io_function *function = __start_sonde_io_functions;
         function != __stop_sonde_io_functions; function++)
        sonde_io_real(function);
    done = true;
}

bool sonde_io_is_own_process(void)
{
    return sonde_process_own_header();
}

/* Samples go on, lest this time be put down to the program. A fault that is blocked is fatal. */
uint64_t sonde_io_hold_signals(void)
{
    static const int spared[] = {SONDE_SAMPLE_SIGNAL, SIGSEGV, SIGBUS, SIGSYS, SIGFPE, SIGTRAP};
    uint64_t held = SONDE_ALL_SIGNALS;
    for (size_t i = 0; i < SONDE_COUNT_OF(spared); i++)
        held &= ~SONDE_SIGNAL_BIT(spared[i]);
    return sonde_signals_block(held);
}

static __attribute__((noinline)) struct sonde_path *find_path(const struct sonde_region *region,
                                                              struct sonde_frame from)
{
    /* A thread is never given its state here, which may be inside an allocator. */
    if (sonde_local.guard != SONDE_GUARD_OPEN || !sonde_thread_is_known())
        return NULL;
    int saved_errno = errno;
    struct sonde_path *path = NULL;
    /* A signal stack may be too small for a walk, and says nothing about the calls in progress. */
    if (sonde_local.thread->paused || !sonde_is_on_signal_stack()) {
        int cancel_state;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        path = sonde_path_find_guarded(region, from);
        pthread_setcancelstate(cancel_state, NULL);
    }
    errno = saved_errno;
    return path;
}

SONDE_HOT bool enter(struct sonde_io_call *call, const struct sonde_io_function *function,
                     struct sonde_frame from)
{
    struct sonde_thread *thread = sonde_local.thread;
    struct sonde_path *path = sonde_path_recall(thread, &function->region, from);
    if (SONDE_UNLIKELY(!path) && !(path = find_path(&function->region, from)))
        return false;
    call->function = function;
    sonde_call_enter(&call->measured, thread, path, from, SONDE_TIME_ALL);
    return true;
}

bool sonde_io_enter(struct sonde_io_call *call, const struct sonde_io_function *function,
                    struct sonde_frame from)
{
    return enter(call, function, from);
}

/* A file that a library uses for itself stays unexamined, since it may be the program's too. */
__attribute__((noinline)) struct sonde_io_file *sonde_io_first_use(struct sonde_io_handle *handle,
                                                                   struct sonde_frame from)
{
    if (sonde_local.guard != SONDE_GUARD_OPEN || !sonde_io_is_own_process())
        return NULL;
    int fd = sonde_io_descriptor(handle);
    int saved_errno = errno;
    uint64_t mask = sonde_io_hold_signals();
    sonde_guard_set(SONDE_GUARD_BUSY);
    if (!sonde_thread_is_known() || sonde_io_is_housekeeping(from)) {
        sonde_io_is_file(fd);
        handle = NULL;
    } else {
        handle = sonde_io_examine(fd, (struct sonde_io_name){fd, NULL}, 0);
    }
    sonde_guard_set(SONDE_GUARD_OPEN);
    sonde_signals_restore(mask);
    errno = saved_errno;
    return handle ? sonde_io_file_of(handle) : NULL;
}

bool sonde_io_begin(struct sonde_io_call *call, const struct sonde_io_function *function,
                    struct sonde_io_handle *handle, struct sonde_frame from)
{
    struct sonde_io_file *file = sonde_io_file_of(handle);
    if (SONDE_UNLIKELY(!file) && !(file = sonde_io_first_use(handle, from)))
        return false;
    call->handle = handle;
    call->file = file;
    call->id = handle->id;
    call->flags = handle->flags;
    if (SONDE_LIKELY(file->id) && enter(call, function, from))
        return true;
    handle->position = SONDE_IO_NO_OFFSET;
    handle->unread = 0;
    return false;
}

bool sonde_io_begin_close(struct sonde_io_call *call, const struct sonde_io_function *function,
                          int fd, struct sonde_frame from)
{
    struct sonde_io_handle *handle = sonde_io_handle(fd);
    bool is_file = handle && sonde_io_file_of(handle);
    if (is_file && !sonde_io_is_own_process())
        return false;
    bool measured = is_file && sonde_io_begin(call, function, handle, from);
    sonde_io_forget(fd);
    return measured;
}

SONDE_HOT void stop(struct sonde_io_call *call)
{
    call->measured.timing = SONDE_TIME_ALL; /* said again, so that the compiler knows them */
    call->measured.timed = true;
    sonde_call_stop(&call->measured);
}

static void end_with(struct sonde_io_call *call, int64_t tag)
{
    stop(call);
    sonde_io_book_call(&call->measured, sonde_io_call_key(call), call->id, tag, 0);
    sonde_call_end(&call->measured);
}

void sonde_io_end(struct sonde_io_call *call)
{
    end_with(call, SONDE_IO_NO_OFFSET);
}

SONDE_HOT int64_t known_position(const struct sonde_io_call *call)
{
    return sonde_io_known_position(call->file, call->handle, call->function->interface);
}

static void set_position(const struct sonde_io_call *call, int64_t position)
{
    sonde_io_set_position(call->file, call->handle, call->function->interface, position);
}

int64_t sonde_io_ask_position(const struct sonde_io_handle *handle, FILE *stream)
{
    int saved_errno = errno;
    int64_t position =
        stream ? ftello(stream)
               : syscall(SYS_lseek, (long)sonde_io_descriptor(handle), 0L, (long)SEEK_CUR);
    errno = saved_errno;
    return position;
}

int64_t sonde_io_stream_position(const struct sonde_io_call *call, FILE *stream)
{
    if (known_position(call) < 0)
        set_position(call, sonde_io_ask_position(call->handle, stream));
    return call->handle->position;
}

void sonde_io_end_seek(struct sonde_io_call *call, int64_t position)
{
    call->handle->unread = 0;
    set_position(call, call->handle->access & SONDE_IO_APPENDS ? SONDE_IO_NO_OFFSET : position);
    end_with(call, position);
}

SONDE_HOT void book_transfer(const struct sonde_io_call *call, uint64_t bytes, int64_t offset)
{
    sonde_io_credit(call->measured.path, call->function->operation, bytes);
    sonde_io_book_data(&call->measured, sonde_io_call_key(call), call->handle, bytes, offset);
}

void sonde_io_end_at(struct sonde_io_call *call, int64_t result, int64_t offset)
{
    stop(call);
    book_transfer(call, result > 0 ? (uint64_t)result : 0, offset);
    sonde_call_end(&call->measured);
}

void sonde_io_end_next(struct sonde_io_call *call, int64_t result, FILE *stream)
{
    stop(call);
    sonde_io_book_next(&call->measured, call->file, call->handle, call->function->operation,
                       call->function->interface, result, stream);
    sonde_call_end(&call->measured);
}

bool sonde_io_count_byte(const struct sonde_io_function *function, struct sonde_io_handle *handle,
                         struct sonde_frame from)
{
    struct sonde_thread *thread = sonde_local.thread;
    struct sonde_io_call call = {.measured.thread = thread,
                                 .function = function,
                                 .handle = handle,
                                 .file = sonde_io_file_of(handle),
                                 .flags = handle->flags};
    int64_t offset = call.file ? known_position(&call) : SONDE_IO_NO_OFFSET;
    if (offset < 0 || thread->observers ||
        !(call.measured.path = sonde_path_recall(thread, &function->region, from)))
        return false;
    uint64_t bytes = function->operation == SONDE_IO_READ ? sonde_io_new_bytes(handle, 1) : 1;
    handle->position = offset + (int64_t)bytes;
    book_transfer(&call, bytes, offset);
    call.measured.path->calls->untimed++;
    call.measured.path->calls->calls++;
    sonde_guard_set(SONDE_GUARD_OPEN);
    return true;
}
