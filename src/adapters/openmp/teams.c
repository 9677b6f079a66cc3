#include "adapters/openmp/teams.h"

#include "base/pages.h"
#include "runtime/below.h"
#include "runtime/store.h"
#include "runtime/trace.h"

#include <assert.h>
#include <errno.h>
#include <sched.h>

enum {
    TEAM_COUNT_BITS = 40, /* a team's id is the opening thread, its depth and a count */
    TEAM_DEPTH_BITS = 8
};

static_assert(offsetof(struct sonde_omp_team, seats) == SONDE_CACHE_LINE, "one line to read");
static_assert(SONDE_MAX_SCOPES <= 1 << TEAM_DEPTH_BITS, "a depth fits in an id");

SONDE_HOT void trace(const struct sonde_omp_thread *self, struct sonde_event event)
{
    if (SONDE_UNLIKELY(self->thread->trace)) {
        struct sonde_event copy = event; /* so that an untraced thread builds none */
        sonde_trace_event(self->thread, &copy);
    }
}

SONDE_HOT void trace_team(const struct sonde_omp_thread *self, enum sonde_event_type type,
                          const struct sonde_omp_scope *share, struct sonde_omp_time now)
{
    trace(self,
          (struct sonde_event){.type = type, .ticks = now.ticks, .id = share->member.team_id});
}

SONDE_HOT struct sonde_omp_region_paths *paths_at(struct sonde_omp_thread *self, uint32_t node)
{
    struct sonde_omp_region_paths *paths = &self->recent[node % SONDE_OMP_RECENT_REGIONS];
    if (SONDE_UNLIKELY(paths->node != node))
        *paths = (struct sonde_omp_region_paths){.node = node};
    return paths;
}

/* The path of a construct directly below `parent`, which is kept in `*known`. */
SONDE_HOT struct sonde_path *path_in(struct sonde_omp_thread *self, struct sonde_path **known,
                                     uint32_t parent, enum sonde_omp_construct construct)
{
    if (SONDE_UNLIKELY(!*known))
        *known = sonde_path_below(self->thread, parent, &sonde_omp_regions[construct]);
    return *known;
}

SONDE_HOT struct sonde_path *barrier_path(struct sonde_omp_thread *self, uint32_t node)
{
    return path_in(self, &paths_at(self, node)->barrier, node, SONDE_OMP_CLOSING_BARRIER);
}

SONDE_HOT struct sonde_omp_scope *open_share(struct sonde_omp_thread *self, struct sonde_path *path,
                                             uintptr_t limit, struct sonde_omp_time now)
{
    if (!sonde_omp_share(self))
        self->share_start->began = now.active;
    return sonde_omp_open(self, path, SONDE_OMP_PARALLEL, limit, now);
}

/* The team of the scope that is about to be opened. */
static struct sonde_omp_team *next_team(struct sonde_omp_thread *self)
{
    struct sonde_omp_scope *scope = sonde_omp_top(self) + 1;
    if (SONDE_UNLIKELY(!scope->team)) {
        int saved_errno = errno;
        uint64_t owner =
            (uint64_t)self->thread->live->id << TEAM_DEPTH_BITS | (uint64_t)(scope - self->scopes);
        if ((scope->team = sonde_pages_alloc(sizeof *scope->team)))
            scope->team->id = owner << TEAM_COUNT_BITS;
        errno = saved_errno;
    }
    return scope->team;
}

struct sonde_omp_team *sonde_omp_fork(struct sonde_omp_thread *self, uintptr_t site,
                                      struct sonde_frame from, uintptr_t limit, uint32_t asked)
{
    const struct sonde_region *region = sonde_omp_region_at(self->thread, SONDE_OMP_PARALLEL, site);
    struct sonde_path *path = sonde_omp_path_from(self, from, region);
    struct sonde_omp_team *team = path ? next_team(self) : NULL;
    struct sonde_omp_time now = sonde_omp_now(self);
    struct sonde_omp_scope *share = open_share(self, team ? path : NULL, limit, now);
    if (!share || !team)
        return NULL;
    team->id++;
    team->node = path->node;
    team->region = region;
    team->traced = self->thread->trace;
    share->member = (struct sonde_omp_member){.team_id = team->id};
    struct sonde_path *fork =
        path_in(self, &paths_at(self, path->node)->fork, path->node, SONDE_OMP_FORK);
    sonde_omp_open(self, fork, SONDE_OMP_FORK, UINTPTR_MAX, now);
    trace(self,
          (struct sonde_event){
              .type = SONDE_EVENT_TEAM_FORK, .ticks = now.ticks, .id = team->id, .count = asked});
    return team;
}

