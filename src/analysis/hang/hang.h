/* Who waits for whom in a job that runs or was killed, and whether those waits can ever end.
 * docs/top.md gives the rules. Ranks are run-wide numbers, and times are seconds. */
#ifndef SONDE_ANALYSIS_HANG_HANG_H
#define SONDE_ANALYSIS_HANG_HANG_H

#include "analysis/rank_list.h"
#include "analysis/store.h"
#include "analysis/tallies.h"
#include "record/format_blocked.h"

enum sonde_stance {
    SONDE_STANCE_WORK, /* in no MPI call */
    SONDE_STANCE_CALL,
    SONDE_STANCE_POLLS,
    /* These three will never communicate again. */
    SONDE_STANCE_FINALIZE,
    SONDE_STANCE_FINISHED,
    SONDE_STANCE_DIED, /* before the others: it is not said of the ranks of a job that was killed */
};

/* From the mildest. A rank that waits for a stuck one shares its verdict. */
enum sonde_verdict {
    SONDE_VERDICT_NONE,
    SONDE_VERDICT_PROBABLE, /* a deadlock, unless a rank that polls gives up */
    SONDE_VERDICT_DEADLOCK,
    SONDE_VERDICT_PEER_DIED,
};

/* The ranks that could end a wait: a peer, all sources, or those missing from a collective. */
struct sonde_party {
    struct sonde_rank_list ranks;
    bool open; /* there may be others */
};

/* One operation that a thread waits for. */
struct sonde_need {
    enum sonde_action action;
    uint32_t comm, local_comm; /* run-wide and in the record; 0 if unknown */
    int32_t rank;              /* in the communicator; below 0 for any source */
    int32_t tag;               /* below 0 for any */
    int64_t peer;              /* -1 for any source, and where it is unknown */
    uint32_t party;            /* an index into `parties` */
    bool awaited;              /* else a receive that is only posted, and that has no party */
    bool blocking;             /* given by the call's own arguments, not by a request */
    bool matched;              /* the peer has started the other half */
};

/* A thread in an MPI call, or a rank that has none. */
struct sonde_waiter {
    const struct sonde_rank *rank;
    uint32_t thread;
    enum sonde_stance doing;
    uint32_t node;      /* the call, else where the last sample fell, else 0 */
    double time;        /* in that call or series of polls; NAN outside calls */
    double since, seen; /* its start, and the thread's last sign of life; since 1970 */
    struct sonde_need *needs;
    size_t need_count;
    bool certain; /* nothing but `needs` can make it communicate, or it gives up polling */
    enum sonde_verdict verdict;
};

/* Why some ranks are stuck: each step waits for the next, and the last for `end`. */
struct sonde_knot {
    enum sonde_verdict verdict;
    const struct sonde_waiter **steps;
    size_t step_count;
    const struct sonde_waiter *end; /* the first step's in a cycle; else one that has left */
};

struct sonde_hang {
    struct sonde_run *run;
    struct sonde_waiter *waiters; /* by rank and thread; at least one for each recorded rank */
    size_t waiter_count;
    struct sonde_party *parties;
    size_t party_count;
    struct sonde_knot *knots;
    size_t knot_count;
    enum sonde_verdict verdict; /* the gravest */
    bool running;               /* some rank is */
    double last_seen;           /* the latest `seen` */

    /* Private to this folder. */
    struct sonde_map started; /* collectives, by rank and communicator, and by name */
    uint64_t largest_message;
};

/* Free the result even after a failure. */
bool sonde_hang_diagnose(struct sonde_run *run, struct sonde_hang *hang, struct sonde_error *error);
void sonde_hang_free(struct sonde_hang *hang);

/* The first waiter of a rank, or NULL if it left no record. */
const struct sonde_waiter *sonde_hang_waiter(const struct sonde_hang *hang, uint32_t rank);

/* The steps of sonde_hang_diagnose: fill in the waiters, then the parties, then the verdicts. */
sonde_rank_visitor sonde_hang_read_rank;
void sonde_hang_find_parties(struct sonde_hang *hang);
void sonde_hang_judge(struct sonde_hang *hang);

/* The second key of `started` for a call of a collective, or for a request of one. */
uint64_t sonde_collective_key(const char *name, bool blocking);

#endif
