/* Tells from a call's meetings what it may have waited for, and under which pattern. */
#include "analysis/waits/scribe.h"

#include "analysis/waits/traits.h"

enum {
    /* MPIs send a message of this size only when its receive has been posted. */
    RENDEZVOUS_BYTES = 64 << 10
};

/* NULL unless the part has begun. */
static struct sonde_ticket *ticket_of(const struct sonde_part *part)
{
    return part ? part->mark : NULL;
}

/* `how` is a pattern with enum sonde_need_flag. */
static inline void need(struct sonde_scribe *scribe, unsigned how, const struct sonde_part *part)
{
    if (!ticket_of(part))
        return;
    sonde_note(scribe, SONDE_NOTE_NEED, ticket_of(part)->number);
    sonde_note_more(scribe, how);
}

static void need_if_seen(struct sonde_scribe *scribe, enum sonde_pattern pattern,
                         const struct sonde_part *part)
{
    need(scribe, (unsigned)pattern | SONDE_NEED_IF_SEEN, part);
}

static void sum_up(struct sonde_scribe *scribe, const struct sonde_meeting *meeting,
                   struct sonde_ticket *latest)
{
    latest->summed = meeting->begun_count;
    sonde_note(scribe, SONDE_NOTE_SUM, latest->number);
    for (uint32_t i = 0; i < meeting->part_count; i++) {
        const struct sonde_ticket *ticket = ticket_of(&meeting->parts[i]);
        if (ticket) {
            sonde_note(scribe, SONDE_NOTE_ADD, latest->number);
            sonde_note_more(scribe, ticket->number);
        }
    }
}

static void need_all(struct sonde_scribe *scribe, enum sonde_pattern pattern,
                     const struct sonde_meeting *meeting)
{
    struct sonde_ticket *latest = ticket_of(meeting->latest);
    if (latest && latest->summed != meeting->begun_count)
        sum_up(scribe, meeting, latest);
    need(scribe, (unsigned)pattern | SONDE_NEED_ALL, meeting->latest);
}

static void need_in_message(struct sonde_scribe *scribe, unsigned traits,
                            const struct sonde_part *part)
{
    const struct sonde_part *parts = part->meeting->parts;
    if (part == &parts[SONDE_RECEIVER])
        need(scribe, SONDE_LATE_SENDER, &parts[SONDE_SENDER]);
    else if (traits & SONDE_NEVER_BLOCKS)
        return;
    else if (part->sent >= RENDEZVOUS_BYTES)
        need(scribe, SONDE_LATE_RECEIVER, &parts[SONDE_RECEIVER]);
    else
        need_if_seen(scribe, SONDE_LATE_RECEIVER, &parts[SONDE_RECEIVER]);
}

static void need_in_collective(struct sonde_scribe *scribe, const struct sonde_part *part)
{
    const struct sonde_meeting *meeting = part->meeting;
    bool is_root = part == meeting->root;
    if (meeting->flow == SONDE_FLOW_FROM_ROOT && !is_root)
        need(scribe, SONDE_LATE_BROADCAST, meeting->root);
    else if (meeting->flow == SONDE_FLOW_FROM_ROOT)
        need_if_seen(scribe, SONDE_LATE_RECEIVER, meeting->latest);
    else if (meeting->flow == SONDE_FLOW_TO_ROOT && !is_root)
        need_if_seen(scribe, SONDE_EARLY_REDUCE, meeting->latest);
    else if (meeting->flow == SONDE_FLOW_TO_ROOT)
        need_all(scribe, SONDE_EARLY_REDUCE, meeting);
    else
        need_all(scribe, SONDE_WAIT_AT_COLLECTIVE, meeting);
}

static void need_in_epoch(struct sonde_scribe *scribe, const struct sonde_touch *touch)
{
    const struct sonde_part *origin = &touch->part->meeting->parts[SONDE_ORIGIN];
    bool completed = touch->ends && origin->state == SONDE_PART_ENDED;
    if (completed) {
        sonde_note(scribe, SONDE_NOTE_MOVE, ticket_of(origin)->number);
        sonde_note_more(scribe, origin->end.stream);
        sonde_note_more(scribe, (uint64_t)origin->end.enter);
    }
    if (touch->part == origin)
        need_if_seen(scribe, SONDE_LATE_POST, &touch->part->meeting->parts[SONDE_TARGET]);
    else if (completed)
        need(scribe, SONDE_LATE_COMPLETE, origin);
}

void sonde_note_needs(struct sonde_scribe *scribe, unsigned traits, const struct sonde_touch *touch)
{
    const struct sonde_meeting *meeting = touch->part->meeting;
    if (meeting->ambiguous || (!touch->ends && meeting->kind != SONDE_MEETING_EPOCH))
        return;
    if (meeting->kind == SONDE_MEETING_EPOCH)
        need_in_epoch(scribe, touch);
    else if (meeting->kind == SONDE_MEETING_MESSAGE)
        need_in_message(scribe, traits, touch->part);
    else if (meeting->kind == SONDE_MEETING_COLLECTIVE)
        need_in_collective(scribe, touch->part);
    else if (meeting->kind == SONDE_MEETING_WINDOW)
        need_all(scribe, traits & SONDE_FENCES ? SONDE_WAIT_AT_FENCE : SONDE_WAIT_AT_WINDOW,
                 meeting);
    else if (meeting->kind == SONDE_MEETING_TEAM_BARRIER)
        need_all(scribe, SONDE_WAIT_AT_TEAM_BARRIER, meeting);
}

/* After a meeting that nobody leaves before all have come, its members are in step. */
void sonde_note_meeting(struct sonde_scribe *scribe, const struct sonde_lane *lane,
                        const struct sonde_meeting *meeting)
{
    const struct sonde_ticket *latest = ticket_of(meeting->latest);
    bool of_team = meeting->kind == SONDE_MEETING_TEAM_BARRIER;
    bool of_all = meeting->kind == SONDE_MEETING_WINDOW ||
                  (meeting->kind == SONDE_MEETING_COLLECTIVE &&
                   (meeting->flow == SONDE_FLOW_BARRIER || meeting->flow == SONDE_FLOW_ALL_TO_ALL));
    if (!latest || !latest->summed || !sonde_meeting_is_whole(meeting) ||
        !(of_team || (of_all && meeting->comm)))
        return;
    sonde_note(scribe, SONDE_NOTE_MEET, latest->number);
    sonde_note_more(scribe, of_team ? sonde_team_group(lane) : meeting->comm);
}
