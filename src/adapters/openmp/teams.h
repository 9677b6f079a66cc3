/* Parallel regions, as both families of runtime have them.
 *
 * A worker is not told when the closing barrier ends: it spins on inside its runtime until the next
 * region, or for ever. So on arriving there it parks: it leaves its times in its seat, and the
 * opening thread, which does see the end, counts the worker's share and marks it as idle. The
 * record is thereby right at any moment, with no barrier of sonde's own.
 *
 * Every function needs the guard busy. */
#ifndef SONDE_ADAPTERS_OPENMP_TEAMS_H
#define SONDE_ADAPTERS_OPENMP_TEAMS_H

#include "adapters/openmp/stack.h"

enum {
    SONDE_OMP_SEATS = 4096 /* further members count no time in the closing barrier */
};

struct sonde_omp_seat {
    _Alignas(SONDE_CACHE_LINE) uint64_t team_id; /* the rest holds if this is the team's */
    struct sonde_omp_thread *worker;
    struct sonde_rec_thread *live;
    uint32_t thread_id;
    uint64_t began, arrived; /* active time */
};

/* What the opening thread remembers of the worker that last had a seat. No other thread reads it.
 */
struct sonde_omp_regular {
    const void *released, *inside; /* the worker's lines that it will write to */
    uint32_t thread_id, node;      /* of these two tallies */
    struct sonde_rec_calls *share, *barrier;
};

/* The opening thread fills this in before the others start, and they read one cache line of it. */
struct sonde_omp_team {
    /* For libgomp, which is given the team in place of the body's argument. */
    void *reductions; /* it reads this through that argument */
    void (*body)(void *);
    void *argument;
    enum sonde_omp_construct work; /* of a combined construct, else 0 */

    uint32_t node;
    uint64_t id;
    const struct sonde_region *region;
    const void *opened_at;
    bool traced;

    struct sonde_omp_seat seats[SONDE_OMP_SEATS];
    struct sonde_omp_regular regulars[SONDE_OMP_SEATS];
};

/* In the opening thread: begins its share and the fork. `site` names the region, and `limit` is as
 * for sonde_omp_open. NULL if the region is not recorded. */
struct sonde_omp_team *sonde_omp_fork(struct sonde_omp_thread *self, uintptr_t site,
                                      struct sonde_frame from, uintptr_t limit, uint32_t asked);

/* In each member, before its work. Returns its share, or NULL. */
struct sonde_omp_scope *sonde_omp_begin_share(struct sonde_omp_thread *self,
                                              struct sonde_omp_team *team, uint32_t number,
                                              uint32_t size, uintptr_t limit);

/* In a worker that has something to do, also in a region that is not recorded: ends its idling. */
void sonde_omp_wake(struct sonde_omp_thread *self, struct sonde_omp_time now);

/* In each member, after its work: enters the closing barrier. A worker parks if `parks`. */
void sonde_omp_arrive(struct sonde_omp_thread *self, bool parks);

/* In a parked worker, after a task. */
void sonde_omp_update_seat(struct sonde_omp_thread *self);

/* In a worker that has not parked, after the closing barrier. */
void sonde_omp_depart(struct sonde_omp_thread *self);

/* In the opening thread, after the closing barrier. `pooled` workers stay for further regions. */
void sonde_omp_join(struct sonde_omp_thread *self, bool pooled);

/* Ends a barrier's scope. */
void sonde_omp_close_barrier(struct sonde_omp_thread *self, struct sonde_omp_scope *barrier,
                             struct sonde_omp_time now);

/* For the adapter's hooks. */
void sonde_omp_end_thread(struct sonde_thread *thread);
void sonde_omp_resume_idle_threads(void);

#endif
