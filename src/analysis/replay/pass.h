/* The state of a replay, shared by its parts. Private to this folder.
 *
 *     pass.c         takes the processes in turn
 *     causality.c    keeps every return after its cause
 *     operations.c   turns the events within a call into parts of meetings
 *     matching.c     finds the meeting that a part belongs to
 *     meetings.c     their memory and lifetime, and who must wait for whom
 *     sharing.c      what the members of a team tell each other
 *     supplies.c     how some of them read the trace for the leader
 *     align.c        the pass that aligns the clocks */
#ifndef SONDE_ANALYSIS_REPLAY_PASS_H
#define SONDE_ANALYSIS_REPLAY_PASS_H

#include "analysis/replay/clocks.h"
#include "analysis/replay/reader.h"
#include "analysis/replay/roles.h"
#include "analysis/replay/seats.h"
#include "base/arena.h"

#include <sys/queue.h>

struct sonde_replay {
    struct sonde_run *run;
    struct sonde_team *team; /* or NULL */
    struct sonde_trace_files trace;
    struct sonde_seats seats;
    struct sonde_clocks clocks;
    struct sonde_role *roles;
    struct sonde_survey *surveys; /* one for each traced process */
    uint32_t party_count;
    uint64_t stored_bytes;
    const char *supplies; /* the topic under which the next pass's events come, or NULL */
};

/* A meeting, with what only the replay needs to know of it. */
struct sonde_gathering {
    struct sonde_meeting meeting;
    uint32_t expected; /* parts in that state */
    uint32_t holds;    /* open calls and requests that refer to it */
    bool even;         /* whoever receives anything receives from every sender in the flow */
    bool forsaken;     /* nobody waits for it any more */
    struct sonde_map *listed_in; /* where expected parts find it, under `key` */
    uint64_t key[2];
    struct sonde_party *waiters;
    struct sonde_part *next_in_epoch[2];
    LIST_ENTRY(sonde_gathering) live;
    struct sonde_part parts[];
};

struct sonde_team_seat {
    uint64_t team, barriers;
    uint32_t number, size;
};

struct sonde_track {
    struct sonde_lane lane;
    size_t stack_capacity;
    struct sonde_touch *touches; /* of all open calls, outermost first */
    size_t touch_count, touch_capacity;
    size_t *first_touch; /* of each open call */
    struct sonde_team_seat *teams;
    size_t team_count, team_capacity;
    int64_t now;
};

/* A process. Its threads share a clock and requests, so they wait and are corrected together. */
struct sonde_party {
    struct sonde_survey *survey;
    const struct sonde_process *process;
    const struct sonde_clock_map *clock;
    struct sonde_reader reader;
    struct sonde_track *tracks;
    struct sonde_seating *seatings;
    struct sonde_map requests, barriers;
    uint32_t touching;  /* tracks that have touches */
    uint64_t cut_ticks; /* from here on a stream is missing, and with it some turns */
    bool lost;          /* that time has come */

    int64_t now;
    int64_t shift, shifted_at; /* the last correction */
    size_t repeated;           /* of the survey's corrections */
    struct sonde_gathering *awaited;
    int64_t deadline;
    struct sonde_party *next_waiter;
    TAILQ_ENTRY(sonde_party) parked;
};

enum {
    SONDE_SIZE_CLASSES = 64
};

enum sonde_pass_mode {
    SONDE_PASS_UNCORRECTED,
    SONDE_PASS_CORRECTED,
    SONDE_PASS_OWN, /* of this member's processes, with the corrections of the leader's pass */
};

struct sonde_pass {
    const struct sonde_replay *replay;
    const struct sonde_consumer *consumer;
    enum sonde_pass_mode mode;
    int64_t patience; /* how long the others go on before a waiting process gives up */
    struct sonde_replay_counts counts;

    struct sonde_deliveries *deliveries; /* or NULL */
    struct sonde_party *parties;
    struct sonde_heap ready;
    TAILQ_HEAD(, sonde_party) parked;
    bool *present; /* by rank: whether it may still begin a part */

    struct sonde_map channels, series, open, spoiled, blurred_windows;
    LIST_HEAD(, sonde_gathering) live;
    uint64_t serial;
    struct sonde_arena arena;
    void *unused[SONDE_SIZE_CLASSES];
};

static inline struct sonde_gathering *sonde_gathering_of(const struct sonde_part *part)
{
    return (struct sonde_gathering *)part->meeting;
}

enum {
    SONDE_FADE = 1024 /* a correction shrinks by one part in this many of the time that passes */
};

static inline int64_t sonde_later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* When the process's clock showed `ticks`, with its correction; never before its last event. */
static inline int64_t sonde_party_time(const struct sonde_party *party, uint64_t ticks)
{
    int64_t time = sonde_clock_time(party->clock, ticks);
    if (party->shift)
        time += sonde_later(0, party->shift - (time - party->shifted_at) / SONDE_FADE);
    return sonde_later(time, party->now);
}

/* Without a communicator, a process has no requests. */
static inline bool sonde_party_needs_survey(const struct sonde_replay *replay, uint32_t party)
{
    return sonde_surveyed(&replay->surveys[party])->comm_count != 0;
}