SONDE_HOT struct sonde_path *idle_path(struct sonde_omp_thread *self)
{
    return path_in(self, &self->idle, 0, SONDE_OMP_IDLE);
}

static void open_idle(struct sonde_omp_thread *self, struct sonde_omp_time since)
{
    sonde_omp_open(self, idle_path(self), SONDE_OMP_IDLE, UINTPTR_MAX, since);
}

/* Closes what the opening thread has counted, or is about to. */
static void unpark(struct sonde_omp_thread *self, struct sonde_omp_time end)
{
    struct sonde_omp_scope *barrier = self->parked;
    self->parked = NULL;
    sonde_omp_close_within(self, barrier, end);
    if (sonde_omp_top(self) != barrier)
        return;
    trace_team(self, SONDE_EVENT_TEAM_BARRIER, barrier->share, end);
    sonde_omp_pop(self, barrier, end);
    trace_team(self, SONDE_EVENT_TEAM_END, barrier->share, end);
    sonde_omp_pop(self, sonde_omp_top(self), end);
}

static void become_idle(struct sonde_omp_thread *self)
{
    struct sonde_omp_time released = self->released;
    self->released.ticks = 0;
    unpark(self, released);
    open_idle(self, released);
}

/* The team is waiting for this thread, so where nobody follows its calls it skips the scopes. */
static void leave_idle_quickly(struct sonde_omp_thread *self, struct sonde_omp_time now)
{
    sonde_omp_count(self->idle->calls, sonde_omp_elapsed(self, self->released.active, now.active));
    self->parked->node = self->parked->share->node = 0;
    self->parked = NULL;
    self->released.ticks = 0;
    self->thread->scope = self->thread->scopes;
    self->thread->live->inside = 0;
}

void sonde_omp_wake(struct sonde_omp_thread *self, struct sonde_omp_time now)
{
    const struct sonde_thread *thread = self->thread;
    bool released = self->parked && self->released.ticks;
    if (SONDE_LIKELY(released && self->idle && !thread->observers && !thread->paused))
        leave_idle_quickly(self, now);
    else if (released)
        become_idle(self);
    else if (self->parked)
        unpark(self, now);
    sonde_omp_close_within(self, self->scopes, now);
}

SONDE_HOT struct sonde_path *team_path(struct sonde_omp_thread *self,
                                       const struct sonde_omp_team *team)
{
    struct sonde_omp_region_paths *paths = paths_at(self, team->node);
    if (SONDE_UNLIKELY(!paths->share)) {
        int saved_errno = errno;
        paths->share = sonde_path_of_node(self->thread, team->node, team->region);
        errno = saved_errno;
    }
    return paths->share;
}

static void note_affinity(struct sonde_rec_openmp_share *entry)
{
    int saved_errno = errno;
    sched_getaffinity(0, sizeof entry->cpus, (cpu_set_t *)entry->cpus);
    entry->has_cpus = 1;
    errno = saved_errno;
}

/* The opening thread wrote these last. One after the other, they would cost four round trips. */
static void prefetch_shared_lines(struct sonde_omp_thread *self, struct sonde_omp_team *team,
                                  uint32_t number)
{
    if (!number || number >= SONDE_OMP_SEATS)
        return;
    __builtin_prefetch(team);
    sonde_arch_prefetch_to_write(&self->released);
    sonde_arch_prefetch_to_write(&self->thread->live->inside);
    sonde_arch_prefetch_to_write(&team->seats[number]);
}

