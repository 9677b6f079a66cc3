/* Measures one call of the program's, with its whole path. This is the hot path. A wrapper does:
 *
 *     struct sonde_call call;
 *     if (!sonde_call_begin(&call, &region, SONDE_CALLER(), SONDE_TIME_ALL))
 *         return real(...);
 *     result = real(...);
 *     sonde_call_stop(&call);
 *     ... add bytes and further tallies ...
 *     sonde_call_end(&call);
 *
 * Once a path is known there is no lock, atomic update, allocation or system call. errno is kept.
 */
#ifndef SONDE_RUNTIME_CALL_H
#define SONDE_RUNTIME_CALL_H

#include "runtime/clock.h"
#include "runtime/tally.h"
#include "runtime/trace.h"
#include "runtime/tree.h"

/* Where the function that uses it was called from. A macro, since it speaks of that function. */
#define SONDE_CALLER()                                                                             \
    ((struct sonde_frame){__builtin_frame_address(0), (uintptr_t)__builtin_dwarf_cfa()})

/* One thread's view of one REGION node. It lasts as long as the thread's slot. */
struct sonde_path {
    struct sonde_rec_calls *calls;
    uint32_t node;
    bool holds_work;
    uint8_t kind; /* enum sonde_region_kind */
    uint16_t polls_to_skip;
    struct sonde_rec_tally *detail; /* the last result of sonde_path_detail */
    /* What its adapter last added to `detail`, in two words of its own. The second is then not 0,
     * until a reset. */
    uint64_t last_amount, last_sort;
    struct sonde_rec_tally *peer; /* another that its adapter keeps at hand; at first the calls */
    uint64_t polls_skipped;       /* between the last timed poll and the next */
    uint64_t last_poll_end;
    uint64_t unclaimed_ticks; /* around untimed polls, beyond what has been put down to them */
};

enum sonde_timing {
    SONDE_TIME_ALL,
    SONDE_TIME_SOME, /* for polls: all are counted, and frequent ones are timed by sample */
};

/* What a wrapper knows about its thread's observers when it is compiled. One that knows them also
 * knows that the clock is the cycle counter. */
enum sonde_observers_known {
    SONDE_OBSERVERS_UNKNOWN,
    SONDE_OBSERVERS_NONE,
    SONDE_OBSERVERS_TRACE_ONLY,
};

SONDE_HOT uint64_t sonde_ticks_knowing(enum sonde_observers_known known)
{
    return known == SONDE_OBSERVERS_UNKNOWN ? sonde_clock_ticks() : sonde_arch_ticks();
}

struct sonde_call {
    struct sonde_thread *thread;
    struct sonde_path *path;
    struct sonde_scope *scope;
    enum sonde_timing timing;
    bool timed;
    uint64_t ticks; /* after sonde_call_stop: what the call adds to its path's time */
};

SONDE_HOT struct sonde_path_key sonde_call_key(const struct sonde_scope *outer,
                                               const struct sonde_region *region,
                                               struct sonde_frame from)
{
    return (struct sonde_path_key){from.record[1], from.sp, region, outer->frame.sp, outer->node};
}

/* The path of a call from a recently seen stack that has fewer than `max_depth` scopes around it;
 * else NULL. The guard is busy. */
SONDE_HOT struct sonde_path *sonde_path_peek(const struct sonde_thread *thread,
                                             const struct sonde_region *region,
                                             struct sonde_frame from, size_t max_depth)
{
    static const struct sonde_scope outermost = {.frame.sp = UINTPTR_MAX}; /* spares two loads */
    const struct sonde_scope *outer = thread->scope;
    const struct sonde_path_entry *entry = NULL;
    if (SONDE_LIKELY(outer == thread->scopes))
        entry = sonde_path_cache_recent(&thread->cache, sonde_call_key(&outermost, region, from));
    else if (SONDE_LIKELY(outer < &thread->scopes[max_depth]) &&
             SONDE_LIKELY(sonde_frame_encloses(outer->frame, outer->return_address, from.sp)))
        entry = sonde_path_cache_recent(&thread->cache, sonde_call_key(outer, region, from));
    return SONDE_LIKELY(entry) ? sonde_path_cache_follow(&thread->cache, entry) : NULL;
}

