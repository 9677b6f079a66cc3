/* A thread's open stretches, and the usual case of their beginning and end, to be inlined.
 *
 * They have a stack of their own beside the thread's scopes, since the owner of an outer scope may
 * drop a stretch's scope without a word, and since a stretch that is too deep has none. */
#ifndef SONDE_RUNTIME_STRETCH_STACK_H
#define SONDE_RUNTIME_STRETCH_STACK_H

#include "runtime/call.h"
#include "runtime/stretch.h"

enum {
    /* However many ends a program forgets, scopes are left for its calls. */
    SONDE_MAX_STRETCH_DEPTH = SONDE_MAX_SCOPES * 3 / 4
};

/* The thread's SONDE_PART_USER is its innermost one. The outermost stands for the thread. */
struct sonde_stretch {
    const struct sonde_region *region; /* of a value of a parameter: the parameter's own */
    /* Past all of the thread's scopes unless it is being measured, which fails the quick tests. */
    struct sonde_scope *scope;
    struct sonde_path *path;
    bool dormant;     /* it began in a pause, and the observers have not heard of it */
    uint32_t repeats; /* without a scope: how many begins it stands for */
    /* Once it has ended: its scope, which has to wait for those within it to go. Else NULL. */
    struct sonde_scope *remains;
};

SONDE_EXPORT void sonde_stretch_begin_slowly(const struct sonde_region *region,
                                             struct sonde_frame from);
SONDE_EXPORT void sonde_stretch_end_slowly(const struct sonde_region *region);

/* sonde_stretch_named_by, where the guard is busy. */
const struct sonde_region *sonde_stretch_named_busy(const char *name, size_t length,
                                                    enum sonde_region_kind kind);

/* Begins a stretch directly below the innermost scope, without the frames in between. */
void sonde_stretch_begin_below(const struct sonde_region *region);

/* Whether the calling thread is inside a stretch of this region. */
bool sonde_stretch_is_open(const struct sonde_region *region);

/* Chooses the region for a value of a parameter that is to go below the node `parent`. */
typedef const struct sonde_region *sonde_value_chooser(void *context, struct sonde_thread *thread,
                                                       uint32_t parent);

/* Puts the rest of the innermost stretch under a value of `parameter`, in place of its last value.
 * `function` is NULL, or the scope of an instrumented function, which may stand in for the stretch.
 * `choose` runs with the guard busy. */
SONDE_EXPORT void sonde_stretch_split(const struct sonde_region *parameter,
                                      const struct sonde_scope *function,
                                      sonde_value_chooser *choose, void *context);

/* Opens the scope, but for its start. The guard is busy. */
SONDE_HOT struct sonde_scope *sonde_stretch_push(struct sonde_thread *thread,
                                                 const struct sonde_region *region,
                                                 struct sonde_path *path)
{
    struct sonde_stretch *stretch = (struct sonde_stretch *)thread->parts[SONDE_PART_USER] + 1;
    struct sonde_scope *scope = thread->scope + 1;
    scope->frame = scope[-1].frame;
    scope->return_address = scope[-1].return_address;
    scope->holds_work = true;
    thread->live->inside = scope->node = path->node;
    stretch->region = region;
    stretch->scope = scope;
    stretch->path = path;
    thread->parts[SONDE_PART_USER] = stretch;
    return thread->scope = scope;
}

SONDE_HOT void sonde_stretch_count(struct sonde_rec_calls *calls, uint64_t start, uint64_t end)
{
    calls->ticks += sonde_call_length(calls, start, end);
    atomic_signal_fence(memory_order_seq_cst);
    calls->calls++;
}

SONDE_HOT void sonde_stretch_leave_scope(struct sonde_thread *thread, struct sonde_scope *scope)
{
    thread->scope = scope - 1;
    thread->live->inside = scope[-1].node;
    thread->live->entered = scope[-1].start;
}

/* The thread's innermost stretch, with the guard now busy; or NULL if there is more to see to. */
SONDE_HOT struct sonde_stretch *sonde_stretch_top(const struct sonde_thread *thread)
{
    if (SONDE_UNLIKELY(!sonde_thread_is_as_known(thread, SONDE_OBSERVERS_UNKNOWN)))
        return NULL;
    sonde_guard_set(SONDE_GUARD_BUSY);
    struct sonde_stretch *top = thread->parts[SONDE_PART_USER];
    if (SONDE_UNLIKELY(!top))
        sonde_guard_set(SONDE_GUARD_OPEN);
    return top;
}

/* For these two the clock must be the cycle counter. Each returns false, having done nothing, where
 * its slow counterpart is needed. */

SONDE_HOT bool sonde_stretch_begin_quickly(const struct sonde_region *region,
                                           struct sonde_frame from)
{
    struct sonde_thread *thread = sonde_local.thread;
    const struct sonde_stretch *top = sonde_stretch_top(thread);
    if (SONDE_UNLIKELY(!top))
        return false;
    struct sonde_path *path = SONDE_LIKELY(top->scope <= thread->scope)
                                  ? sonde_path_peek(thread, region, from, SONDE_MAX_STRETCH_DEPTH)
                                  : NULL;
    if (SONDE_LIKELY(path)) {
        struct sonde_rec_thread *live = thread->live;
        struct sonde_scope *scope = sonde_stretch_push(thread, region, path);
        if (SONDE_UNLIKELY(thread->observers))
            sonde_observe_enter(thread, path, SONDE_TIME_ALL);
        else
            live->entered = scope->start = sonde_arch_ticks();
    }
    sonde_guard_set(SONDE_GUARD_OPEN);
    return path;
}

SONDE_HOT bool sonde_stretch_end_quickly(const struct sonde_region *region)
{
    uint64_t end = sonde_arch_ticks();
    struct sonde_thread *thread = sonde_local.thread;
    struct sonde_stretch *top = sonde_stretch_top(thread);
    if (SONDE_UNLIKELY(!top))
        return false;
    struct sonde_scope *scope = thread->scope;
    bool is_top = SONDE_LIKELY(top->region == region) && SONDE_LIKELY(top->scope == scope) &&
                  SONDE_LIKELY(top->path->node == scope->node) && SONDE_LIKELY(!thread->observers);
    if (is_top) {
        struct sonde_rec_calls *calls = top->path->calls;
        thread->parts[SONDE_PART_USER] = top - 1;
        thread->live->last_ticks = end;
        sonde_stretch_leave_scope(thread, scope);
        sonde_stretch_count(calls, scope->start, end);
    }
    sonde_guard_set(SONDE_GUARD_OPEN);
    return is_top;
}

#endif