struct sonde_omp_scope *sonde_omp_begin_share(struct sonde_omp_thread *self,
                                              struct sonde_omp_team *team, uint32_t number,
                                              uint32_t size, uintptr_t limit)
{
    prefetch_shared_lines(self, team, number);
    struct sonde_omp_time now = sonde_omp_now(self);
    struct sonde_omp_scope *share = NULL;
    if (number) {
        sonde_omp_wake(self, now);
        share = open_share(self, team_path(self, team), limit, now);
    } else if ((share = sonde_omp_share(self))) {
        sonde_omp_close(self, share + 1, now); /* the fork */
    }
    if (!share)
        return NULL;
    if (SONDE_UNLIKELY(!self->share_start->has_cpus) && size > 1)
        note_affinity(self->share_start);
    struct sonde_omp_seat *seat = number && number < SONDE_OMP_SEATS ? &team->seats[number] : NULL;
    share->member = (struct sonde_omp_member){team->id, number, size, seat, team->opened_at};
    trace(self, (struct sonde_event){.type = SONDE_EVENT_TEAM_BEGIN,
                                     .ticks = now.ticks,
                                     .id = team->id,
                                     .peer = (int32_t)number,
                                     .count = size});
    return share;
}

static void park(struct sonde_omp_thread *self, struct sonde_omp_scope *barrier)
{
    struct sonde_omp_scope *share = barrier->share;
    struct sonde_rec_thread *live = self->thread->live;
    sonde_omp_stop_observing(self, barrier);
    sonde_omp_stop_observing(self, share);
    self->parked = barrier;
    *share->member.seat = (struct sonde_omp_seat){.team_id = share->member.team_id,
                                                  .worker = self,
                                                  .live = live,
                                                  .thread_id = live->id,
                                                  .began = share->began,
                                                  .arrived = barrier->began};
}

void sonde_omp_arrive(struct sonde_omp_thread *self, bool parks)
{
    struct sonde_omp_scope *share = sonde_omp_share(self);
    if (!share || share->member.size < 2)
        return;
    struct sonde_omp_time now = sonde_omp_now(self);
    sonde_omp_close_within(self, share, now);
    /* A worker's frames are about to go, and it will wait further up its stack. */
    if (share->member.number && share == &self->scopes[1])
        self->thread->scope->frame = self->thread->scopes[0].frame;
    struct sonde_omp_scope *barrier = sonde_omp_open(self, barrier_path(self, share->path->node),
                                                     SONDE_OMP_CLOSING_BARRIER, UINTPTR_MAX, now);
    if (parks && barrier && share->member.seat)
        park(self, barrier);
    else if (parks && share->member.number)
        sonde_omp_depart(self);
}

void sonde_omp_update_seat(struct sonde_omp_thread *self)
{
    self->parked->share->member.seat->arrived = self->parked->resumed;
}

void sonde_omp_close_barrier(struct sonde_omp_thread *self, struct sonde_omp_scope *barrier,
                             struct sonde_omp_time now)
{
    sonde_omp_close_within(self, barrier, now);
    if (barrier->share)
        trace_team(self, SONDE_EVENT_TEAM_BARRIER, barrier->share, now);
    sonde_omp_close(self, barrier, now);
}

SONDE_HOT void end_work(struct sonde_omp_thread *self, struct sonde_omp_scope *share,
                        struct sonde_omp_time now)
{
    if (self->thread->scope > share->runtime && share[1].construct == SONDE_OMP_CLOSING_BARRIER)
        sonde_omp_close_barrier(self, &share[1], now);
    sonde_omp_close_within(self, share, now);
    trace_team(self, SONDE_EVENT_TEAM_END, share, now);
}

void sonde_omp_depart(struct sonde_omp_thread *self)
{
    struct sonde_omp_scope *share = sonde_omp_share(self);
    if (!share)
        return;
    struct sonde_omp_time now = sonde_omp_now(self);
    end_work(self, share, now);
    sonde_omp_close(self, share, now);
    open_idle(self, now);
}

/* Those that the opening thread keeps for the worker. */
static void find_tallies(struct sonde_omp_thread *self, struct sonde_omp_regular *regular,
                         uint32_t thread_id, uint32_t node, uint32_t barrier)
{
    struct sonde_thread *thread = self->thread;
    regular->barrier =
        sonde_tally(thread, SONDE_REC_CALLS, barrier, thread_id, sizeof *regular->barrier);
    regular->share = sonde_tally(thread, SONDE_REC_CALLS, node, thread_id, sizeof *regular->share);
    regular->thread_id = thread_id;
    regular->node = node;
}

