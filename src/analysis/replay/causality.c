/* A process that is about to return from a call whose cause has not been seen is parked until it
 * has; the return, and what follows it, is then moved to after that cause. The move fades out
 * slowly, which keeps durations nearly as they were. */
#include "analysis/replay/pass.h"

static uint64_t key_of(const struct sonde_party *party)
{
    const struct sonde_event *event = party->reader.event;
    return event ? sonde_order_key((uint64_t)sonde_party_time(party, event->ticks), event) : 0;
}

void sonde_make_ready(struct sonde_pass *pass, const struct sonde_party *party)
{
    sonde_heap_push(&pass->ready, key_of(party), (uint32_t)(party - pass->parties));
}

void sonde_wake(struct sonde_pass *pass, struct sonde_gathering *gathering)
{
    for (struct sonde_party *party = gathering->waiters; party; party = party->next_waiter) {
        TAILQ_REMOVE(&pass->parked, party, parked);
        sonde_make_ready(pass, party);
    }
    gathering->waiters = NULL;
}

static void park(struct sonde_pass *pass, struct sonde_party *party,
                 struct sonde_gathering *awaited)
{
    party->awaited = awaited;
    party->deadline = sonde_party_time(party, party->reader.event->ticks) + pass->patience;
    party->next_waiter = awaited->waiters;
    awaited->waiters = party;
    TAILQ_INSERT_TAIL(&pass->parked, party, parked);
}

void sonde_give_up(struct sonde_pass *pass)
{
    struct sonde_gathering *awaited = TAILQ_FIRST(&pass->parked)->awaited;
    awaited->forsaken = true;
    sonde_wake(pass, awaited);
}

/* Raises `time` to that of the part's cause. Returns false if that is still to come. */
static bool follow_cause(const struct sonde_pass *pass, const struct sonde_part *part,
                         int64_t *time)
{
    const struct sonde_gathering *gathering = sonde_gathering_of(part);
    struct sonde_precondition cause = sonde_precondition_of(part);
    if (cause.all) {
        *time = sonde_later(*time, part->meeting->latest->begin.enter);
        return !gathering->expected || gathering->forsaken;
    }
    if (!cause.part)
        return true;
    enum sonde_part_state state = cause.part->state;
    bool needs_end = part->meeting->kind == SONDE_MEETING_EPOCH;
    if (state >= SONDE_PART_BEGUN)
        *time = sonde_later(*time, needs_end ? cause.part->end.enter : cause.part->begin.enter);
    if (needs_end && state == SONDE_PART_BEGUN && pass->present[cause.part->rank])
        return gathering->forsaken;
    return state != SONDE_PART_EXPECTED || gathering->forsaken;
}

/* Returns whether a correction was due. */
static bool repeat_correction(struct sonde_pass *pass, struct sonde_party *party)
{
    const struct sonde_survey *survey = party->survey;
    if (party->repeated == survey->correction_count ||
        survey->corrections[party->repeated].position != party->reader.position)
        return false;
    party->shift = survey->corrections[party->repeated].shift;
    party->shifted_at = survey->corrections[party->repeated++].shifted_at;
    sonde_make_ready(pass, party);
    return true;
}

bool sonde_may_leave(struct sonde_pass *pass, struct sonde_party *party, struct sonde_track *track,
                     int64_t time)
{
    if (pass->mode == SONDE_PASS_OWN)
        return !repeat_correction(pass, party);
    int64_t earliest = time;
    for (size_t i = track->first_touch[track->lane.depth - 1]; i < track->touch_count; i++) {
        const struct sonde_touch *touch = &track->touches[i];
        if (touch->ends && !follow_cause(pass, touch->part, &earliest)) {
            park(pass, party, sonde_gathering_of(touch->part));
            return false;
        }
    }
    if (earliest == time || pass->mode == SONDE_PASS_UNCORRECTED)
        return true;
    pass->counts.corrections++;
    pass->counts.largest_correction = sonde_later(pass->counts.largest_correction, earliest - time);
    party->shifted_at = sonde_clock_time(party->clock, party->reader.event->ticks);
    party->shift = earliest - party->shifted_at;
    if (pass->replay->team)
        sonde_add_correction(
            party->survey,
            (struct sonde_correction){party->reader.position, party->shift, party->shifted_at});
    sonde_make_ready(pass, party);
    return false;
}
