#include "runtime/thread.h"

#include "base/lock.h"
#include "base/pages.h"
#include "runtime/adapter.h"
#include "runtime/call.h"
#include "runtime/control.h"
#include "runtime/store.h"
#include "runtime/stretch.h"
#include "runtime/trace.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    OWN_SLOTS = 64, /* later threads reuse the slots of those that have ended */
    MAX_MEMO = 16 * 1024
};

static struct sonde_thread stand_in = {.attention = true};

_Thread_local struct sonde_local sonde_local = {.thread = &stand_in};

static struct threads {
    struct sonde_lock lock;
    _Atomic(struct sonde_thread *) all; /* never freed, so the list can be read without the lock */
    size_t count;
    bool started;
} threads;

static pthread_key_t exit_key;
static bool has_exit_key;

static void end_thread(void *state)
{
    struct sonde_thread *thread = state;
    if (thread != sonde_local.thread)
        return; /* the parent's, in the child of a fork */
    enum sonde_guard guard = sonde_guard_enter();
    if (guard == SONDE_GUARD_BUSY)
        sonde_store_note_abandonment();
    sonde_stretches_end_within(sonde_thread_attend(), thread->scopes);
    sonde_adapters_thread(thread, false);
    sonde_trace_thread_end(thread);
    sonde_local.thread = &stand_in;
    thread->live->inside = 0;
    sonde_path_cache_flush(&thread->cache);
    sonde_map_free(&thread->memo);
    sonde_unwinder_destroy(thread->unwinder);
    sonde_lock(&threads.lock);
    thread->ended = true;
    sonde_unlock(&threads.lock);
    sonde_guard_set(guard);
}

static struct sonde_thread *reuse_slot(void)
{
    if (threads.count < OWN_SLOTS)
        return NULL;
    struct sonde_thread *thread = threads.all;
    while (thread && !thread->ended)
        thread = thread->next;
    return thread;
}

static struct sonde_thread *add_slot(void)
{
    uint32_t id = 0;
    struct sonde_thread *thread = sonde_pages_alloc(sizeof *thread);
    if (!thread)
        return NULL;
    thread->live = sonde_store_begin(SONDE_REC_THREAD, sizeof *thread->live, &id);
    if (!thread->live) {
        sonde_pages_free(thread, sizeof *thread);
        return NULL;
    }
    thread->live->id = id;
    sonde_store_commit();

    static const uintptr_t outermost_record[2];
    thread->scopes[0].frame = (struct sonde_frame){outermost_record, UINTPTR_MAX};
    thread->scopes[0].holds_work = true;
    thread->random = id;
    thread->next = threads.all;
    threads.all = thread;
    threads.count++;
    return thread;
}

static struct sonde_thread *take_slot(void)
{
    sonde_lock(&threads.lock);
    struct sonde_thread *thread = reuse_slot();
    if (!thread)
        thread = add_slot();
    if (thread)
        thread->ended = false;
    sonde_unlock(&threads.lock);
    return thread;
}

/* Calls in progress must not include a pause, nor the time before a reset. */
static void catch_up_scopes(struct sonde_thread *thread, const struct sonde_control *now,
                            bool was_reset)
{
    for (struct sonde_scope *scope = thread->scope; scope > thread->scopes; scope--) {
        if (was_reset)
            scope->start = now->reset_ticks + (now->paused_ticks - now->paused_ticks_at_reset);
        else
            scope->start += now->paused_ticks - thread->paused_ticks;
    }
    thread->paused_ticks = now->paused_ticks;
}

static void catch_up(struct sonde_thread *thread)
{
    thread->attention = false;
    struct sonde_control now = sonde_control_read();

    bool was_reset = thread->live->generation != now.generation;
    catch_up_scopes(thread, &now, was_reset);
    if (was_reset) {
        sonde_paths_reset(thread);
        atomic_signal_fence(memory_order_seq_cst);
        thread->live->generation = now.generation;
    }
    if (now.unloading || thread->unloads != now.unloads) {
        sonde_path_cache_flush(&thread->cache);
        sonde_map_free(&thread->memo);
        thread->unloads = now.unloads;
    }
    bool resumes = thread->paused && !now.paused_since;
    thread->paused = now.paused_since != 0;
    if (resumes)
        sonde_stretches_wake(thread);
    if (thread->paused || now.unloading)
        atomic_store_explicit(&thread->attention, true, memory_order_relaxed);
}

static struct sonde_thread *begin_thread(void)
{
    struct sonde_unwinder *unwinder = sonde_unwinder_create();
    struct sonde_thread *thread = unwinder ? take_slot() : NULL;
    if (!thread) {
        if (unwinder)
            sonde_unwinder_destroy(unwinder);
        sonde_store_count_loss();
        return NULL;
    }
    thread->unwinder = unwinder;
    thread->scope = thread->scopes;
    thread->live->tid = (int32_t)syscall(SYS_gettid);
    thread->live->threads++;
    if (has_exit_key)
        pthread_setspecific(exit_key, thread);
    sonde_local.thread = thread;
    catch_up(thread);
    sonde_trace_thread_start(thread);
    sonde_adapters_thread(thread, true);
    return thread;
}

struct sonde_thread *sonde_thread_attend(void)
{
    struct sonde_thread *thread = sonde_local.thread;
    if (thread == &stand_in)
        return threads.started ? begin_thread() : NULL;
    /* A paused thread keeps its flag up, but need not look further until the pause is over. */
    bool still_paused = thread->paused && sonde_control_is_paused();
    if (thread->attention && !(still_paused && thread->scope == thread->scopes))
        catch_up(thread);
    return thread;
}

void sonde_thread_drop_left_scopes(struct sonde_thread *thread, uintptr_t sp)
{
    while (!sonde_frame_encloses(thread->scope->frame, thread->scope->return_address, sp))
        thread->scope--;
    thread->live->inside = thread->scope->node;
}

void sonde_thread_remember(struct sonde_thread *thread, uint64_t a, uint64_t b, uint64_t value)
{
    if (thread == &stand_in)
        return;
    if (thread->memo.count >= MAX_MEMO)
        sonde_map_free(&thread->memo);
    sonde_map_put(&thread->memo, a, b, value);
}

struct sonde_thread *sonde_threads_all(void)
{
    return threads.all;
}

void sonde_threads_alert(void)
{
    for (struct sonde_thread *thread = threads.all; thread; thread = thread->next)
        thread->attention = true;
}

void sonde_threads_start(void)
{
    if (!has_exit_key)
        has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
    threads.started = true;

    enum sonde_guard guard = sonde_guard_enter();
    struct sonde_thread *first = sonde_thread_attend();
    if (first)
        sonde_unwinder_learn_stack(first->unwinder);
    sonde_guard_set(guard);
}

void sonde_threads_forget(void)
{
    threads = (struct threads){0};
    if (sonde_thread_is_known())
        sonde_local.thread->observers =
            0; /* a call in progress must not reach the parent's trace */
    sonde_local.thread = &stand_in;
}
