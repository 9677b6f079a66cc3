#include "analysis/waits/patterns.h"

#include <string.h>

enum {
    /* MPIs send a message of this size only when its receive has been posted. */
    RENDEZVOUS_BYTES = 64 << 10
};

unsigned sonde_traits(const struct sonde_function *function)
{
    static const struct {
        const char *prefix;
        unsigned traits;
    } named[] = {
        {"MPI_Probe", SONDE_PROBES},
        {"MPI_Iprobe", SONDE_PROBES},
        {"MPI_Mprobe", SONDE_PROBES},
        {"MPI_Improbe", SONDE_PROBES},
        {"MPI_Test", SONDE_PROBES},
        {"MPI_Request_get_status", SONDE_PROBES},
        {"MPI_Win_test", SONDE_PROBES},
        {"MPI_Win_fence", SONDE_FENCES},
        {"MPI_Win_lock", SONDE_NEEDS_LOCK},
        {"MPI_Win_flush", SONDE_NEEDS_LOCK},
        {"MPI_Win_unlock", SONDE_NEEDS_LOCK | SONDE_UNLOCKS},
        {"MPI_Bsend", SONDE_NEVER_BLOCKS},
    };
    if (!sonde_kind_communicates(function->kind)) {
        if (!function->kind || sonde_class_holds_work(function->call_class))
            return SONDE_HOLDS_WORK;
        bool of_team =
            function->kind == SONDE_KIND_OPENMP && function->call_class == SONDE_CLASS_BARRIER;
        return of_team ? SONDE_IS_TEAM_BARRIER : 0;
    }
    for (size_t i = 0; i < SONDE_COUNT_OF(named); i++) {
        if (strncmp(function->name, named[i].prefix, strlen(named[i].prefix)) == 0)
            return SONDE_IS_MPI | named[i].traits;
    }
    return SONDE_IS_MPI;
}

static void not_before(struct sonde_dependency *dependency, double ideal)
{
    if (ideal > dependency->ideal)
        dependency->ideal = ideal;
}

void sonde_depend(struct sonde_dependency *dependency, enum sonde_pattern pattern,
                  const struct sonde_mark *mark)
{
    if (!mark)
        return;
    /* An exchange posts its receive and sends at the same moment. It is the data that counts. */
    if (mark->time > dependency->ready ||
        (mark->time == dependency->ready && pattern == SONDE_LATE_SENDER)) {
        dependency->pattern = pattern;
        dependency->ready = mark->time;
        dependency->mark = mark;
    }
    not_before(dependency, mark->ideal);
}

static struct sonde_mark *mark_of(const struct sonde_part *part)
{
    return part && sonde_part_has_begun(part) ? part->mark : NULL;
}

/* For what a call need not wait for: it evidently did if it was still there when that began. */
static void depend_if_seen(struct sonde_dependency *dependency, enum sonde_pattern pattern,
                           const struct sonde_mark *mark, const struct sonde_interval *call)
{
    if (mark && mark->time > call->enter)
        sonde_depend(dependency, pattern, mark);
}

/* A thread that runs tasks in a barrier is ready only after them, so the last to be ready need not
 * be the last to have arrived. */
static void sum_up(const struct sonde_meeting *meeting, struct sonde_mark *latest)
{
    latest->members = meeting->begun_count;
    latest->last_of_all = latest;
    for (uint32_t i = 0; i < meeting->part_count; i++) {
        const struct sonde_mark *mark = mark_of(&meeting->parts[i]);
        if (mark && mark->ideal > latest->ideal_of_all)
            latest->ideal_of_all = mark->ideal;
        if (mark && mark->time > latest->last_of_all->time)
            latest->last_of_all = mark;
    }
}

static void depend_on_all(const struct sonde_meeting *meeting, enum sonde_pattern pattern,
                          struct sonde_dependency *dependency)
{
    struct sonde_mark *latest = mark_of(meeting->latest);
    if (!latest)
        return;
    if (latest->members != meeting->begun_count)
        sum_up(meeting, latest);
    not_before(dependency, latest->ideal_of_all);
    sonde_depend(dependency, pattern, latest->last_of_all);
}

