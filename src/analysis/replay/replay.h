/* Replays a trace: one streaming pass over all its streams, on one clock, with communication
 * matched. Memory depends on what is in flight, not on the trace's length.
 *
 * Times are nanoseconds since the first process started. They never go back within a process, and
 * no call returns before what it certainly waited for has begun. Callbacks come in the order of
 * their times, so when a call returns, all that began earlier anywhere has been handed out. (The
 * exception is an operation whose call has other events inside: it comes after those.) */
#ifndef SONDE_ANALYSIS_REPLAY_REPLAY_H
#define SONDE_ANALYSIS_REPLAY_REPLAY_H

#include "analysis/team.h"
#include "analysis/trace.h"

#define SONDE_NO_RANK UINT32_MAX

/* One execution of a measured region. */
struct sonde_interval {
    uint32_t stream; /* an index into the trace's streams */
    uint32_t node;   /* run-wide; 0 if there is no such call */
    int64_t enter;
    int64_t leave; /* equal to `enter` until the call has returned */
};

/* A stream, as far as it has been replayed. */
struct sonde_lane {
    uint32_t stream;
    uint32_t rank; /* the run-wide number */
    uint32_t thread;
    const struct sonde_process *process;
    struct sonde_interval *stack; /* the open calls, outermost first */
    size_t depth;
};

/* Before its first event. */
static inline struct sonde_lane sonde_lane_of(const struct sonde_trace_files *trace,
                                              uint32_t stream)
{
    const struct sonde_process *process = trace->streams[stream].process;
    return (struct sonde_lane){.stream = stream,
                               .rank = process->rank->number,
                               .thread = trace->streams[stream].thread,
                               .process = process};
}

enum sonde_meeting_kind {
    SONDE_MEETING_MESSAGE,      /* two parts: SONDE_SENDER and SONDE_RECEIVER */
    SONDE_MEETING_COLLECTIVE,   /* a part for each rank; of an intercommunicator, for both groups */
    SONDE_MEETING_WINDOW,       /* likewise: a fence, or the making or freeing of a window */
    SONDE_MEETING_EPOCH,        /* two parts: SONDE_TARGET and SONDE_ORIGIN */
    SONDE_MEETING_ACCESS,       /* one part: a put, get or accumulate */
    SONDE_MEETING_TEAM_BARRIER, /* a part for each thread of the team, by its number */
};

enum {
    SONDE_SENDER = 0,
    SONDE_RECEIVER = 1,
    SONDE_TARGET = 0, /* begins in MPI_Win_post, and ends in MPI_Win_wait or MPI_Win_test */
    SONDE_ORIGIN = 1, /* begins in MPI_Win_start, and ends in MPI_Win_complete */
};

/* Which way a collective's data goes. */
enum sonde_flow {
    SONDE_FLOW_OTHER, /* scans, neighbourhoods, and persistent ones, whose function is not known */
    SONDE_FLOW_BARRIER,
    SONDE_FLOW_ALL_TO_ALL,
    SONDE_FLOW_FROM_ROOT,
    SONDE_FLOW_TO_ROOT,
};

enum sonde_part_state {
    SONDE_PART_EXPECTED,   /* has not begun so far */
    SONDE_PART_MISSING,    /* is not in the trace, or cannot be told from others */
    SONDE_PART_UNRECORDED, /* took place while recording was off */
    SONDE_PART_BEGUN,      /* stays so if its end is not in the trace */
    SONDE_PART_ENDED,      /* `end` is set, from the moment that its call is entered */
};

/* What one thread does in a meeting. Before SONDE_PART_BEGUN, only the first three fields are set.
 */
struct sonde_part {
    struct sonde_meeting *meeting;
    enum sonde_part_state state;
    uint32_t rank;               /* the run-wide number, or SONDE_NO_RANK */
    struct sonde_interval begin; /* the call that posts it */
    struct sonde_interval end;   /* the call that completes it: the same one, if it blocks */
    uint64_t request;            /* unique within the process; 0 if it blocks */
    uint64_t sent, received;     /* a receive's size is known once it has ended */
    int32_t peer; /* as in the event, but a receive's is never a wildcard if matched */
    void *mark;   /* the consumer's; NULL at first */
};

/* A matched operation. Cancelled requests have none. One whose members cannot be made out has two
 * parts, of which one is missing. */
struct sonde_meeting {
    enum sonde_meeting_kind kind;
    enum sonde_flow flow;      /* of a collective */
    uint64_t serial;           /* counts from 0, alike in every pass */
    uint32_t comm;             /* run-wide, or 0 */
    int64_t tag;               /* a message's tag, a window's number, a team's id */
    struct sonde_part *root;   /* of a collective, once it has begun; else NULL */
    struct sonde_part *latest; /* of the parts that have begun, the last to do so */
    uint32_t part_count;
    uint32_t begun_count;
    /* Two threads were posting to the same envelope at once, so MPI may have paired them the other
     * way round. The message counts as unmatched. Final once both posting calls have returned. */
    bool ambiguous;
    struct sonde_part *parts;
};

