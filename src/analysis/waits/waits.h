/* Who waited for whom and why: worked out from the trace, or else estimated from the profile.
 * Only the span between MPI_Init and MPI_Finalize counts. docs/waits.md explains the methods. */
#ifndef SONDE_ANALYSIS_WAITS_WAITS_H
#define SONDE_ANALYSIS_WAITS_WAITS_H

#include "analysis/rank_list.h"
#include "analysis/replay/replay.h"
#include "base/map.h"

enum sonde_pattern {
    SONDE_LATE_SENDER,
    SONDE_LATE_RECEIVER,
    SONDE_WAIT_AT_COLLECTIVE,
    SONDE_LATE_BROADCAST,
    SONDE_EARLY_REDUCE,
    SONDE_WAIT_AT_FENCE,
    SONDE_WAIT_AT_WINDOW,
    SONDE_LATE_POST,
    SONDE_LATE_COMPLETE,
    SONDE_LOCK_CONTENTION,
    SONDE_WAIT_AT_TEAM_BARRIER,
    SONDE_PATTERN_COUNT
};

enum sonde_activity_kind {
    SONDE_DOING_UNKNOWN,
    SONDE_DOING_WORK,        /* computing in `path` */
    SONDE_DOING_WORK_BEFORE, /* computing, no sample says where, up to the call `path` */
    SONDE_DOING_CALL,        /* in the call `path`, and not waiting */
    SONDE_DOING_FLUSH,       /* writing out the trace */
    SONDE_DOING_HANDOVER,    /* starting or ending a thread */
    SONDE_ACTIVITY_KINDS
};

/* What a thread spends time on. */
struct sonde_activity {
    enum sonde_activity_kind kind;
    uint32_t path; /* or 0 */
};

/* Where waiting takes place. */
struct sonde_wait_site {
    enum sonde_pattern pattern;
    uint32_t path;
    uint32_t rank;
};

struct sonde_wait {
    struct sonde_wait_site site;
    double time;
    uint64_t count; /* 0 in an estimate */
};

/* The part of a site's waiting that is charged to one activity of one rank. */
struct sonde_cause {
    struct sonde_wait_site site; /* its rank is 0 unless the query is `by_rank` */
    uint32_t rank;
    struct sonde_activity activity;
    double time;
};

struct sonde_effort {
    uint32_t rank;
    struct sonde_activity activity;
    double critical; /* on the critical path */
    double time;     /* on it or not, without waiting; the mean of the threads that took part */
};

enum sonde_wait_omission {
    SONDE_OMIT_CAUSES = 1 << 0,
    SONDE_OMIT_EFFORTS = 1 << 1, /* and with them the critical path */
};

struct sonde_wait_query {
    struct sonde_run *run;
    const struct sonde_rank_list *ranks; /* whose waits count; empty for all */
    bool by_rank;                        /* keep the causes of each rank's waits apart */
    unsigned omitted; /* enum sonde_wait_omission: what a replay need not work out */
};

/* A zeroed struct is an empty one. The arrays are in no particular order. */
struct sonde_waits {
    bool estimated; /* then it has only waits and causes */
    struct sonde_wait *waits;
    size_t wait_count;
    struct sonde_cause *causes;
    size_t cause_count;
    struct sonde_effort *efforts; /* of all ranks */
    size_t effort_count;
    /* The longest span of a selected rank if messages took no time; 0 unless the trace is whole. */
    double ideal_span;
    struct sonde_replay_counts counts;
    struct sonde_route *route; /* if the caller sets it, a replay fills it in; see route.h */
    struct sonde_map wait_keys, cause_keys, effort_keys, numbers; /* private */
};

/* The trace's size on disk; 0 if the run has none, or has lost that of every main thread. */
uint64_t sonde_trace_size(struct sonde_run *run);

/* Each fills an empty `waits`, which is to be freed whatever the result. */
bool sonde_waits_replay(const struct sonde_wait_query *query, struct sonde_waits *waits,
                        struct sonde_error *error);
bool sonde_waits_estimate(const struct sonde_wait_query *query, struct sonde_waits *waits,
                          struct sonde_error *error);

/* What an assistant in the run's team does while its leader calls sonde_waits_replay. */
bool sonde_waits_assist(struct sonde_run *run, struct sonde_error *error);

void sonde_waits_free(struct sonde_waits *waits);

static inline bool sonde_query_has(const struct sonde_wait_query *query, uint32_t rank)
{
    return !query->ranks->count || sonde_rank_list_has(query->ranks, rank);
}

static inline uint64_t sonde_activity_key(struct sonde_activity activity)
{
    return (uint64_t)activity.path * SONDE_ACTIVITY_KINDS + activity.kind;
}

/* Each returns the entry with these keys, new if need be, for use until the next call. */
struct sonde_wait *sonde_waits_wait(struct sonde_waits *waits, struct sonde_wait_site site);
struct sonde_cause *sonde_waits_cause(struct sonde_waits *waits, struct sonde_wait_site site,
                                      uint32_t rank, struct sonde_activity activity);
struct sonde_effort *sonde_waits_effort(struct sonde_waits *waits, uint32_t rank,
                                        struct sonde_activity activity);

#endif