/* Whether the guard is open, the thread needs no attention, and it has just the known observers. */
SONDE_HOT bool sonde_thread_is_as_known(const struct sonde_thread *thread,
                                        enum sonde_observers_known known)
{
    unsigned demands = known == SONDE_OBSERVERS_UNKNOWN
                           ? atomic_load_explicit(&thread->attention, memory_order_relaxed)
                           : atomic_load_explicit(&thread->demands, memory_order_relaxed);
    unsigned expected = known == SONDE_OBSERVERS_TRACE_ONLY ? SONDE_OBSERVER_TRACE : 0;
    return !((demands ^ expected) | sonde_local.guard);
}

SONDE_HOT struct sonde_path *sonde_path_recall_knowing(struct sonde_thread *thread,
                                                       const struct sonde_region *region,
                                                       struct sonde_frame from,
                                                       enum sonde_observers_known known)
{
    if (SONDE_UNLIKELY(!sonde_thread_is_as_known(thread, known)))
        return NULL;
    sonde_guard_set(SONDE_GUARD_BUSY);
    struct sonde_path *path = sonde_path_peek(thread, region, from, SONDE_MAX_SCOPES - 1);
    if (SONDE_UNLIKELY(!path))
        sonde_guard_set(SONDE_GUARD_OPEN);
    return path;
}

/* The path of a call from a recently seen stack, with the guard now busy; else NULL. */
SONDE_HOT struct sonde_path *sonde_path_recall(struct sonde_thread *thread,
                                               const struct sonde_region *region,
                                               struct sonde_frame from)
{
    return sonde_path_recall_knowing(thread, region, from, SONDE_OBSERVERS_UNKNOWN);
}

/* The path of any call, by a walk of the stack if need be. NULL if the call is not to be recorded:
 * in a pause, or for want of memory. The guard is busy, and `thread` has just been attended. */
SONDE_EXPORT struct sonde_path *sonde_path_find(struct sonde_thread *thread,
                                                const struct sonde_region *region,
                                                struct sonde_frame from);

/* The thread's path for a REGION node that is already in the tree, such as one that another thread
 * opened. NULL for want of memory. The guard is busy. */
SONDE_EXPORT struct sonde_path *sonde_path_of_node(struct sonde_thread *thread, uint32_t node,
                                                   const struct sonde_region *region);

/* For a reset: clears the thread's tallies, and what its paths remember of them. */
void sonde_paths_reset(struct sonde_thread *thread);

/* sonde_path_find for a caller that has not touched the guard; it is busy afterwards if there is a
 * path.
 */
SONDE_EXPORT struct sonde_path *sonde_path_find_guarded(const struct sonde_region *region,
                                                        struct sonde_frame from);

/* Take the place of the clock's start, and follow the call, where the thread has observers. */
SONDE_EXPORT bool sonde_observe_enter(struct sonde_thread *thread, struct sonde_path *path,
                                      enum sonde_timing timing);
SONDE_EXPORT void sonde_observe_leave(struct sonde_thread *thread, struct sonde_path *path,
                                      const struct sonde_scope *scope, bool timed);

SONDE_HOT void sonde_call_enter_knowing(struct sonde_call *call, struct sonde_thread *thread,
                                        struct sonde_path *path, struct sonde_frame from,
                                        enum sonde_timing timing, enum sonde_observers_known known)
{
    struct sonde_scope *scope = ++thread->scope;
    struct sonde_rec_thread *live = thread->live;
    /* Wrappers of the usual cases measure calls, never the program's own work. */
    scope->holds_work = known == SONDE_OBSERVERS_UNKNOWN && path->holds_work;
    live->inside = scope->node = path->node;
    scope->frame = from;
    scope->return_address = from.record[1];

    bool timed = timing == SONDE_TIME_ALL ||
                 (known == SONDE_OBSERVERS_NONE ? SONDE_UNLIKELY(!path->polls_to_skip)
                                                : !path->polls_to_skip);
    *call = (struct sonde_call){thread, path, scope, timing, timed, 0};
    if (known == SONDE_OBSERVERS_UNKNOWN && SONDE_UNLIKELY(thread->observers)) {
        call->timed = sonde_observe_enter(thread, path, timing) || timing == SONDE_TIME_ALL;
    } else if (timed) {
        live->entered = scope->start = sonde_ticks_knowing(known);
        if (known == SONDE_OBSERVERS_TRACE_ONLY)
            sonde_trace_enter_inline(thread, scope, timing == SONDE_TIME_SOME);
    } else {
        path->polls_to_skip--;
    }
    sonde_guard_set(SONDE_GUARD_OPEN);
}

