#include "analysis/replay/pass.h"

#include "analysis/store.h"
#include "base/alloc.h"

/* One event within a call. */
struct step {
    struct sonde_pass *pass;
    struct sonde_party *party;
    struct sonde_track *track;
    const struct sonde_interval *call; /* its node is 0 if it was not recorded */
    const struct sonde_event *event;
    struct sonde_turn turn;
};

static inline void touch(const struct step *step, struct sonde_touch what)
{
    struct sonde_track *track = step->track;
    if (track->touch_count == track->touch_capacity)
        track->touches = sonde_grow(track->touches, track->touch_capacity++, sizeof what);
    step->party->touching += !track->touch_count;
    track->touches[track->touch_count++] = what;
    sonde_gathering_of(what.part)->holds++;
}

/* Unless it `blocks`, the part gets a hold that its end releases. */
static void begin(const struct step *step, struct sonde_part *part, bool blocks)
{
    struct sonde_meeting *meeting = part->meeting;
    part->rank = step->track->lane.rank;
    part->begin = *step->call;
    if (blocks)
        part->end = *step->call;
    part->sent = step->event->sent;
    part->received = step->event->received;
    part->peer = step->event->peer;
    meeting->begun_count++;
    if (!meeting->latest || part->begin.enter > meeting->latest->begin.enter)
        meeting->latest = part;
    sonde_gathering_of(part)->holds += !blocks;
    touch(step, (struct sonde_touch){part, true, blocks});
    sonde_resolve(step->pass, part, blocks ? SONDE_PART_ENDED : SONDE_PART_BEGUN);

    const struct sonde_consumer *consumer = step->pass->consumer;
    if (consumer->begin)
        consumer->begin(consumer->context, &step->track->lane, part);
}

static void end(const struct step *step, struct sonde_part *part)
{
    struct sonde_gathering *gathering = sonde_gathering_of(part);
    if (step->turn.shown && step->event->type != SONDE_EVENT_ABANDONED) {
        part->state = SONDE_PART_ENDED;
        part->end = *step->call;
        touch(step, (struct sonde_touch){part, false, true});
    }
    if (gathering->waiters)
        sonde_wake(step->pass, gathering);
    sonde_release(step->pass, gathering);
}

/* `part` is NULL if the call was not recorded. */
static void post(const struct step *step, struct sonde_part *part)
{
    if (!part)
        return;
    uint64_t id = step->event->id;
    part->request = id;
    begin(step, part, !id);
    if (!id)
        return;
    struct sonde_part *same_id = sonde_map_get_pointer(&step->party->requests, id, 0);
    if (same_id)
        sonde_release(step->pass, sonde_gathering_of(same_id));
    sonde_map_set_pointer(&step->party->requests, id, 0, part);
}

static struct sonde_part *take_request(struct sonde_party *party, uint64_t a, uint64_t b)
{
    struct sonde_part *part = sonde_map_get_pointer(&party->requests, a, b);
    sonde_map_remove(&party->requests, a, b);
    return part;
}

static void complete(const struct step *step)
{
    struct sonde_part *part = take_request(step->party, step->event->id, 0);
    if (!part)
        return;
    if (step->event->type == SONDE_EVENT_RECEIVE)
        part->received = step->event->received;
    end(step, part);
}

/* MPI sets no order between calls that threads make at the same time. */
static void check_for_race(const struct step *step, const struct sonde_part *part, unsigned side)
{
    const struct sonde_party *party = step->party;
    for (uint32_t t = 0; party->touching > 1 && t < party->survey->range.count; t++) {
        const struct sonde_track *track = &party->tracks[t];
        for (size_t i = 0; track != step->track && i < track->touch_count; i++) {
            const struct sonde_part *rival = track->touches[i].part;
            struct sonde_meeting *meeting = rival->meeting;
            if (track->touches[i].begins && meeting->kind == SONDE_MEETING_MESSAGE &&
                rival == &meeting->parts[side] && rival->peer == part->peer &&
                meeting->comm == part->meeting->comm && meeting->tag == part->meeting->tag)
                meeting->ambiguous = part->meeting->ambiguous = true;
        }
    }
}

