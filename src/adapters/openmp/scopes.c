#include "adapters/openmp/scopes.h"

#include "base/pages.h"
#include "runtime/adapter.h"
#include "runtime/process.h"
#include "runtime/store.h"
#include "runtime/trace.h"

#include <errno.h>

enum {
    /* Work may go deeper than the rest, so that the deepest scope is never a wait with tasks in it.
     */
    MAX_WORK_DEPTH = SONDE_MAX_SCOPES - 4,
    MAX_WAIT_DEPTH = MAX_WORK_DEPTH - 1
};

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

struct sonde_path *sonde_omp_path_below(struct sonde_omp_thread *self, uint32_t parent,
                                        const struct sonde_region *region)
{
    struct sonde_thread *thread = self->thread;
    struct sonde_path *path =
        (void *)sonde_map_get(&thread->memo, (uintptr_t)region, ~(uint64_t)parent);
    if (SONDE_LIKELY(path))
        return path;
    int saved_errno = errno;
    uint32_t node = sonde_tree_call(parent, region);
    path = node ? sonde_path_of_node(thread, node, region) : NULL;
    if (path)
        sonde_thread_remember(thread, (uintptr_t)region, ~(uint64_t)parent, (uintptr_t)path);
    errno = saved_errno;
    return path;
}

struct sonde_path *sonde_omp_path_from(struct sonde_omp_thread *self, struct sonde_frame from,
                                       const struct sonde_region *region)
{
    struct sonde_thread *thread = self->thread;
    if (thread->scope - thread->scopes >= MAX_WORK_DEPTH)
        return NULL;
    bool paused = thread->paused;
    thread->paused = false;
    struct sonde_path *path = sonde_path_find(thread, region, from);
    thread->paused = paused;
    return path;
}

static bool has_room(const struct sonde_omp_thread *self, const struct sonde_path *path,
                     enum sonde_omp_construct construct)
{
    ptrdiff_t depth = self->thread->scope - self->thread->scopes;
    if (construct == SONDE_OMP_FORK || construct == SONDE_OMP_CLOSING_BARRIER)
        return depth <= MAX_WORK_DEPTH;
    return depth < (path->holds_work ? MAX_WORK_DEPTH : MAX_WAIT_DEPTH);
}

static void observe(struct sonde_thread *thread, struct sonde_omp_scope *scope)
{
    scope->observed = thread->observers & SONDE_OBSERVER_ADAPTERS;
    if (scope->observed)
        sonde_adapters_call(thread, scope->path, true);
    if (thread->trace)
        sonde_trace_enter(thread, thread->scope, false);
}

struct sonde_omp_scope *sonde_omp_open(struct sonde_omp_thread *self, struct sonde_path *path,
                                       enum sonde_omp_construct construct, uintptr_t limit,
                                       struct sonde_omp_time now)
{
    if (SONDE_UNLIKELY(!path || !has_room(self, path, construct))) {
        sonde_store_count_loss();
        return NULL;
    }
    struct sonde_thread *thread = self->thread;
    struct sonde_omp_scope *scope = sonde_omp_top(self) + 1;
    struct sonde_scope inner = *thread->scope;
    inner.node = path->node;
    inner.holds_work = path->holds_work;
    inner.start = now.ticks;
    if (limit < inner.frame.sp)
        inner.frame.sp = limit;
    *++thread->scope = inner;
    thread->live->inside = path->node;
    thread->live->entered = now.ticks;

    scope->path = path;
    scope->node = path->node;
    scope->construct = construct;
    scope->began_paused = thread->paused;
    scope->observed = false;
    scope->began = scope->resumed = now.active;
    scope->share = construct == SONDE_OMP_PARALLEL ? scope : sonde_omp_share_at(scope - 1);
    if (SONDE_UNLIKELY(thread->observers) && !thread->paused)
        observe(thread, scope);
    return scope;
}

void sonde_omp_stop_observing(struct sonde_omp_thread *self, struct sonde_omp_scope *scope)
{
    if (SONDE_UNLIKELY(scope->observed))
        sonde_adapters_call(self->thread, scope->path, false);
    scope->observed = false;
}

SONDE_HOT void pop(struct sonde_omp_thread *self, struct sonde_omp_scope *scope,
                   struct sonde_omp_time now)
{
    struct sonde_thread *thread = self->thread;
    sonde_omp_stop_observing(self, scope);
    if (SONDE_UNLIKELY(thread->trace) && !scope->began_paused)
        sonde_trace_leave(thread, thread->scope, now.ticks);
    scope->node = 0;
    thread->scope--;
    thread->live->inside = thread->scope->node;
    thread->live->last_ticks = now.ticks;
    if (scope[-1].node)
        thread->live->entered = now.ticks - sonde_omp_elapsed(self, scope[-1].resumed, now.active);
}

void sonde_omp_pop(struct sonde_omp_thread *self, struct sonde_omp_time now)
{
    pop(self, sonde_omp_top(self), now);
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
    uint64_t ticks = sonde_omp_elapsed(self, scope->resumed, now.active);
    if (ticks || !scope->began_paused || !self->thread->paused)
        sonde_omp_count(scope->path->calls, ticks);
    if (scope->construct == SONDE_OMP_TASK)
        leave_out_task(self, scope, now.active);
    pop(self, scope, now);
}
