/* Opens and closes the scopes of scopes.h. A team waits for most of these steps, so the usual case
 * is inline. The guard is busy. */
#ifndef SONDE_ADAPTERS_OPENMP_STACK_H
#define SONDE_ADAPTERS_OPENMP_STACK_H

#include "adapters/openmp/scopes.h"
#include "runtime/adapter.h"
#include "runtime/store.h"

/* The rare steps of what follows. */
void sonde_omp_observe_open(struct sonde_thread *thread, struct sonde_omp_scope *scope);
void sonde_omp_observe_close(struct sonde_omp_thread *self, struct sonde_omp_scope *scope,
                             uint64_t ticks);

SONDE_HOT bool sonde_omp_has_room(const struct sonde_thread *thread, const struct sonde_path *path,
                                  enum sonde_omp_construct construct)
{
    const struct sonde_scope *deepest = &thread->scopes[SONDE_OMP_MAX_WORK_DEPTH];
    if (construct == SONDE_OMP_FORK || construct == SONDE_OMP_CLOSING_BARRIER)
        return thread->scope <= deepest;
    return SONDE_LIKELY(thread->scope < deepest - 1) ||
           (path->holds_work && thread->scope < deepest);
}

/* Opens a scope. Walks from within it stop at the stack pointer `limit`; with UINTPTR_MAX, where
 * they stopped before. Returns NULL, and counts a loss, if `path` is NULL or there is no room. */
SONDE_HOT struct sonde_omp_scope *sonde_omp_open(struct sonde_omp_thread *self,
                                                 struct sonde_path *path,
                                                 enum sonde_omp_construct construct,
                                                 uintptr_t limit, struct sonde_omp_time now)
{
    struct sonde_thread *thread = self->thread;
    if (SONDE_UNLIKELY(!path || !sonde_omp_has_room(thread, path, construct))) {
        sonde_store_count_loss();
        return NULL;
    }
    struct sonde_omp_scope *scope = sonde_omp_top(self) + 1;
    const struct sonde_scope *outer = thread->scope;
    struct sonde_scope *inner = ++thread->scope;
    thread->live->inside = scope->node = inner->node = path->node;
    thread->live->entered = inner->start = now.ticks;
    inner->holds_work = path->holds_work;
    inner->frame.record = outer->frame.record;
    inner->frame.sp = limit < outer->frame.sp ? limit : outer->frame.sp;
    inner->return_address = outer->return_address;

    scope->path = path;
    scope->construct = construct;
    scope->began_paused = thread->paused;
    scope->observed = false;
    scope->began = scope->resumed = now.active;
    scope->share = construct == SONDE_OMP_PARALLEL ? scope : sonde_omp_share_at(scope - 1);
    if (SONDE_UNLIKELY(thread->observers) && !thread->paused)
        sonde_omp_observe_open(thread, scope);
    return scope;
}

/* Tells the adapters that follow calls of the scope's end, unless they know. */
SONDE_HOT void sonde_omp_stop_observing(struct sonde_omp_thread *self,
                                        struct sonde_omp_scope *scope)
{
    if (SONDE_UNLIKELY(scope->observed)) {
        sonde_adapters_call(self->thread, scope->path, false);
        scope->observed = false;
    }
}

SONDE_HOT void sonde_omp_count_scope(const struct sonde_omp_thread *self,
                                     const struct sonde_omp_scope *scope, struct sonde_omp_time now)
{
    uint64_t ticks = sonde_omp_elapsed(self, scope->resumed, now.active);
    if (SONDE_LIKELY(ticks) || !scope->began_paused || !self->thread->paused)
        sonde_omp_count(scope->path->calls, ticks);
}

/* Closes `scope`, which is the innermost, without counting it. */
SONDE_HOT void sonde_omp_pop(struct sonde_omp_thread *self, struct sonde_omp_scope *scope,
                             struct sonde_omp_time now)
{
    struct sonde_thread *thread = self->thread;
    if (SONDE_UNLIKELY(thread->observers))
        sonde_omp_observe_close(self, scope, now.ticks);
    struct sonde_rec_thread *live = thread->live;
    scope->node = 0;
    live->inside = (--thread->scope)->node;
    live->last_ticks = now.ticks;
    if (scope[-1].node)
        live->entered = now.ticks - sonde_omp_elapsed(self, scope[-1].resumed, now.active);
}

/* Closes and counts the innermost scope. */
void sonde_omp_close_top(struct sonde_omp_thread *self, struct sonde_omp_time now);

/* Closes and counts whatever is open within `scope`. */
SONDE_HOT void sonde_omp_close_within(struct sonde_omp_thread *self,
                                      const struct sonde_omp_scope *scope,
                                      struct sonde_omp_time now)
{
    while (SONDE_UNLIKELY(self->thread->scope > scope->runtime))
        sonde_omp_close_top(self, now);
}

/* The same, and then `scope` itself. */
SONDE_HOT void sonde_omp_close(struct sonde_omp_thread *self, struct sonde_omp_scope *scope,
                               struct sonde_omp_time now)
{
    if (SONDE_LIKELY(self->thread->scope == scope->runtime && sonde_omp_is_open(scope) &&
                     scope->construct != SONDE_OMP_TASK)) {
        sonde_omp_count_scope(self, scope, now);
        sonde_omp_pop(self, scope, now);
    } else {
        sonde_omp_close_within(self, scope - 1, now);
    }
}

#endif
