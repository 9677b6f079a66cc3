/* Decides what each allocation is charged to: --enable memory. */
#include "runtime/adapter.h"
#include "adapters/memory/heap_call.h"
#include "adapters/memory/ledger.h"
#include "adapters/memory/track.h"
#include "base/options.h"
#include "runtime/store.h"

#include <pthread.h>
#include <stdlib.h>

static _Thread_local struct own {
    uint32_t allocator; /* the node of the last call that reports its own block */
    bool has_ended;     /* the C library still allocates and frees, but no slot would be returned */
    volatile bool reached_wrapper;
} own;

/* The calling thread's state, if it has one. */
SONDE_HOT struct sonde_thread *known_thread(void)
{
    if (SONDE_LIKELY(!atomic_load_explicit(&sonde_local.thread->attention, memory_order_relaxed)))
        return sonde_local.thread;
    return sonde_thread_is_known() ? sonde_thread_attend() : NULL;
}

/* Within a call that holds none of the program's work, such as MPI's or fopen, a block is charged
 * to that call. This keeps the library's insides out of the tree. */
__attribute__((noinline)) static struct sonde_path *find_path(struct sonde_heap_call *call,
                                                              const struct sonde_region *region,
                                                              struct sonde_frame from, bool frees)
{
    struct sonde_thread *thread = frees || own.has_ended ? known_thread() : sonde_thread_attend();
    if (!thread || thread->paused)
        return NULL;
    sonde_thread_drop_left_scopes(thread, from.sp);
    if (!thread->scope->holds_work) {
        call->node = thread->scope->node == own.allocator ? 0 : thread->scope->node;
        return NULL;
    }
    /* Meeting a new library opens files, where a pending cancellation would take effect. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    struct sonde_path *path = sonde_path_find(thread, region, from);
    pthread_setcancelstate(cancel_state, NULL);
    return path;
}

bool sonde_heap_call_begin(struct sonde_heap_call *call, const struct sonde_region *region,
                           struct sonde_frame from, const void *old)
{
    enum sonde_guard guard = sonde_local.guard;
    if (SONDE_UNLIKELY(guard == SONDE_GUARD_BUSY || !*sonde_ledger_is_open)) {
        own.reached_wrapper = true;
        return false;
    }
    call->guard = guard;
    call->node = 0;
    call->old.key = 0;
    struct sonde_path *path = sonde_path_recall(sonde_local.thread, region, from);
    if (SONDE_UNLIKELY(!path)) {
        sonde_guard_set(SONDE_GUARD_BUSY);
        path = find_path(call, region, from, old);
    }
    if (old)
        sonde_ledger_take(SONDE_HEAP_PROCESS, (uintptr_t)old, &call->old);
    if (SONDE_LIKELY(path)) {
        own.allocator = call->node = path->node;
        sonde_call_enter(&call->call, sonde_local.thread, path, from, SONDE_TIME_ALL);
    } else {
        call->call = (struct sonde_call){0};
    }
    sonde_guard_set(guard);
    return call->node || call->old.key;
}

SONDE_HOT void book(const struct sonde_heap_call *call, struct sonde_thread *thread,
                    const void *block, size_t size)
{
    if (call->old.key && !block && size)
        sonde_ledger_put_back(call->old);
    else if (call->old.key)
        sonde_ledger_release(thread, SONDE_HEAP_PROCESS, &call->old);
    if (block && call->node && thread)
        sonde_ledger_add(thread, call->node, SONDE_HEAP_PROCESS, (uintptr_t)block, size);
}

void sonde_heap_call_end(struct sonde_heap_call *call, const void *block, size_t size)
{
    /* A copy whose constants the compiler can see. */
    struct sonde_call measured = {
        call->call.thread, call->call.path, call->call.scope, SONDE_TIME_ALL, true, 0};
    if (SONDE_LIKELY(measured.path)) {
        sonde_call_stop(&measured);
        book(call, sonde_local.thread, block, size);
        sonde_call_end(&measured);
    } else {
        sonde_guard_set(SONDE_GUARD_BUSY);
        book(call, known_thread(), block, size);
    }
    sonde_guard_set(call->guard);
}

void sonde_memory_allocating(uint32_t node)
{
    own.allocator = node;
}

void sonde_memory_allocated(uint32_t node, enum sonde_heap heap, uintptr_t name, uint64_t size)
{
    if (!*sonde_ledger_is_open || !node)
        return;
    enum sonde_guard guard = sonde_guard_enter();
    struct sonde_thread *thread = known_thread();
    if (thread && !thread->paused)
        sonde_ledger_add(thread, node, heap, name, size);
    sonde_guard_set(guard);
}

/* For a thread that has no state, or has yet to attend to a pause or a reset. */
__attribute__((noinline, cold)) static void free_in_steps(enum sonde_heap heap, uintptr_t name)
{
    struct sonde_block block = {0};
    sonde_ledger_take(heap, name, &block);
    if (block.key)
        sonde_ledger_release(known_thread(), heap, &block);
}

void sonde_memory_freed(enum sonde_heap heap, uintptr_t name)
{
    if (!*sonde_ledger_is_open)
        return;
    enum sonde_guard guard = sonde_guard_enter();
    struct sonde_thread *thread = sonde_local.thread;
    if (SONDE_LIKELY(!atomic_load_explicit(&thread->attention, memory_order_relaxed)))
        sonde_ledger_free(thread, heap, name);
    else
        free_in_steps(heap, name);
    sonde_guard_set(guard);
}

static bool malloc_is_wrapped(void)
{
    own.reached_wrapper = false;
    void *volatile probe = malloc(1);
    free(probe);
    return own.reached_wrapper;
}

static void start(void)
{
    if (!sonde_ledger_open()) {
        sonde_store_note("No allocation was recorded, for want of memory.");
        return;
    }
    sonde_store_property(SONDE_MEMORY_PROPERTY, "yes");
    if (!malloc_is_wrapped())
        sonde_store_note(
            "malloc was not measured: the executable has an allocator of its own, or "
            "LD_PRELOAD does not have libsonde-memory.so before all other allocators.");
}

static void on_moment(enum sonde_moment moment)
{
    if (!*sonde_ledger_is_open)
        return;
    struct sonde_thread *thread = moment == SONDE_MOMENT_FINISH ? known_thread() : NULL;
    if (thread)
        sonde_ledger_settle(thread);
    if (moment == SONDE_MOMENT_RESET)
        sonde_ledger_restart();
}

static void end_thread(struct sonde_thread *thread)
{
    (void)thread;
    own.has_ended = true;
}

const struct sonde_adapter sonde_memory_adapter = {
    .feature = SONDE_FEATURE_MEMORY,
    .start = start,
    .moment = on_moment,
    .forget = sonde_ledger_forget,
    .thread_end = end_thread,
};