SONDE_HOT uint32_t seats_in_use(const struct sonde_omp_scope *share)
{
    return share->member.size < SONDE_OMP_SEATS ? share->member.size : SONDE_OMP_SEATS;
}

/* Asks at once for every line that the workers have, and that this thread is about to need. */
SONDE_HOT void prefetch_from_workers(const struct sonde_omp_scope *share)
{
    const struct sonde_omp_team *team = share->team;
    for (uint32_t i = 1; i < seats_in_use(share); i++) {
        __builtin_prefetch(&team->seats[i]);
        sonde_arch_prefetch_to_write(team->regulars[i].released);
        sonde_arch_prefetch_to_write(team->regulars[i].inside);
    }
    sonde_arch_prefetch_to_write(team); /* for the next fork */
}

static void release_workers(struct sonde_omp_thread *self, const struct sonde_omp_scope *share,
                            bool counts, bool pooled, struct sonde_omp_time now)
{
    struct sonde_omp_team *team = share->team;
    const struct sonde_path *barrier = barrier_path(self, team->node);
    const struct sonde_path *idle = idle_path(self);
    for (uint32_t i = 1; i < seats_in_use(share); i++) {
        const struct sonde_omp_seat *seat = &team->seats[i];
        struct sonde_omp_regular *regular = &team->regulars[i];
        if (seat->team_id != team->id)
            continue;
        if (counts && barrier) {
            if (regular->node != team->node || regular->thread_id != seat->thread_id)
                find_tallies(self, regular, seat->thread_id, team->node, barrier->node);
            sonde_omp_count(regular->barrier, sonde_omp_elapsed(self, seat->arrived, now.active));
            sonde_omp_count(regular->share, sonde_omp_elapsed(self, seat->began, now.active));
        }
        if (pooled) {
            seat->worker->released = now;
            seat->live->entered = now.ticks;
            seat->live->inside = idle ? idle->node : 0;
            regular->released = &seat->worker->released;
            regular->inside = &seat->live->inside;
        }
    }
}

static void count_team(struct sonde_omp_thread *self, const struct sonde_omp_scope *share,
                       struct sonde_omp_time now)
{
    struct sonde_rec_openmp_teams *teams =
        sonde_path_detail(self->thread, share->path, SONDE_REC_OPENMP_TEAMS, 0, sizeof *teams);
    teams->teams++;
    teams->ticks += sonde_omp_elapsed(self, share->began, now.active);
    if (share->member.size > teams->largest)
        teams->largest = share->member.size;
}

void sonde_omp_join(struct sonde_omp_thread *self, bool pooled)
{
    struct sonde_omp_scope *share = sonde_omp_share(self);
    if (!share || share->member.number)
        return;
    prefetch_from_workers(share);
    struct sonde_omp_time now = sonde_omp_now(self);
    bool counts = !share->began_paused || !self->thread->paused || now.active > share->began;

    if (counts)
        count_team(self, share, now);
    end_work(self, share, now);
    trace_team(self, SONDE_EVENT_TEAM_JOIN, share, now);
    sonde_omp_close(self, share, now);
    if (share->member.size > 1) /* last, when their lines have had time to come */
        release_workers(self, share, counts, pooled, now);
}

void sonde_omp_end_thread(struct sonde_thread *thread)
{
    struct sonde_omp_thread *self = thread->parts[SONDE_PART_OPENMP];
    if (!self)
        return;
    sonde_thread_attend();
    sonde_omp_wake(self, sonde_omp_now(self));
    self->skipped = 0;
}

/* A reader takes every finished pause to have come before a thread's open call. */
void sonde_omp_resume_idle_threads(void)
{
    const struct sonde_rec_header *header = sonde_store_header();
    for (struct sonde_thread *thread = sonde_threads_all(); thread; thread = thread->next) {
        const struct sonde_omp_thread *worker = thread->parts[SONDE_PART_OPENMP];
        if (worker && worker->released.ticks)
            thread->live->entered =
                header->start_ticks + header->paused_ticks + worker->released.active;
    }
}