static inline bool sonde_part_has_begun(const struct sonde_part *part)
{
    return part->state >= SONDE_PART_BEGUN;
}

static inline bool sonde_meeting_is_whole(const struct sonde_meeting *meeting)
{
    return meeting->begun_count == meeting->part_count && !meeting->ambiguous;
}

/* What a call did to a part. */
struct sonde_touch {
    struct sonde_part *part;
    bool begins, ends;
};

struct sonde_return {
    const struct sonde_interval *call; /* still on top of the lane's stack */
    const struct sonde_touch *touches;
    size_t touch_count;
    bool unfinished; /* the stream ended inside the call, which lasts to the last sign of life */
};

/* Any callback may be NULL. A meeting and its parts stay in place from its first `begin` to its
 * `settle`; other arguments last only for the callback. */
struct sonde_consumer {
    void *context;
    /* The call is on top of the lane's stack. */
    void (*enter)(void *context, const struct sonde_lane *lane);
    /* The call on top has begun a part. This is the place to set its `mark`. */
    void (*begin)(void *context, const struct sonde_lane *lane, struct sonde_part *part);
    /* The other parts of the touched meetings show whom the call may have waited for. */
    void (*leave)(void *context, const struct sonde_lane *lane, const struct sonde_return *done);
    /* Nothing more will happen to the meeting. Called once for each, whole or not. */
    void (*settle)(void *context, struct sonde_meeting *meeting);
    /* POLLS, SAMPLE, FLUSH, PAUSE, RESUME, RMA_SYNC and the events of threads and teams, from
     * `start` to `end`. Here `comm` is run-wide. Also FILE, MEMORY, LAUNCH and VALUE, with their
     * `comm` as it was recorded. */
    void (*event)(void *context, const struct sonde_lane *lane, const struct sonde_event *event,
                  int64_t start, int64_t end);
    /* DEVICE_WORK, which has no place in the order of time. */
    void (*work)(void *context, const struct sonde_lane *lane, const struct sonde_event *event);
    /* The lane's last callback. `time` is its process's last sign of life, or where it was cut. */
    void (*finish)(void *context, const struct sonde_lane *lane, int64_t time);
};

struct sonde_replay_counts {
    uint64_t events;
    uint64_t messages; /* with both sides in the trace */
    uint64_t unmatched_sends, unmatched_receives;
    uint64_t partial_meetings; /* of the other kinds, with a part missing */
    uint64_t corrections;      /* returns that were moved, since they preceded their cause */
    int64_t largest_correction;
};

struct sonde_replay;

/* Surveys the trace and aligns its clocks. Fails if the run has no trace. In the run's team,
 * each member surveys its own ranks, and only the leader may go on to sonde_replay_run. The members
 * from the third on read the trace for the first such pass, and return only then. */
struct sonde_replay *sonde_replay_open(struct sonde_run *run, struct sonde_error *error);
void sonde_replay_close(struct sonde_replay *replay);

/* One pass; there may be several. Unmatched messages become a warning of the run. `activity` is
 * shown with the progress, as in "finding waits". */
struct sonde_replay_counts sonde_replay_run(struct sonde_replay *replay, const char *activity,
                                            const struct sonde_consumer *consumer);

/* After one sonde_replay_run, the leader of a team tells an assistant the times of its ranks. */
void sonde_replay_put_times(const struct sonde_replay *replay, uint32_t member,
                            struct sonde_letter *letter);
void sonde_replay_take_times(struct sonde_replay *replay, struct sonde_letter *letter);

/* Then any member can pass over its own ranks alone, with those times. The parts of other ranks are
 * missing, so only the leader's pass tells which meetings are whole. */
void sonde_replay_run_own(struct sonde_replay *replay, const char *activity,
                          const struct sonde_consumer *consumer);

const struct sonde_trace_files *sonde_replay_trace(const struct sonde_replay *replay);

/* The team that the replay took over from the run, or NULL. */
struct sonde_team *sonde_replay_team(const struct sonde_replay *replay);

/* Opens a cursor on one of the trace's streams, apart from any pass. */
struct sonde_cursor *sonde_replay_cursor(struct sonde_replay *replay, size_t stream);

/* The aligned time at which a process's clock showed `ticks`, before any correction. */
int64_t sonde_replay_time(const struct sonde_replay *replay, const struct sonde_process *process,
                          uint64_t ticks);

/* Time 0, in nanoseconds since 1970 by the clock of the lowest rank's host. */
uint64_t sonde_replay_origin(const struct sonde_replay *replay);

/* The run-wide rank behind part `seat` of a collective on `comm`, or -1 if that is not known. The
 * first `size` seats are the group of the communicator's lowest rank. */
int64_t sonde_replay_member(const struct sonde_replay *replay, uint32_t comm, uint32_t seat);

#endif
