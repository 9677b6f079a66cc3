#include "adapters/threads/calls.h"

#include "adapters/sampling/life.h"
#include "runtime/process.h"

#include <dlfcn.h>

static const struct sonde_region regions[SONDE_THREAD_FUNCTIONS] = {
    [SONDE_PTHREAD_CREATE] = {"pthread_create", SONDE_KIND_THREAD, SONDE_CLASS_MANAGEMENT},
    [SONDE_PTHREAD_JOIN] = {"pthread_join", SONDE_KIND_THREAD, SONDE_CLASS_WAIT},
    [SONDE_PTHREAD_TIMEDJOIN] = {"pthread_timedjoin_np", SONDE_KIND_THREAD, SONDE_CLASS_WAIT},
    [SONDE_PTHREAD_CLOCKJOIN] = {"pthread_clockjoin_np", SONDE_KIND_THREAD, SONDE_CLASS_WAIT},
    [SONDE_MUTEX_LOCK] = {"pthread_mutex_lock", SONDE_KIND_THREAD, SONDE_CLASS_LOCK},
    [SONDE_MUTEX_TIMEDLOCK] = {"pthread_mutex_timedlock", SONDE_KIND_THREAD, SONDE_CLASS_LOCK},
    [SONDE_MUTEX_CLOCKLOCK] = {"pthread_mutex_clocklock", SONDE_KIND_THREAD, SONDE_CLASS_LOCK},
    [SONDE_RWLOCK_RDLOCK] = {"pthread_rwlock_rdlock", SONDE_KIND_THREAD, SONDE_CLASS_LOCK},
    [SONDE_RWLOCK_TIMEDRDLOCK] = {"pthread_rwlock_timedrdlock", SONDE_KIND_THREAD,
                                  SONDE_CLASS_LOCK},
    [SONDE_RWLOCK_CLOCKRDLOCK] = {"pthread_rwlock_clockrdlock", SONDE_KIND_THREAD,
                                  SONDE_CLASS_LOCK},
    [SONDE_RWLOCK_WRLOCK] = {"pthread_rwlock_wrlock", SONDE_KIND_THREAD, SONDE_CLASS_LOCK},
    [SONDE_RWLOCK_TIMEDWRLOCK] = {"pthread_rwlock_timedwrlock", SONDE_KIND_THREAD,
                                  SONDE_CLASS_LOCK},
    [SONDE_RWLOCK_CLOCKWRLOCK] = {"pthread_rwlock_clockwrlock", SONDE_KIND_THREAD,
                                  SONDE_CLASS_LOCK},
    [SONDE_SPIN_LOCK] = {"pthread_spin_lock", SONDE_KIND_THREAD, SONDE_CLASS_LOCK},
    [SONDE_COND_WAIT] = {"pthread_cond_wait", SONDE_KIND_THREAD, SONDE_CLASS_WAIT},
    [SONDE_COND_TIMEDWAIT] = {"pthread_cond_timedwait", SONDE_KIND_THREAD, SONDE_CLASS_WAIT},
    [SONDE_COND_CLOCKWAIT] = {"pthread_cond_clockwait", SONDE_KIND_THREAD, SONDE_CLASS_WAIT},
    [SONDE_BARRIER_WAIT] = {"pthread_barrier_wait", SONDE_KIND_THREAD, SONDE_CLASS_BARRIER},
    [SONDE_SEM_WAIT] = {"sem_wait", SONDE_KIND_THREAD, SONDE_CLASS_WAIT},
    [SONDE_SEM_TIMEDWAIT] = {"sem_timedwait", SONDE_KIND_THREAD, SONDE_CLASS_WAIT},
    [SONDE_SEM_CLOCKWAIT] = {"sem_clockwait", SONDE_KIND_THREAD, SONDE_CLASS_WAIT},
    [SONDE_THRD_CREATE] = {"thrd_create", SONDE_KIND_THREAD, SONDE_CLASS_MANAGEMENT},
    [SONDE_THRD_JOIN] = {"thrd_join", SONDE_KIND_THREAD, SONDE_CLASS_WAIT},
    [SONDE_MTX_LOCK] = {"mtx_lock", SONDE_KIND_THREAD, SONDE_CLASS_LOCK},
    [SONDE_MTX_TIMEDLOCK] = {"mtx_timedlock", SONDE_KIND_THREAD, SONDE_CLASS_LOCK},
    [SONDE_CND_WAIT] = {"cnd_wait", SONDE_KIND_THREAD, SONDE_CLASS_WAIT},
    [SONDE_CND_TIMEDWAIT] = {"cnd_timedwait", SONDE_KIND_THREAD, SONDE_CLASS_WAIT},
};

