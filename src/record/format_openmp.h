/* What the OpenMP adapter records. Its regions are of SONDE_KIND_OPENMP:
 *
 *   omp parallel          PARALLEL    one thread's share of a region; all members use one node
 *   omp fork              MANAGEMENT  the opening thread starts the team
 *   omp closing barrier   BARRIER     from the end of a thread's work to the end of the region
 *   omp for [SCHEDULE], omp sections, omp single, omp task, omp reduction      WORK
 *   omp barrier           BARRIER     any other barrier, explicit or not
 *   omp critical, omp lock, omp atomic, omp ordered                            LOCK
 *   omp taskwait, omp taskgroup, omp taskloop, omp copyprivate, omp doacross   WAIT
 *   omp idle              IDLE        a root: a pooled thread between regions
 *
 * Fork, closing barrier and WORK nodes lie directly below the region that encloses them, with no
 * frames between. A task's node lies directly below its team's PARALLEL node wherever it ran, and
 * its time is left out of whatever it interrupted. So the time of a barrier is all waiting.
 *
 * A thread's trace of one region, with [ ] for what only the opening thread has:
 *
 *   LEAVE idle (a worker, unless it is new)
 *   ENTER parallel  [ENTER fork  TEAM_FORK  LEAVE fork]  TEAM_BEGIN
 *       ... ENTER barrier  TEAM_BARRIER  LEAVE barrier ...
 *       ENTER closing barrier  TEAM_BARRIER  LEAVE closing barrier
 *   TEAM_END  [TEAM_JOIN]  LEAVE parallel
 *   ENTER idle (a worker; its stream may end here)
 *
 * - Each run of a region has a new team id. The opening thread is number 0. TEAM_FORK has a count
 *   of 0 where the choice is left to the runtime. A team of one has no closing barrier.
 * - A barrier's ENTER is the thread's arrival, so it waits until the team's latest ENTER. Tasks
 *   that it runs meanwhile come between ENTER and TEAM_BARRIER, though their nodes are not below
 *   the barrier's; they are not waiting.
 * - Under LLVM's runtime, and under libgomp with OMP_CANCELLATION, a worker learns of the closing
 *   barrier's end only when it is woken again. The events then get the time at which the team
 *   ended. If it never is, the stream ends after that barrier's ENTER, and the barrier at the
 *   team's TEAM_JOIN.
 * - Members of a cancelled region may disagree on the number of barriers; the closing one is the
 *   last of each.
 * - What begins in a pause has its TEAM_ events, to keep matching in step, but no ENTER or LEAVE.
 */
#ifndef SONDE_RECORD_FORMAT_OPENMP_H
#define SONDE_RECORD_FORMAT_OPENMP_H

#include "record/format_sample.h"

#define SONDE_REC_OPENMP_SITE ((enum sonde_rec_type)SONDE_REC_OPENMP_TYPES)
#define SONDE_REC_OPENMP_TEAMS ((enum sonde_rec_type)144)
#define SONDE_REC_OPENMP_SHARE ((enum sonde_rec_type)145)

/* Where a construct stands in the source. Each PARALLEL or WORK construct has a REGION entry of its
 * own, followed by this one before any node refers to it. */
struct sonde_rec_openmp_site {
    struct sonde_rec_entry entry;
    uint32_t region;
    uint32_t module; /* 0 for code outside any */
    uint32_t reserved;
    uint64_t address; /* as in a FRAME node: in the outlined body, or in the runtime's caller */
};

/* The teams that the thread has opened at a PARALLEL node, and that have ended. */
struct sonde_rec_openmp_teams {
    struct sonde_rec_tally tally;
    uint64_t teams;
    uint64_t largest; /* threads */
    uint64_t ticks;   /* from fork to join */
};

/* When the thread's latest share of an outermost region began. The node is 0. It says how long a
 * share has lasted that the thread is still inside. */
struct sonde_rec_openmp_share {
    struct sonde_rec_tally tally;
    uint64_t began; /* active time */
    /* The thread's affinity in its first team, since some runtimes undo their binding at exit. */
    uint64_t has_cpus;
    uint64_t cpus[SONDE_CPU_WORDS];
};

#endif
