/* The dependencies that the replay does not match: between threads, and on a window's lock. */
#include "analysis/waits/follower.h"

enum {
    MOST_HANDOVERS = 65536 /* threads that have ended, and that nobody has joined */
};

static void leave_mark(struct sonde_follower *follower, const struct sonde_lane *lane,
                       struct sonde_map *marks, uint64_t a, uint64_t b)
{
    struct sonde_ledger *ledger = sonde_ledger_of(follower, lane);
    sonde_ledger_flush(follower->books, ledger);
    sonde_mark_release(follower->books, sonde_map_get_pointer(marks, a, b));
    sonde_map_set_pointer(marks, a, b, sonde_mark_take(follower->books, ledger));
}

void sonde_follow_lock(struct sonde_follower *follower, const struct sonde_lane *lane,
                       const struct sonde_event *event)
{
    struct sonde_watch *watch = &follower->watches[lane->stream];
    unsigned traits = follower->traits[sonde_innermost(lane)];
    if (!(traits & SONDE_NEEDS_LOCK) || !event->comm || event->peer == SONDE_ALL_RANKS)
        return;
    watch->locking = true;
    watch->target = sonde_pair(event->comm, (uint32_t)event->peer);
    watch->window = (uint64_t)event->tag;
    if (traits & SONDE_UNLOCKS)
        leave_mark(follower, lane, &follower->unlocks, watch->target, watch->window);
}

/* A call that needs a lock was held up if it was still there when another rank let go of it. */
void sonde_depend_on_lock(struct sonde_follower *follower, const struct sonde_interval *call,
                          struct sonde_dependency *dependency)
{
    struct sonde_watch *watch = &follower->watches[call->stream];
    const struct sonde_mark *unlock =
        sonde_map_get_pointer(&follower->unlocks, watch->target, watch->window);
    if (unlock && unlock->stream != call->stream && unlock->time > call->enter)
        sonde_depend(dependency, SONDE_LOCK_CONTENTION, unlock);
    watch->locking = false;
}

/* Names, with an id, the event of this type in the lane's process. */
static uint64_t handover_key(const struct sonde_lane *lane, enum sonde_event_type type)
{
    return (uint64_t)(uintptr_t)lane->process * SONDE_EVENT_TYPES + type;
}

void sonde_hand_over(struct sonde_follower *follower, const struct sonde_lane *lane,
                     const struct sonde_event *event, int64_t time)
{
    sonde_follow_until(follower, sonde_ledger_of(follower, lane), sonde_innermost(lane), 0, time);
    if (event->id && follower->handovers.count < MOST_HANDOVERS)
        leave_mark(follower, lane, &follower->handovers, handover_key(lane, event->type),
                   event->id);
}

void sonde_take_over(struct sonde_follower *follower, const struct sonde_lane *lane,
                     const struct sonde_event *event, enum sonde_event_type from, int64_t time)
{
    struct sonde_ledger *ledger = sonde_ledger_of(follower, lane);
    uint64_t key = handover_key(lane, from);
    struct sonde_mark *mark = sonde_map_get_pointer(&follower->handovers, key, event->id);
    if (!mark)
        return;
    sonde_follow_until(follower, ledger, sonde_innermost(lane), 0, time);
    if (event->type == SONDE_EVENT_TEAM_BEGIN)
        sonde_ledger_meet(ledger, sonde_team_group(lane), mark->time);
    if (event->type != SONDE_EVENT_THREAD_JOIN ||
        mark->time > follower->watches[lane->stream].last_enter)
        sonde_ledger_follow(follower->books, ledger, mark);
    if (event->type != SONDE_EVENT_TEAM_BEGIN) {
        sonde_map_remove(&follower->handovers, key, event->id);
        sonde_mark_release(follower->books, mark);
    }
}
