/* The making of threads. A new thread gets its state before its own code runs, which is
 * what lets it be sampled. */
#include "adapters/sampling/life.h"
#include "adapters/sampling/mask.h"
#include "adapters/threads/calls.h"
#include "runtime/process.h"
#include "runtime/process_record.h"
#include "runtime/trace.h"
#include "runtime/unwind/modules.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <threads.h>

/* What a new thread is told by its creator. */
struct birth {
    void *(*routine)(void *);
    thrd_start_t c11_routine;
    void *argument;
    uint64_t id;        /* in the trace, or 0 */
    bool made_by_sonde; /* or by a plugin of its own: nothing that it does is measured */
    bool made_by_mpi;
    bool holds_signal;
};

static atomic_bool adopts_threads;
static atomic_bool start_is_settled; /* the process has been recorded, or is not to be */

static _Atomic uint64_t last_id;

static _Thread_local struct own {
    uint64_t id;
    bool in_routine;
} own;

static void trace(struct sonde_thread *thread, enum sonde_event_type type, uint64_t id,
                  uint64_t ticks)
{
    if (thread->trace)
        sonde_trace_event(thread, &(struct sonde_event){.type = type, .id = id, .ticks = ticks});
}

static void follow_thread(const struct birth *birth)
{
    own = (struct own){birth->id, true};
    if (birth->made_by_mpi)
        sonde_life_announce_mpi_thread();
    sonde_modules_refresh();
    struct sonde_thread *thread = sonde_thread_attend();
    if (thread)
        sonde_unwinder_learn_stack(thread->unwinder);
}

static struct birth adopt(struct birth *given)
{
    int saved_errno = errno;
    struct birth birth = *given;
    sonde_guard_set(SONDE_GUARD_BUSY);
    /* The thread may have been cancelled already, but must get as far as its own code. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    free(given);
    if (birth.holds_signal)
        sonde_mask_inherit_hold();
    if (!birth.made_by_sonde) {
        follow_thread(&birth);
        sonde_guard_set(SONDE_GUARD_OPEN);
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return birth;
}

static void *run_thread(void *given)
{
    struct birth birth = adopt(given);
    void *result = birth.routine(birth.argument);
    own.in_routine = false;
    return result;
}

static int run_c11_thread(void *given)
{
    struct birth birth = adopt(given);
    int result = birth.c11_routine(birth.argument);
    own.in_routine = false;
    return result;
}

static bool is_in_mpi(uintptr_t sp)
{
    const struct sonde_path *call = sonde_threads_opaque_call(sp);
    return sonde_life_serves_mpi() || (call && sonde_kind_communicates(call->kind));
}

/* A library's constructor may make threads before sonde's own has run. */
static void start_recording_if_due(void)
{
    if (!start_is_settled && !sonde_process_is_bystander())
        sonde_process_start();
    start_is_settled = true;
}

/* A copy of `birth` for the new thread. NULL if it is to be left alone. */
static struct birth *prepare(struct birth birth, uintptr_t sp)
{
    int saved_errno = errno;
    birth.made_by_sonde = sonde_local.guard == SONDE_GUARD_BUSY;
    if (!birth.made_by_sonde) {
        start_recording_if_due();
        birth.made_by_mpi = is_in_mpi(sp);
    }
    birth.holds_signal = sonde_mask_is_held();
    enum sonde_guard guard = sonde_guard_enter(); /* this is no allocation of the program's */
    struct birth *copy = adopts_threads || birth.made_by_sonde ? malloc(sizeof *copy) : NULL;
    sonde_guard_set(guard);
    if (copy)
        *copy = birth;
    errno = saved_errno;
    return copy;
}

static int start_thread(pthread_t *handle, const pthread_attr_t *attributes, struct birth *birth)
{
    int result =
        birth->routine
            ? sonde_threads_real(SONDE_PTHREAD_CREATE)((uintptr_t)handle, (uintptr_t)attributes,
                                                       (uintptr_t)run_thread, (uintptr_t)birth)
            : sonde_threads_real(SONDE_THRD_CREATE)((uintptr_t)handle, (uintptr_t)run_c11_thread,
                                                    (uintptr_t)birth, 0);
    if (result != 0)
        free(birth);
    return result;
}

static int create(pthread_t *handle, const pthread_attr_t *attributes, struct birth *birth,
                  struct sonde_frame from)
{
    struct sonde_call call;
    if (!sonde_threads_begin(&call, birth->routine ? SONDE_PTHREAD_CREATE : SONDE_THRD_CREATE,
                             from))
        return start_thread(handle, attributes, birth);
    uint64_t id = birth->id = call.thread->trace ? ++last_id : 0;
    int result = start_thread(handle, attributes, birth);
    sonde_call_stop(&call);
    if (result == 0 && id)
        trace(call.thread, SONDE_EVENT_THREAD_CREATE, id, call.scope->start);
    sonde_call_end(&call);
    return result;
}

SONDE_EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                                void *(*routine)(void *), void *argument)
{
    struct sonde_frame from = SONDE_CALLER();
    struct birth *birth =
        prepare((struct birth){.routine = routine, .argument = argument}, from.sp);
    if (birth)
        return create(handle, attributes, birth, from);
    return sonde_threads_real(SONDE_PTHREAD_CREATE)((uintptr_t)handle, (uintptr_t)attributes,
                                                    (uintptr_t)routine, (uintptr_t)argument);
}

SONDE_EXPORT int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    struct sonde_frame from = SONDE_CALLER();
    struct birth *birth =
        prepare((struct birth){.c11_routine = routine, .argument = argument}, from.sp);
    if (birth)
        return create(handle, NULL, birth, from);
    return sonde_threads_real(SONDE_THRD_CREATE)((uintptr_t)handle, (uintptr_t)routine,
                                                 (uintptr_t)argument, 0);
}

static void start(void)
{
    start_is_settled = true;
    adopts_threads = true;
}

static void forget(void)
{
    adopts_threads = false;
    last_id = 0;
    sonde_threads_forget_ids();
    own = (struct own){0};
}

static void on_thread_start(struct sonde_thread *thread)
{
    trace(thread, SONDE_EVENT_THREAD_BEGIN, own.id, sonde_clock_ticks());
}

static void on_thread_end(struct sonde_thread *thread)
{
    if (own.in_routine)
        sonde_threads_count_cancelled(thread);
    trace(thread, SONDE_EVENT_THREAD_END, own.id, sonde_clock_ticks());
    if (thread->trace)
        sonde_threads_leave_id(pthread_self(), own.id);
    own = (struct own){0};
}

const struct sonde_adapter sonde_threads_adapter = {
    .feature = SONDE_FEATURE_SAMPLING | SONDE_FEATURE_THREADS | SONDE_FEATURE_FPE,
    .start = start,
    .forget = forget,
    .thread_start = on_thread_start,
    .thread_end = on_thread_end,
};