static void message(struct step *step, unsigned side)
{
    step->turn.kind = SONDE_MEETING_MESSAGE;
    struct sonde_part *part;
    if (sonde_event_has_wildcard(step->event)) {
        sonde_spoil(step->pass, &step->turn);
        part = sonde_match_nobody(step->pass, &step->turn, side);
    } else {
        part = sonde_match_pair(step->pass, &step->turn, side);
    }
    post(step, part);
    if (part)
        check_for_race(step, part, side);
}

static const struct sonde_role *role_of(const struct step *step)
{
    const struct sonde_replay *replay = step->pass->replay;
    return &replay->roles[replay->run->nodes[step->call->node].function];
}

static void collective(struct step *step)
{
    step->turn.kind = SONDE_MEETING_COLLECTIVE;
    struct sonde_part *part = sonde_match_group(step->pass, &step->turn, false);
    if (!part)
        return;
    struct sonde_meeting *meeting = part->meeting;
    bool one_group = step->turn.seating.peer_count == meeting->part_count;
    if (!meeting->begun_count) {
        meeting->flow = role_of(step)->flow;
        sonde_gathering_of(part)->even = one_group && !role_of(step)->uneven;
    } else if (meeting->flow != role_of(step)->flow) {
        meeting->ambiguous = true;
        sonde_gathering_of(part)->even = false;
    }
    if (step->event->peer == SONDE_IS_ROOT ||
        (one_group && step->event->peer == part - meeting->parts))
        meeting->root = part;
    post(step, part);
}

static void remote_access(struct step *step)
{
    step->turn.kind = SONDE_MEETING_ACCESS;
    if (step->turn.shown)
        post(step, sonde_gather(step->pass, &step->turn, 1)->parts);
}

/* The parts of an open epoch form a chain, kept among the requests. */
static uint64_t window_key(const struct step *step)
{
    return sonde_pair(step->turn.seating.comm, (uint32_t)step->turn.tag);
}

static void open_epoch(struct step *step, unsigned side)
{
    if (step->event->peer < 0)
        return;
    step->turn.kind = SONDE_MEETING_EPOCH;
    struct sonde_map *requests = &step->party->requests;
    struct sonde_part *part = sonde_match_pair(step->pass, &step->turn, side);
    sonde_gathering_of(part)->next_in_epoch[side] =
        sonde_map_get_pointer(requests, window_key(step), 1 + side);
    sonde_map_set_pointer(requests, window_key(step), 1 + side, part);
    begin(step, part, false);
}

static struct sonde_part *next_in_epoch(const struct sonde_part *part)
{
    if (part->meeting->kind != SONDE_MEETING_EPOCH)
        return NULL;
    return sonde_gathering_of(part)->next_in_epoch[part - part->meeting->parts];
}

static void close_epoch(const struct step *step, unsigned side)
{
    struct sonde_part *part = take_request(step->party, window_key(step), 1 + side);
    for (struct sonde_part *next; part; part = next) {
        next = next_in_epoch(part);
        end(step, part);
    }
}

static bool is_in_epoch(const struct step *step)
{
    const struct sonde_map *requests = &step->party->requests;
    return step->event->peer >= 0 || sonde_map_get(requests, window_key(step), 1 + SONDE_TARGET) ||
           sonde_map_get(requests, window_key(step), 1 + SONDE_ORIGIN);
}

/* Only its call's name says what a synchronisation is. An unrecorded one outside an epoch takes a
 * turn as a fence does. After any other, the turns on that window can no longer be counted. */
static void synchronise(struct step *step)
{
    struct sonde_map *blurred = &step->pass->blurred_windows;
    if (!step->turn.shown && is_in_epoch(step))
        sonde_map_set(blurred, window_key(step), 0, 1);
    if (sonde_map_get(blurred, window_key(step), 0))
        step->turn.seating.peer_count = 0;
    enum sonde_window_role role = step->turn.shown ? role_of(step)->window : SONDE_WINDOW_FENCE;
    if (role == SONDE_WINDOW_POST || role == SONDE_WINDOW_START) {
        open_epoch(step, role == SONDE_WINDOW_POST ? SONDE_TARGET : SONDE_ORIGIN);
    } else if (role == SONDE_WINDOW_WAIT || role == SONDE_WINDOW_COMPLETE) {
        close_epoch(step, role == SONDE_WINDOW_WAIT ? SONDE_TARGET : SONDE_ORIGIN);
    } else if (role != SONDE_WINDOW_NONE) {
        step->turn.kind = SONDE_MEETING_WINDOW;
        post(step, sonde_match_group(step->pass, &step->turn, role == SONDE_WINDOW_FREE));
    }
}

