/* The constructs that a thread is inside. Unlike a wrapper's call, one of these may begin and end
 * in different functions, and is followed through a pause, since the program's code runs inside it.
 *
 * Every function but sonde_omp_attend needs the guard busy. */
#ifndef SONDE_ADAPTERS_OPENMP_SCOPES_H
#define SONDE_ADAPTERS_OPENMP_SCOPES_H

#include "adapters/openmp/sites.h"
#include "record/format_openmp.h"

enum {
    SONDE_CACHE_LINE = 64,
    /* Work may go deeper than the rest, so that the deepest scope is never a wait with tasks in it.
     */
    SONDE_OMP_MAX_WORK_DEPTH = SONDE_MAX_SCOPES - 4,
    SONDE_OMP_RECENT_REGIONS = 64
};

/* One reading of the clock. */
struct sonde_omp_time {
    uint64_t ticks;
    uint64_t active; /* see sonde_rec_active_ticks */
};

/* A thread's place in a team. */
struct sonde_omp_member {
    uint64_t team_id;
    uint32_t number;
    uint32_t size;
    struct sonde_omp_seat *seat; /* NULL unless the opening thread is to close its share */
    const void *opened_at;       /* the return address of the call that opened the region */
};

/* What the adapter knows about the element of `thread->scopes` with the same index. */
struct sonde_omp_scope {
    struct sonde_scope *runtime; /* that element */
    struct sonde_path *path;
    uint32_t node; /* 0 once it is closed; the first, the thread's own, is always open */
    enum sonde_omp_construct construct;
    bool began_paused;
    bool observed;                 /* the adapters that follow calls have yet to hear of its end */
    uint64_t began;                /* active time */
    uint64_t resumed;              /* the same, moved forward by the tasks that interrupted it */
    struct sonde_omp_scope *share; /* the innermost PARALLEL one, which may be itself; or NULL */
    const void *interrupted;       /* in a task: the runtime's name for what ran before it */
    struct sonde_omp_member member;
    struct sonde_omp_team *team; /* for the regions opened at this depth; it stays for reuse */
};

/* A thread's paths at the node of a parallel region. Each is NULL until it is first needed. */
struct sonde_omp_region_paths {
    uint32_t node;
    struct sonde_path *share, *fork, *barrier;
};

struct sonde_omp_thread {
    /* Written by the opening thread when the team has ended; `ticks` is 0 until then. */
    struct sonde_omp_time released;
    char rest_of_line[SONDE_CACHE_LINE - sizeof(struct sonde_omp_time)];

    struct sonde_thread *thread;
    const struct sonde_rec_header *header;
    enum sonde_guard guard;
    unsigned skipped; /* open constructs that have no scope, being too deep or for want of memory */
    /* Its closing barrier, once it has left the counting to the opening thread. */
    struct sonde_omp_scope *parked;
    struct sonde_rec_openmp_share *share_start;
    struct sonde_path *idle; /* NULL until it is first needed */
    struct sonde_omp_region_paths recent[SONDE_OMP_RECENT_REGIONS];
    struct sonde_omp_scope scopes[SONDE_MAX_SCOPES];
};

struct sonde_omp_thread *sonde_omp_attend_slowly(enum sonde_guard guard);

/* The calling thread's state, with the guard now busy; or NULL if nothing is to be recorded. */
SONDE_HOT struct sonde_omp_thread *sonde_omp_attend(void)
{
    enum sonde_guard guard = sonde_guard_enter();
    const struct sonde_thread *thread = sonde_local.thread;
    struct sonde_omp_thread *self = thread->parts[SONDE_PART_OPENMP];
    if (SONDE_UNLIKELY(guard == SONDE_GUARD_BUSY || !self ||
                       atomic_load_explicit(&thread->attention, memory_order_relaxed)))
        return sonde_omp_attend_slowly(guard);
    self->guard = guard;
    return self;
}

/* Ends what a successful sonde_omp_attend began. */
SONDE_HOT void sonde_omp_return(const struct sonde_omp_thread *self)
{
    sonde_guard_set(self->guard);
}

SONDE_HOT struct sonde_omp_time sonde_omp_now(const struct sonde_omp_thread *self)
{
    uint64_t ticks = sonde_clock_ticks();
    return (struct sonde_omp_time){ticks, sonde_rec_active_ticks(self->header, ticks)};
}

/* The ticks between two active times that no reset has discarded. */
SONDE_HOT uint64_t sonde_omp_elapsed(const struct sonde_omp_thread *self, uint64_t begin,
                                     uint64_t end)
{
    if (begin < self->header->reset_at)
        begin = self->header->reset_at;
    return end > begin ? end - begin : 0;
}

SONDE_HOT void sonde_omp_count(struct sonde_rec_calls *calls, uint64_t ticks)
{
    sonde_tally_extremes(&calls->inverted_min, &calls->max, ticks);
    calls->ticks += ticks;
    atomic_signal_fence(memory_order_seq_cst);
    calls->calls++;
}

SONDE_HOT struct sonde_omp_scope *sonde_omp_top(struct sonde_omp_thread *self)
{
    return &self->scopes[self->thread->scope - self->thread->scopes];
}

/* The runtime drops the scopes that a longjmp has left, and others may take their places. */
SONDE_HOT bool sonde_omp_is_open(const struct sonde_omp_scope *scope)
{
    return scope->node == scope->runtime->node;
}

/* The innermost share of a parallel region at or around `scope`, or NULL. */
SONDE_HOT struct sonde_omp_scope *sonde_omp_share_at(const struct sonde_omp_scope *scope)
{
    while (SONDE_UNLIKELY(!sonde_omp_is_open(scope)))
        scope--;
    return scope->share;
}

SONDE_HOT struct sonde_omp_scope *sonde_omp_share(struct sonde_omp_thread *self)
{
    return sonde_omp_share_at(sonde_omp_top(self));
}

/* The innermost scope of a construct from `first` to `last` in the current task or share (which is
 * itself a candidate), or NULL. */
struct sonde_omp_scope *sonde_omp_find(struct sonde_omp_thread *self,
                                       enum sonde_omp_construct first,
                                       enum sonde_omp_construct last);

/* The thread's path for `region` below the frames that lead to `from`, also in a pause. NULL for
 * want of memory. */
struct sonde_path *sonde_omp_path_from(struct sonde_omp_thread *self, struct sonde_frame from,
                                       const struct sonde_region *region);

#endif
