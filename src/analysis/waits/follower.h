/* Follows the notes of a replay, and enters what each stream does into the books. */
#ifndef SONDE_ANALYSIS_WAITS_FOLLOWER_H
#define SONDE_ANALYSIS_WAITS_FOLLOWER_H

#include "analysis/waits/books.h"
#include "analysis/waits/notes.h"
#include "analysis/waits/profile.h"
#include "analysis/waits/traits.h"

struct sonde_follower *sonde_follower_open(const struct sonde_trace_files *trace,
                                           const struct sonde_wait_profile *profile,
                                           struct sonde_books *books);
void sonde_follow_notes(struct sonde_follower *follower, struct sonde_parcel notes);
void sonde_follower_close(struct sonde_follower *follower);

/* The rest is for follower.c, stretches.c and handovers.c. */

struct sonde_sighting {
    uint32_t path;
    uint32_t count;
};

/* What is known of a stream beyond its ledger. */
struct sonde_watch {
    struct sonde_lane lane;
    size_t stack_room;
    bool alive;
    struct sonde_sighting *sightings; /* the samples of the current stretch */
    size_t sighting_count, sighting_room;
    int64_t last_enter;
    int64_t poll_period;
    bool locking; /* the current call concerns the lock that these two name */
    uint64_t target, window;
};

struct sonde_follower {
    const struct sonde_run *run;
    const struct sonde_wait_profile *profile;
    struct sonde_books *books;
    struct sonde_watch *watches; /* by stream */
    uint8_t *traits;             /* by node */
    struct sonde_map handovers;  /* marks, by process, type of event and id */
    struct sonde_map unlocks;    /* marks, by target and window */
    struct sonde_mark **marks;   /* those of the notes, by their numbers */
    size_t mark_count;

    /* What the notes so far have said. */
    struct sonde_watch *watch;
    int64_t time;
    struct sonde_dependency dependency; /* of the call that is about to return */
};

static inline struct sonde_ledger *sonde_ledger_of(const struct sonde_follower *follower,
                                                   const struct sonde_lane *lane)
{
    return &follower->books->ledgers[lane->stream];
}

static inline uint32_t sonde_innermost(const struct sonde_lane *lane)
{
    return lane->depth ? lane->stack[lane->depth - 1].node : 0;
}

/* Accounts for the time up to `end`, spent directly inside `node`. Then `next` is called, or 0. */
void sonde_follow_until(struct sonde_follower *follower, struct sonde_ledger *ledger, uint32_t node,
                        uint32_t next, int64_t end);

/* The same inside a call, as a piece with these flags. */
void sonde_follow_call(struct sonde_follower *follower, struct sonde_ledger *ledger, uint32_t node,
                       int64_t end, unsigned flags);

/* Lets time pass that is not to be booked: a pause, or the time before a thread began. */
void sonde_follow_skip(struct sonde_ledger *ledger, int64_t time);

/* One for each type of event. */
void sonde_follow_sample(struct sonde_follower *follower, const struct sonde_lane *lane,
                         uint32_t node);
void sonde_follow_polls(struct sonde_follower *follower, const struct sonde_lane *lane,
                        const struct sonde_event *event, int64_t start, int64_t end);
void sonde_follow_flush(struct sonde_follower *follower, const struct sonde_lane *lane,
                        int64_t start, int64_t end);
void sonde_follow_resume(struct sonde_follower *follower, const struct sonde_lane *lane,
                         int64_t time);
void sonde_follow_lock(struct sonde_follower *follower, const struct sonde_lane *lane,
                       const struct sonde_event *event);

/* For a returning call whose watch is `locking`. */
void sonde_depend_on_lock(struct sonde_follower *follower, const struct sonde_interval *call,
                          struct sonde_dependency *dependency);

/* Leaves a mark under the event's id, which another thread takes up, naming that type as `from`. */
void sonde_hand_over(struct sonde_follower *follower, const struct sonde_lane *lane,
                     const struct sonde_event *event, int64_t time);
void sonde_take_over(struct sonde_follower *follower, const struct sonde_lane *lane,
                     const struct sonde_event *event, enum sonde_event_type from, int64_t time);

#endif