struct sonde_team_seat *sonde_find_team(const struct sonde_track *track, uint64_t team)
{
    for (size_t i = track->team_count; i-- > 0;) {
        if (track->teams[i].team == team)
            return &track->teams[i];
    }
    return NULL;
}

void sonde_follow_team(struct sonde_track *track, const struct sonde_event *event)
{
    if (event->type == SONDE_EVENT_TEAM_BEGIN) {
        if (track->team_count == track->team_capacity)
            track->teams = sonde_grow(track->teams, track->team_capacity++, sizeof *track->teams);
        track->teams[track->team_count++] = (struct sonde_team_seat){
            .team = event->id, .number = (uint32_t)event->peer, .size = (uint32_t)event->count};
    } else if (event->type == SONDE_EVENT_TEAM_END) {
        const struct sonde_team_seat *seat = sonde_find_team(track, event->id);
        if (seat)
            track->team_count = (size_t)(seat - track->teams);
    }
}

static void team_barrier(struct step *step)
{
    step->turn.kind = SONDE_MEETING_TEAM_BARRIER;
    step->turn.tag = (int64_t)step->event->id;
    struct sonde_part *part = sonde_match_barrier(step->pass, step->party, &step->turn,
                                                  sonde_find_team(step->track, step->event->id));
    if (part)
        begin(step, part, true);
}

static const struct sonde_interval *described_call(const struct sonde_run *run,
                                                   const struct sonde_lane *lane,
                                                   const struct sonde_event *event)
{
    static const struct sonde_interval none;
    if (!lane->depth)
        return &none;
    const struct sonde_interval *call = &lane->stack[lane->depth - 1];
    const struct sonde_function *function = sonde_node_function(run, call->node);
    bool fits = event->type == SONDE_EVENT_TEAM_BARRIER
                    ? !sonde_class_holds_work(function->call_class)
                    : sonde_kind_communicates(function->kind);
    return fits ? call : &none;
}

void sonde_operate(struct sonde_pass *pass, struct sonde_party *party, struct sonde_track *track,
                   const struct sonde_event *event)
{
    const struct sonde_interval *call = described_call(pass->replay->run, &track->lane, event);
    struct step step = {pass,
                        party,
                        track,
                        call,
                        event,
                        .turn = {.seating = party->seatings[event->comm],
                                 .peer = event->peer,
                                 .tag = event->tag,
                                 .shown = call->node != 0}};
    if (party->lost)
        step.turn.seating.peer_count = 0;

    switch (event->type) {
    case SONDE_EVENT_SEND:
        message(&step, SONDE_SENDER);
        break;
    case SONDE_EVENT_POST:
        if (event->id) /* a blocking receive takes its turn with its RECEIVE */
            message(&step, SONDE_RECEIVER);
        break;
    case SONDE_EVENT_RECEIVE:
        if (event->id)
            complete(&step);
        else
            message(&step, SONDE_RECEIVER);
        break;
    case SONDE_EVENT_COLLECTIVE:
        collective(&step);
        break;
    case SONDE_EVENT_RMA:
        remote_access(&step);
        break;
    case SONDE_EVENT_RMA_SYNC:
        synchronise(&step);
        break;
    case SONDE_EVENT_TEAM_BARRIER:
        team_barrier(&step);
        break;
    default:
        complete(&step);
    }
}

void sonde_drop_requests(struct sonde_pass *pass, struct sonde_party *party)
{
    for (size_t i = 0; i < party->requests.capacity; i++) {
        const struct sonde_map_slot *slot = &party->requests.slots[i];
        struct sonde_part *part =
            slot->value ? sonde_map_get_pointer(&party->requests, slot->a, slot->b) : NULL;
        for (struct sonde_part *next; part; part = next) {
            next = next_in_epoch(part);
            sonde_release(pass, sonde_gathering_of(part));
        }
    }
    sonde_map_free(&party->requests);
}