/* pass.c */

struct sonde_replay_counts sonde_pass_run(struct sonde_replay *replay, const char *activity,
                                          const struct sonde_consumer *consumer,
                                          enum sonde_pass_mode mode);

/* causality.c */

/* Puts the process in line, by the time of its current event. */
void sonde_make_ready(struct sonde_pass *pass, const struct sonde_party *party);

/* Whether the call may return at `time`. If not, the process is parked or its clock is moved. */
bool sonde_may_leave(struct sonde_pass *pass, struct sonde_party *party, struct sonde_track *track,
                     int64_t time);

/* The process that has waited longest goes on without its cause, which may not be in the trace. */
void sonde_give_up(struct sonde_pass *pass);

/* Lets those who wait for the meeting look again. */
void sonde_wake(struct sonde_pass *pass, struct sonde_gathering *gathering);

/* operations.c */

/* For the events from SEND to TEAM_BARRIER. */
void sonde_operate(struct sonde_pass *pass, struct sonde_party *party, struct sonde_track *track,
                   const struct sonde_event *event);

/* The thread's seat in the team, or NULL. */
struct sonde_team_seat *sonde_find_team(const struct sonde_track *track, uint64_t team);
void sonde_follow_team(struct sonde_track *track, const struct sonde_event *event);
void sonde_drop_requests(struct sonde_pass *pass, struct sonde_party *party);

/* matching.c. Each takes a turn and returns the expected part that goes with it, which the caller
 * must begin. Where `shown` is false, the call was not recorded and the result is NULL. */

struct sonde_turn {
    enum sonde_meeting_kind kind;
    struct sonde_seating seating;
    int32_t peer;
    int64_t tag;
    bool shown;
};

/* Messages and epochs. `side` is the index of the caller's part. */
struct sonde_part *sonde_match_pair(struct sonde_pass *pass, const struct sonde_turn *turn,
                                    unsigned side);

/* Collectives and windows. `last` says that the caller will take no more turns in this series. */
struct sonde_part *sonde_match_group(struct sonde_pass *pass, const struct sonde_turn *turn,
                                     bool last);

struct sonde_part *sonde_match_barrier(struct sonde_pass *pass, struct sonde_party *party,
                                       const struct sonde_turn *turn, struct sonde_team_seat *seat);

/* A meeting that nobody else joins. */
struct sonde_part *sonde_match_nobody(struct sonde_pass *pass, const struct sonde_turn *turn,
                                      unsigned side);

/* A wildcard receive took an unknown message, so no later one that fits it can be matched. */
void sonde_spoil(struct sonde_pass *pass, const struct sonde_turn *turn);

/* meetings.c */

/* Zeroed memory that lasts until it is given back, or the pass ends. */
void *sonde_pass_take(struct sonde_pass *pass, size_t size);
void sonde_pass_give(struct sonde_pass *pass, void *block, size_t size);

/* All its parts are expected. */
struct sonde_gathering *sonde_gather(struct sonde_pass *pass, const struct sonde_turn *turn,
                                     uint32_t part_count);

/* Gives an expected part another state. That may settle the meeting, unless it is held. */
void sonde_resolve(struct sonde_pass *pass, struct sonde_part *part, enum sonde_part_state state);

void sonde_release(struct sonde_pass *pass, struct sonde_gathering *gathering);

/* The rank will begin nothing more. SONDE_NO_RANK stands for all. */
void sonde_dismiss(struct sonde_pass *pass, uint32_t rank);

/* What had certainly happened before a part ended. */
struct sonde_precondition {
    const struct sonde_part *part; /* it had begun or, in an epoch, begun to end; may be NULL */
    bool all;                      /* every part had begun */
};

struct sonde_precondition sonde_precondition_of(const struct sonde_part *part);

/* sharing.c */

uint32_t sonde_party_owner(const struct sonde_replay *replay, uint32_t party);
bool sonde_party_is_own(const struct sonde_replay *replay, uint32_t party);

enum {
    SONDE_FIRST_SUPPLIER = 2, /* member 1 stays free for what the leader's consumer hands on */
    SONDE_MOST_SUPPLIERS = 16 /* more would only add to what is on its way */
};

uint32_t sonde_supplier_count(const struct sonde_replay *replay);

/* The member that reads the process for the leader; 0 if the leader does that itself. */
uint32_t sonde_party_supplier(const struct sonde_replay *replay, uint32_t party);

/* Brings the surveys of all members to the leader, with their warnings from `first_warning` on. */
bool sonde_gather_surveys(struct sonde_replay *replay, size_t first_warning,
                          struct sonde_error *error);

/* Has the suppliers read the trace for the leader's next pass. All members call it alike, with a
 * new topic. The leader returns at once, and a supplier when it has sent everything. */
bool sonde_arrange_supplies(struct sonde_replay *replay, const char *topic,
                            struct sonde_error *error);

void sonde_add_correction(struct sonde_survey *survey, struct sonde_correction correction);

/* supplies.c */

bool sonde_supply_pass(const struct sonde_replay *replay, const char *topic,
                       struct sonde_error *error);

/* align.c */

void sonde_align_clocks(struct sonde_replay *replay);

#endif
