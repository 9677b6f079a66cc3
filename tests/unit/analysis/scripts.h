/* Writes traces call by call, replays them, and keeps what came out. Times are nanoseconds. */
#ifndef SONDE_TESTS_ANALYSIS_SCRIPTS_H
#define SONDE_TESTS_ANALYSIS_SCRIPTS_H

#include "traces.h"

#include "analysis/replay/replay.h"
#include "base/alloc.h"

/* The nodes that every rank defines, in this order. */
enum call {
    SEND = 1,
    RECV,
    ISEND,
    IRECV,
    WAIT,
    BARRIER,
    BCAST,
    FENCE,
    POST,
    START,
    COMPLETE,
    WIN_WAIT,
    TEAM_BARRIER
};

enum {
    WORLD = 1,
    MOST_THREADS = 2,
    MOST_RANKS = 4
};

struct script {
    struct sonde_event *events;
    size_t count;
};

struct cast {
    struct test_run run;
    int size;
    struct script scripts[MOST_RANKS][MOST_THREADS];
    const char *hosts[MOST_RANKS];                  /* by default all are on one */
    uint64_t realtimes[MOST_RANKS];                 /* when each clock showed 0 */
    struct sonde_rec_comm second_comms[MOST_RANKS]; /* id 2, if it has an origin */
    bool absent[MOST_RANKS];
};

static inline void add(struct script *script, struct sonde_event event)
{
    if (!event.ticks && script->count)
        event.ticks = script->events[script->count - 1].ticks;
    script->events = sonde_grow(script->events, script->count, sizeof event);
    script->events[script->count++] = event;
}

static inline void call(struct script *script, enum call node, uint64_t enter, uint64_t leave,
                        struct sonde_event inside)
{
    add(script, (struct sonde_event){.type = SONDE_EVENT_ENTER, .node = node, .ticks = enter});
    add(script, inside);
    add(script, (struct sonde_event){.type = SONDE_EVENT_LEAVE, .node = node, .ticks = leave});
}

static inline struct sonde_event on_world(enum sonde_event_type type, uint64_t id, int peer,
                                          int64_t tag)
{
    return (struct sonde_event){.type = type, .id = id, .comm = WORLD, .peer = peer, .tag = tag};
}

/* The tests tell messages apart by their sizes. */
static inline struct sonde_event sending(uint64_t id, int to, int tag, uint64_t size)
{
    struct sonde_event event = on_world(SONDE_EVENT_SEND, id, to, tag);
    event.sent = size;
    return event;
}

static inline struct sonde_event receiving(uint64_t id, int from, int tag, uint64_t size)
{
    struct sonde_event event = on_world(SONDE_EVENT_RECEIVE, id, from, tag);
    event.received = size;
    return event;
}

static inline struct sonde_event ending(enum sonde_event_type type, uint64_t id)
{
    return (struct sonde_event){.type = type, .id = id};
}

static inline void write_rank(struct cast *cast, int number)
{
    static const char *const names[] = {"MPI_Send",      "MPI_Recv",         "MPI_Isend",
                                        "MPI_Irecv",     "MPI_Wait",         "MPI_Barrier",
                                        "MPI_Bcast",     "MPI_Win_fence",    "MPI_Win_post",
                                        "MPI_Win_start", "MPI_Win_complete", "MPI_Win_wait"};
    struct test_rank rank = test_rank_begin(&cast->run, number, cast->size,
                                            cast->hosts[number] ? cast->hosts[number] : "host",
                                            cast->realtimes[number]);
    for (size_t i = 0; i < SONDE_COUNT_OF(names); i++)
        test_rank_call(&rank, names[i], SONDE_CLASS_OTHER);
    test_rank_region(&rank, 0, "omp barrier", SONDE_KIND_OPENMP, SONDE_CLASS_BARRIER);
    if (cast->second_comms[number].origin)
        test_rank_comm(&rank, cast->second_comms[number]);
    uint64_t last = 1;
    for (struct script *s = cast->scripts[number]; s < cast->scripts[number] + MOST_THREADS; s++) {
        if (!s->count)
            continue;
        test_rank_stream(&rank, s->events, s->count);
        if (s->events[s->count - 1].ticks > last)
            last = s->events[s->count - 1].ticks;
    }
    test_rank_end(&rank, last);
}