/* Starts the clock for a call on `path`, and opens the guard. */
SONDE_HOT void sonde_call_enter(struct sonde_call *call, struct sonde_thread *thread,
                                struct sonde_path *path, struct sonde_frame from,
                                enum sonde_timing timing)
{
    sonde_call_enter_knowing(call, thread, path, from, timing, SONDE_OBSERVERS_UNKNOWN);
}

/* False if the call is not to be recorded, in which case nothing more is to be done. */
SONDE_HOT bool sonde_call_begin(struct sonde_call *call, const struct sonde_region *region,
                                struct sonde_frame from, enum sonde_timing timing)
{
    struct sonde_path *path = sonde_path_recall(sonde_local.thread, region, from);
    if (SONDE_UNLIKELY(!path) && !(path = sonde_path_find_guarded(region, from)))
        return false;
    sonde_call_enter(call, sonde_local.thread, path, from, timing);
    return true;
}

/* What a timed poll adds to its path's time: its own, and an estimate for those skipped before. */
SONDE_EXPORT uint64_t sonde_poll_weigh(struct sonde_thread *thread, struct sonde_path *path,
                                       uint64_t ticks, uint64_t end);

/* The ticks from `start` to `end`, which also widen the extremes in `calls`. */
SONDE_HOT uint64_t sonde_call_length(struct sonde_rec_calls *calls, uint64_t start, uint64_t end)
{
    uint64_t ticks = end - start;
    if (SONDE_UNLIKELY(ticks > calls->max) || SONDE_UNLIKELY(~ticks > calls->inverted_min)) {
        ticks = (int64_t)ticks < 0 ? 0 : ticks; /* a pause can put the start after the end */
        sonde_tally_extremes(&calls->inverted_min, &calls->max, ticks);
    }
    return ticks;
}

SONDE_HOT void sonde_call_stop_knowing(struct sonde_call *call, enum sonde_observers_known known)
{
    uint64_t end = call->timed ? sonde_ticks_knowing(known) : 0;
    struct sonde_thread *thread = call->thread;
    struct sonde_rec_calls *calls = call->path->calls;
    sonde_guard_set(SONDE_GUARD_BUSY);
    if (SONDE_UNLIKELY(atomic_load_explicit(&thread->attention, memory_order_relaxed)))
        sonde_thread_attend();
    if (!call->timed) {
        calls->untimed++;
        return;
    }
    thread->live->last_ticks = end;
    uint64_t ticks = sonde_call_length(calls, call->scope->start, end);
    call->ticks =
        call->timing == SONDE_TIME_ALL ? ticks : sonde_poll_weigh(thread, call->path, ticks, end);
}

/* Stops the clock and sets the guard to busy. */
SONDE_HOT void sonde_call_stop(struct sonde_call *call)
{
    sonde_call_stop_knowing(call, SONDE_OBSERVERS_UNKNOWN);
}

SONDE_HOT void sonde_call_end_knowing(const struct sonde_call *call,
                                      enum sonde_observers_known known)
{
    struct sonde_thread *thread = call->thread;
    struct sonde_rec_calls *calls = call->path->calls;
    struct sonde_scope *outer = call->scope - 1;
    if (call->timed)
        calls->ticks += call->ticks;
    atomic_signal_fence(memory_order_seq_cst);
    calls->calls++;
    if (known == SONDE_OBSERVERS_UNKNOWN && SONDE_UNLIKELY(thread->observers))
        sonde_observe_leave(thread, call->path, call->scope, call->timed);
    /* The child of a fork, whose trace is its parent's, has lost its observers. */
    if (known == SONDE_OBSERVERS_TRACE_ONLY && call->timed && SONDE_LIKELY(thread->observers))
        sonde_trace_leave_inline(thread, call->scope, thread->live->last_ticks);
    thread->scope = outer;
    thread->live->inside = outer->node;
    sonde_guard_set(SONDE_GUARD_OPEN);
}

/* Counts the call, last of all so that a counted call is a whole one, and opens the guard. */
SONDE_HOT void sonde_call_end(const struct sonde_call *call)
{
    sonde_call_end_knowing(call, SONDE_OBSERVERS_UNKNOWN);
}

/* sonde_tally for the path's node, quicker where the type and key are those of the last call. */
SONDE_HOT void *sonde_path_detail(struct sonde_thread *thread, struct sonde_path *path,
                                  enum sonde_rec_type type, uint64_t key, size_t size)
{
    if (SONDE_UNLIKELY(path->detail->key != key || path->detail->entry.type != type)) {
        path->detail = sonde_tally(thread, type, path->node, key, size);
        path->last_sort = 0;
    }
    return path->detail;
}

#endif