void *sonde_threads_reals[SONDE_THREAD_FUNCTIONS];

static _Thread_local struct sonde_path *last_begun;

sonde_threads_real_call *sonde_threads_find_real(enum sonde_thread_function function)
{
    void **cache = &sonde_threads_reals[function];
#ifdef __x86_64__
    /* Before glibc 2.36, dlsym finds the older generation of these. */
    bool has_generations = function == SONDE_COND_WAIT || function == SONDE_COND_TIMEDWAIT;
    if (has_generations && !__atomic_load_n(cache, __ATOMIC_RELAXED))
        __atomic_store_n(cache, dlvsym(RTLD_NEXT, regions[function].name, "GLIBC_2.3.2"),
                         __ATOMIC_RELAXED);
#endif
    return (sonde_threads_real_call *)sonde_next(cache, regions[function].name);
}

/* Done early, since the thread that holds the loader's lock may be the one that is waited for. */
__attribute__((constructor)) static void find_reals(void)
{
    for (enum sonde_thread_function i = 0; i < SONDE_THREAD_FUNCTIONS; i++)
        sonde_threads_real(i);
}

/* The innermost call that code at `sp` is inside, if it holds no work; else NULL. */
static const struct sonde_scope *opaque_scope(const struct sonde_thread *thread, uintptr_t sp)
{
    const struct sonde_scope *scope = thread->scope;
    while (!sonde_frame_encloses(scope->frame, scope->return_address, sp))
        scope--;
    return scope->holds_work ? NULL : scope;
}

const struct sonde_path *sonde_threads_opaque_call(uintptr_t sp)
{
    const struct sonde_thread *thread = sonde_local.thread;
    enum sonde_guard guard = sonde_guard_enter();
    const struct sonde_scope *scope = sonde_thread_is_known() ? opaque_scope(thread, sp) : NULL;
    uint64_t path = scope ? sonde_map_get(&thread->paths, scope->node, 0) : 0;
    sonde_guard_set(guard);
    return (const struct sonde_path *)path;
}

bool sonde_threads_begin(struct sonde_call *call, enum sonde_thread_function function,
                         struct sonde_frame from)
{
    if (sonde_local.guard != SONDE_GUARD_OPEN || !sonde_thread_is_known() ||
        opaque_scope(sonde_local.thread, from.sp) || sonde_life_serves_mpi() ||
        !(sonde_process_options()->features & SONDE_FEATURE_THREADS) ||
        !sonde_call_begin(call, &regions[function], from, SONDE_TIME_ALL))
        return false;
    last_begun = call->path;
    return true;
}

int sonde_threads_call(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,
                       enum sonde_thread_function function)
{
    sonde_threads_real_call *real = sonde_threads_real(function);
    struct sonde_call call;
    if (!sonde_threads_begin(&call, function, SONDE_CALLER()))
        return real(a, b, c, d);
    int result = real(a, b, c, d);
    sonde_call_stop(&call);
    sonde_call_end(&call);
    return result;
}

/* A cleanup handler would be more exact, but a longjmp out of the wait would leave it dangling. */
void sonde_threads_count_cancelled(struct sonde_thread *thread)
{
    if (!last_begun || thread->scope->node != last_begun->node)
        return;
    struct sonde_call call = {thread, last_begun, thread->scope, SONDE_TIME_ALL, true, 0};
    sonde_call_stop(&call);
    sonde_call_end(&call);
    sonde_guard_set(SONDE_GUARD_BUSY);
}
