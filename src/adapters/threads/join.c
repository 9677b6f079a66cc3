/* The joining of threads, and the ids by which a trace tells which one was joined. */
#include "adapters/threads/calls.h"
#include "base/lock.h"

#include <pthread.h>
#include <threads.h>

/* The C library reuses handles, which keeps this small. */
static struct ids {
    struct sonde_lock lock;
    struct sonde_map by_handle;
} ids;

void sonde_threads_forget_ids(void)
{
    ids = (struct ids){0};
}

void sonde_threads_leave_id(pthread_t handle, uint64_t id)
{
    sonde_lock(&ids.lock);
    if (id)
        sonde_map_put(&ids.by_handle, handle, 0, id);
    else
        sonde_map_remove(&ids.by_handle, handle, 0);
    sonde_unlock(&ids.lock);
}

static uint64_t take_id(pthread_t handle)
{
    sonde_lock(&ids.lock);
    uint64_t id = sonde_map_remove(&ids.by_handle, handle, 0);
    sonde_unlock(&ids.lock);
    return id;
}

static int join(pthread_t handle, const void *result, uintptr_t c, uintptr_t d,
                enum sonde_thread_function function)
{
    sonde_threads_real_call *real = sonde_threads_real(function);
    struct sonde_call call;
    if (!sonde_threads_begin(&call, function, SONDE_CALLER()))
        return real(handle, (uintptr_t)result, c, d);
    int error = real(handle, (uintptr_t)result, c, d);
    sonde_call_stop(&call);
    uint64_t id = call.thread->trace && !error ? take_id(handle) : 0;
    if (id)
        sonde_trace_event(call.thread,
                          &(struct sonde_event){.type = SONDE_EVENT_THREAD_JOIN,
                                                .id = id,
                                                .ticks = call.scope->start + call.ticks});
    sonde_call_end(&call);
    return error;
}

SONDE_EXPORT int pthread_join(pthread_t handle, void **result)
{
    return join(handle, (void *)result, 0, 0, SONDE_PTHREAD_JOIN);
}

SONDE_EXPORT int pthread_timedjoin_np(pthread_t handle, void **result,
                                      const struct timespec *deadline)
{
    return join(handle, (void *)result, (uintptr_t)deadline, 0, SONDE_PTHREAD_TIMEDJOIN);
}

#if __GLIBC_PREREQ(2, 31)
SONDE_EXPORT int pthread_clockjoin_np(pthread_t handle, void **result, clockid_t clock,
                                      const struct timespec *deadline)
{
    return join(handle, (void *)result, (uintptr_t)clock, (uintptr_t)deadline,
                SONDE_PTHREAD_CLOCKJOIN);
}
#endif

SONDE_EXPORT int thrd_join(thrd_t handle, int *result)
{
    return join(handle, result, 0, 0, SONDE_THRD_JOIN);
}
