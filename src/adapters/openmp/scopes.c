#include "adapters/openmp/stack.h"

#include "base/pages.h"
#include "runtime/adapter.h"
#include "runtime/store.h"
#include "runtime/trace.h"

#include <errno.h>

static struct sonde_omp_thread *make_state(struct sonde_thread *thread)
{
    struct sonde_omp_thread *self = sonde_pages_alloc(sizeof *self);
    if (!self)
        return NULL;
    self->thread = thread;
    for (size_t i = 0; i < SONDE_MAX_SCOPES; i++)
        self->scopes[i].runtime = &thread->scopes[i];
    self->header = sonde_store_header();
    self->share_start =
        sonde_tally(thread, SONDE_REC_OPENMP_SHARE, 0, 0, sizeof *self->share_start);
    thread->parts[SONDE_PART_OPENMP] = self;
    return self;
}

struct sonde_omp_thread *sonde_omp_attend_slowly(enum sonde_guard guard)
{
    int saved_errno = errno;
    struct sonde_thread *thread = guard == SONDE_GUARD_BUSY ? NULL : sonde_thread_attend();
    struct sonde_omp_thread *self = thread ? thread->parts[SONDE_PART_OPENMP] : NULL;
    if (thread && !self)
        self = make_state(thread);
    if (self)
        self->guard = guard;
    else
        sonde_guard_set(guard);
    errno = saved_errno;
    return self;
}

struct sonde_omp_scope *sonde_omp_find(struct sonde_omp_thread *self,
                                       enum sonde_omp_construct first,
                                       enum sonde_omp_construct last)
{
    for (struct sonde_omp_scope *scope = sonde_omp_top(self); scope > self->scopes; scope--) {
        if (!sonde_omp_is_open(scope))
            continue;
        if (scope->construct >= first && scope->construct <= last)
            return scope;
        if (scope->construct == SONDE_OMP_PARALLEL || scope->construct == SONDE_OMP_TASK)
            break;
    }
    return NULL;
}

struct sonde_path *sonde_omp_path_from(struct sonde_omp_thread *self, struct sonde_frame from,
                                       const struct sonde_region *region)
{
    struct sonde_thread *thread = self->thread;
    const struct sonde_scope *outer = thread->scope;
    if (outer >= &thread->scopes[SONDE_OMP_MAX_WORK_DEPTH])
        return NULL;
    struct sonde_path *path = NULL;
    if (SONDE_LIKELY(sonde_frame_encloses(outer->frame, outer->return_address, from.sp)))
        path = sonde_path_cache_peek(&thread->cache, sonde_call_key(outer, region, from));
    if (SONDE_LIKELY(path))
        return path;
    bool paused = thread->paused;
    thread->paused = false;
    path = sonde_path_find(thread, region, from);
    thread->paused = paused;
    return path;
}

void sonde_omp_observe_open(struct sonde_thread *thread, struct sonde_omp_scope *scope)
{
    scope->observed = thread->observers & SONDE_OBSERVER_ADAPTERS;
    if (scope->observed)
        sonde_adapters_call(thread, scope->path, true);
    if (thread->trace)
        sonde_trace_enter(thread, thread->scope, false);
}

void sonde_omp_observe_close(struct sonde_omp_thread *self, struct sonde_omp_scope *scope,
                             uint64_t ticks)
{
    sonde_omp_stop_observing(self, scope);
    if (self->thread->trace && !scope->began_paused)
        sonde_trace_leave(self->thread, scope->runtime, ticks);
}

/* A task's node is not below the scopes that it interrupted, so its time must not be in them. Those
 * beyond the next task hear of it when that one ends. */
static void leave_out_task(struct sonde_omp_thread *self, struct sonde_omp_scope *task,
                           uint64_t end)
{
    uint64_t ticks = sonde_omp_elapsed(self, task->began, end);
    for (struct sonde_omp_scope *scope = task - 1; scope > self->scopes && scope != task->share;
         scope--) {
        if (!sonde_omp_is_open(scope))
            continue;
        scope->resumed = end - sonde_omp_elapsed(self, scope->resumed, end) + ticks;
        if (scope->construct == SONDE_OMP_TASK)
            break;
    }
}

void sonde_omp_close_top(struct sonde_omp_thread *self, struct sonde_omp_time now)
{
    struct sonde_omp_scope *scope = sonde_omp_top(self);
    if (SONDE_UNLIKELY(!sonde_omp_is_open(scope))) {
        self->thread->live->inside = (--self->thread->scope)->node;
        return;
    }
    sonde_omp_count_scope(self, scope, now);
    if (scope->construct == SONDE_OMP_TASK)
        leave_out_task(self, scope, now.active);
    sonde_omp_pop(self, scope, now);
}
