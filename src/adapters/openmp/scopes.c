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

static struct sonde_scope *runtime_scope(const struct sonde_omp_thread *self,
                                         const struct sonde_omp_scope *scope)
{
    return &self->thread->scopes[scope - self->scopes];
}

/* The runtime drops the scopes that a longjmp has left, and others may take their places. */
static bool is_ours(const struct sonde_omp_thread *self, const struct sonde_omp_scope *scope)
{
    return scope->path && scope->path->node == runtime_scope(self, scope)->node;
}

struct sonde_omp_scope *sonde_omp_share(struct sonde_omp_thread *self)
{
    struct sonde_omp_scope *scope = sonde_omp_top(self);
    while (scope > self->scopes && !is_ours(self, scope))
        scope--;
    return scope->share;
}

struct sonde_omp_scope *sonde_omp_find(struct sonde_omp_thread *self,
                                       enum sonde_omp_construct first,
                                       enum sonde_omp_construct last)
{
    for (struct sonde_omp_scope *scope = sonde_omp_top(self); scope > self->scopes; scope--) {
        if (!is_ours(self, scope))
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
    struct sonde_omp_scope *share = sonde_omp_share(self);
    struct sonde_scope inner = *thread->scope;
    inner.node = path->node;
    inner.holds_work = path->holds_work;
    inner.start = now.ticks;
    if (limit < inner.frame.sp)
        inner.frame.sp = limit;
    *++thread->scope = inner;
    thread->live->inside = path->node;
    thread->live->entered = now.ticks;

    struct sonde_omp_scope *scope = sonde_omp_top(self);
    scope->path = path;
    scope->construct = construct;
    scope->began_paused = thread->paused;
    scope->observed = false;
    scope->began = scope->resumed = now.active;
    scope->share = construct == SONDE_OMP_PARALLEL ? scope : share;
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

void sonde_omp_pop(struct sonde_omp_thread *self, struct sonde_omp_time now)
{
    struct sonde_thread *thread = self->thread;
    struct sonde_omp_scope *scope = sonde_omp_top(self);
    sonde_omp_stop_observing(self, scope);
    if (SONDE_UNLIKELY(thread->trace) && !scope->began_paused)
        sonde_trace_leave(thread, thread->scope, now.ticks);
    scope->path = NULL;
    thread->scope--;
    thread->live->inside = thread->scope->node;
    thread->live->last_ticks = now.ticks;
    if (is_ours(self, scope - 1))
        thread->live->entered = now.ticks - sonde_omp_elapsed(self, scope[-1].resumed, now.active);
}

/* A task's node is not below the scopes that it interrupted, so its time must not be in them. Those
 * beyond the next task hear of it when that one ends. */
static void leave_out_task(struct sonde_omp_thread *self, struct sonde_omp_scope *task,
                           uint64_t end)
{
    uint64_t ticks = sonde_omp_elapsed(self, task->began, end);
    for (struct sonde_omp_scope *scope = task - 1; scope > self->scopes && scope != task->share;
         scope--) {
        if (!is_ours(self, scope))
            continue;
        scope->resumed = end - sonde_omp_elapsed(self, scope->resumed, end) + ticks;
        if (scope->construct == SONDE_OMP_TASK)
            break;
    }
}

static void close_top(struct sonde_omp_thread *self, struct sonde_omp_time now)
{
    struct sonde_omp_scope *scope = sonde_omp_top(self);
    if (SONDE_UNLIKELY(!is_ours(self, scope))) {
        self->thread->live->inside = (--self->thread->scope)->node;
        return;
    }
    uint64_t ticks = sonde_omp_elapsed(self, scope->resumed, now.active);
    if (ticks || !scope->began_paused || !self->thread->paused)
        sonde_omp_count(scope->path->calls, ticks);
    if (scope->construct == SONDE_OMP_TASK)
        leave_out_task(self, scope, now.active);
    sonde_omp_pop(self, now);
}

void sonde_omp_close_within(struct sonde_omp_thread *self, struct sonde_omp_scope *scope,
                            struct sonde_omp_time now)
{
    while (sonde_omp_top(self) > scope)
        close_top(self, now);
}

void sonde_omp_close(struct sonde_omp_thread *self, struct sonde_omp_scope *scope,
                     struct sonde_omp_time now)
{
    sonde_omp_close_within(self, scope - 1, now);
}