static void depend_on_message(const struct sonde_interval *call, unsigned traits,
                              const struct sonde_part *part, struct sonde_dependency *dependency)
{
    const struct sonde_part *parts = part->meeting->parts;
    if (part == &parts[SONDE_RECEIVER])
        sonde_depend(dependency, SONDE_LATE_SENDER, mark_of(&parts[SONDE_SENDER]));
    else if (traits & SONDE_NEVER_BLOCKS)
        return;
    else if (part->sent >= RENDEZVOUS_BYTES)
        sonde_depend(dependency, SONDE_LATE_RECEIVER, mark_of(&parts[SONDE_RECEIVER]));
    else
        depend_if_seen(dependency, SONDE_LATE_RECEIVER, mark_of(&parts[SONDE_RECEIVER]), call);
}

static void depend_on_collective(const struct sonde_interval *call, const struct sonde_part *part,
                                 struct sonde_dependency *dependency)
{
    const struct sonde_meeting *meeting = part->meeting;
    bool is_root = part == meeting->root;
    if (meeting->flow == SONDE_FLOW_FROM_ROOT && !is_root)
        sonde_depend(dependency, SONDE_LATE_BROADCAST, mark_of(meeting->root));
    else if (meeting->flow == SONDE_FLOW_FROM_ROOT)
        depend_if_seen(dependency, SONDE_LATE_RECEIVER, mark_of(meeting->latest), call);
    else if (meeting->flow == SONDE_FLOW_TO_ROOT && !is_root)
        depend_if_seen(dependency, SONDE_EARLY_REDUCE, mark_of(meeting->latest), call);
    else if (meeting->flow == SONDE_FLOW_TO_ROOT)
        depend_on_all(meeting, SONDE_EARLY_REDUCE, dependency);
    else
        depend_on_all(meeting, SONDE_WAIT_AT_COLLECTIVE, dependency);
}

/* The target waits for the origin to begin MPI_Win_complete, so the origin's mark moves there:
 * when that call returns, or when the target's does, whichever is first. */
static void mark_completion(struct sonde_books *books, struct sonde_part *origin)
{
    const struct sonde_ledger *timeline = &books->timelines[origin->end.stream];
    if (timeline->now == origin->end.enter) {
        sonde_mark_release(books, origin->mark);
        origin->mark = sonde_mark_take(books, timeline);
    }
}

static void depend_on_epoch(struct sonde_books *books, const struct sonde_interval *call,
                            const struct sonde_touch *touch, struct sonde_dependency *dependency)
{
    struct sonde_part *origin = &touch->part->meeting->parts[SONDE_ORIGIN];
    const struct sonde_part *target = &touch->part->meeting->parts[SONDE_TARGET];
    if (touch->ends && origin->state == SONDE_PART_ENDED)
        mark_completion(books, origin);
    if (touch->part == origin)
        depend_if_seen(dependency, SONDE_LATE_POST, mark_of(target), call);
    else if (touch->ends && origin->state == SONDE_PART_ENDED)
        sonde_depend(dependency, SONDE_LATE_COMPLETE, origin->mark);
}

void sonde_depend_on_touch(struct sonde_books *books, const struct sonde_interval *call,
                           unsigned traits, const struct sonde_touch *touch,
                           struct sonde_dependency *dependency)
{
    const struct sonde_meeting *meeting = touch->part->meeting;
    if (meeting->ambiguous || (!touch->ends && meeting->kind != SONDE_MEETING_EPOCH))
        return;
    if (meeting->kind == SONDE_MEETING_EPOCH)
        depend_on_epoch(books, call, touch, dependency);
    else if (meeting->kind == SONDE_MEETING_MESSAGE)
        depend_on_message(call, traits, touch->part, dependency);
    else if (meeting->kind == SONDE_MEETING_COLLECTIVE)
        depend_on_collective(call, touch->part, dependency);
    else if (meeting->kind == SONDE_MEETING_WINDOW)
        depend_on_all(meeting, traits & SONDE_FENCES ? SONDE_WAIT_AT_FENCE : SONDE_WAIT_AT_WINDOW,
                      dependency);
    else if (meeting->kind == SONDE_MEETING_TEAM_BARRIER)
        depend_on_all(meeting, SONDE_WAIT_AT_TEAM_BARRIER, dependency);
}