struct seen {
    struct sonde_meeting meeting;
    struct sonde_part parts[MOST_RANKS];
    int root;
};

struct outcome {
    struct sonde_replay_counts counts;
    struct seen *meetings; /* by serial */
    size_t count, settled;
    size_t unfinished;
    int64_t now[MOST_RANKS];
};

static inline void note_meeting(void *context, struct sonde_meeting *meeting)
{
    struct outcome *outcome = context;
    while (outcome->count <= meeting->serial)
        outcome->meetings = sonde_grow(outcome->meetings, outcome->count++, sizeof(struct seen));
    struct seen *seen = &outcome->meetings[meeting->serial];
    seen->meeting = *meeting;
    seen->root = meeting->root ? (int)(meeting->root - meeting->parts) : -1;
    memcpy(seen->parts, meeting->parts, meeting->part_count * sizeof *meeting->parts);
    outcome->settled++;
}

/* Checks the promises about order, in every test. */
static inline void note_return(void *context, const struct sonde_lane *lane,
                               const struct sonde_return *done)
{
    struct outcome *outcome = context;
    outcome->unfinished += done->unfinished;
    assert_true(done->call->enter <= done->call->leave);
    assert_true(done->unfinished || done->call->leave >= outcome->now[lane->rank]);
    outcome->now[lane->rank] = done->call->leave;
    for (size_t i = 0; i < done->touch_count; i++) {
        const struct sonde_meeting *meeting = done->touches[i].part->meeting;
        if (meeting->kind != SONDE_MEETING_MESSAGE || !done->touches[i].ends ||
            done->touches[i].part != &meeting->parts[SONDE_RECEIVER] || meeting->ambiguous)
            continue;
        assert_int_not_equal(meeting->parts[SONDE_SENDER].state, SONDE_PART_EXPECTED);
        assert_true(meeting->parts[SONDE_SENDER].begin.enter <= done->call->leave);
    }
}

static inline struct sonde_replay_counts play_to(struct cast *cast,
                                                 const struct sonde_consumer *consumer)
{
    cast->run = test_run_create();
    for (int number = 0; number < cast->size; number++) {
        if (!cast->absent[number])
            write_rank(cast, number);
        for (int thread = 0; thread < MOST_THREADS; thread++)
            free(cast->scripts[number][thread].events);
    }
    struct sonde_error error;
    struct sonde_run *run = sonde_run_open(cast->run.path, &error);
    assert_non_null(run);
    struct sonde_replay *replay = sonde_replay_open(run, &error);
    assert_non_null(replay);
    struct sonde_replay_counts counts = sonde_replay_run(replay, "testing", consumer);
    sonde_replay_close(replay);
    sonde_run_close(run);
    test_run_remove(&cast->run);
    return counts;
}

/* The caller frees `meetings`. */
static inline struct outcome play(struct cast *cast)
{
    struct outcome outcome = {0};
    outcome.counts =
        play_to(cast, &(struct sonde_consumer){
                          .context = &outcome, .leave = note_return, .settle = note_meeting});
    assert_int_equal(outcome.settled, outcome.count);
    return outcome;
}

/* The parts of the one whole message of that size, which both sides must agree on. */
static inline const struct sonde_part *message_of(const struct outcome *outcome, uint64_t size)
{
    for (size_t i = 0; i < outcome->count; i++) {
        const struct seen *seen = &outcome->meetings[i];
        if (sonde_meeting_is_whole(&seen->meeting) && seen->parts[SONDE_SENDER].sent == size) {
            assert_int_equal(seen->parts[SONDE_RECEIVER].received, size);
            return seen->parts;
        }
    }
    fail_msg("no message of %d bytes", (int)size);
    abort();
}

static inline void expect_counts(struct outcome *outcome, uint64_t messages, uint64_t lone_sends,
                                 uint64_t lone_receives)
{
    assert_int_equal(outcome->counts.messages, messages);
    assert_int_equal(outcome->counts.unmatched_sends, lone_sends);
    assert_int_equal(outcome->counts.unmatched_receives, lone_receives);
    free(outcome->meetings);
}

#endif
