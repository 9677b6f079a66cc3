/* MPI matches by order: the k-th send with an envelope meets the k-th receive posted for it, and
 * the k-th collectives of a communicator's ranks are the same one. So every side counts its turns,
 * and whoever comes first to a turn leaves a meeting for the others. Unrecorded calls only count.
 */
#include "analysis/replay/pass.h"

#include "analysis/store.h"

enum {
    LARGEST_TEAM = 1 << 14
};

/* One envelope. It exists only while one side is ahead, since programs may use millions of tags. */
struct channel {
    uint64_t turns[2];
};

struct series {
    uint64_t finished; /* members */
    uint64_t turns[];
};

static bool is_present(const struct sonde_pass *pass, uint32_t rank)
{
    return rank != SONDE_NO_RANK && pass->present[rank];
}

static void list(struct sonde_gathering *gathering, struct sonde_map *map, uint64_t a, uint64_t b)
{
    gathering->listed_in = map;
    gathering->key[0] = a;
    gathering->key[1] = b;
    sonde_map_set_pointer(map, a, b, gathering);
}

static struct sonde_part *join(struct sonde_pass *pass, const struct sonde_turn *turn,
                               struct sonde_part *part)
{
    if (turn->shown)
        return part;
    sonde_resolve(pass, part, SONDE_PART_UNRECORDED);
    return NULL;
}

static uint32_t peer_rank(const struct sonde_pass *pass, const struct sonde_turn *turn)
{
    if ((uint32_t)turn->peer >= turn->seating.peer_count)
        return SONDE_NO_RANK;
    return pass->replay->seats.ranks[turn->seating.first_peer + (uint32_t)turn->peer];
}

static struct sonde_part *start_pair(struct sonde_pass *pass, const struct sonde_turn *turn,
                                     unsigned side, enum sonde_part_state other)
{
    if (!turn->shown)
        return NULL;
    struct sonde_gathering *gathering = sonde_gather(pass, turn, 2);
    gathering->parts[!side].rank = peer_rank(pass, turn);
    if (other != SONDE_PART_EXPECTED)
        sonde_resolve(pass, &gathering->parts[!side], other);
    return &gathering->parts[side];
}

struct sonde_part *sonde_match_nobody(struct sonde_pass *pass, const struct sonde_turn *turn,
                                      unsigned side)
{
    return start_pair(pass, turn, side, SONDE_PART_MISSING);
}

void sonde_spoil(struct sonde_pass *pass, const struct sonde_turn *turn)
{
    if (!turn->seating.peer_count)
        return;
    uint32_t sender = turn->peer < 0 ? UINT32_MAX : turn->seating.first_peer + (uint32_t)turn->peer;
    sonde_map_set(&pass->spoiled, sonde_pair(sender, turn->seating.seat), (uint64_t)turn->tag, 1);
}

static bool is_spoiled(const struct sonde_pass *pass, uint64_t seats, uint64_t tag)
{
    if (!pass->spoiled.count)
        return false;
    uint64_t from_any = sonde_pair(UINT32_MAX, (uint32_t)seats);
    return sonde_map_get(&pass->spoiled, seats, (uint64_t)SONDE_ANY_TAG) ||
           sonde_map_get(&pass->spoiled, from_any, (uint64_t)SONDE_ANY_TAG) ||
           sonde_map_get(&pass->spoiled, from_any, tag);
}

/* The other side has been at this turn already. */
static struct sonde_part *follow(struct sonde_pass *pass, const struct sonde_turn *turn,
                                 unsigned side, struct channel *channel)
{
    struct sonde_gathering *gathering =
        sonde_map_get_pointer(&pass->open, (uintptr_t)channel, channel->turns[side]++);
    return gathering ? join(pass, turn, &gathering->parts[side])
                     : start_pair(pass, turn, side, SONDE_PART_UNRECORDED);
}

static struct sonde_part *lead(struct sonde_pass *pass, const struct sonde_turn *turn,
                               unsigned side, struct channel *channel)
{
    struct sonde_part *part = start_pair(pass, turn, side, SONDE_PART_EXPECTED);
    if (part)
        list(sonde_gathering_of(part), &pass->open, (uintptr_t)channel, channel->turns[side]);
    channel->turns[side]++;
    return part;
}

struct sonde_part *sonde_match_pair(struct sonde_pass *pass, const struct sonde_turn *turn,
                                    unsigned side)
{
    uint32_t peer = peer_rank(pass, turn);
    if (peer == SONDE_NO_RANK)
        return sonde_match_nobody(pass, turn, side);
    bool is_message = turn->kind == SONDE_MEETING_MESSAGE;
    uint32_t own = turn->seating.seat, other = turn->seating.first_peer + (uint32_t)turn->peer;
    uint64_t seats = side ? sonde_pair(other, own) : sonde_pair(own, other);
    uint64_t key = seats | (uint64_t)!is_message << 63;
    uint64_t tag = (uint64_t)turn->tag;

    struct channel *channel = sonde_map_get_pointer(&pass->channels, key, tag);
    bool spoiled = is_message && is_spoiled(pass, seats, tag);
    bool behind = channel && channel->turns[side] < channel->turns[!side];
    if (behind && !(spoiled && side == SONDE_RECEIVER)) {
        struct sonde_part *part = follow(pass, turn, side, channel);
        if (channel->turns[0] == channel->turns[1]) {
            sonde_map_remove(&pass->channels, key, tag);
            sonde_pass_give(pass, channel, sizeof *channel);
        }
        return part;
    }
    if (spoiled || !is_present(pass, peer))
        return sonde_match_nobody(pass, turn, side);
    if (!channel) {
        channel = sonde_pass_take(pass, sizeof *channel);
        sonde_map_set_pointer(&pass->channels, key, tag, channel);
    }
    return lead(pass, turn, side, channel);
}

static struct sonde_gathering *start_group(struct sonde_pass *pass, const struct sonde_turn *turn,
                                           const struct series *series, uint64_t number)
{
    struct sonde_seat_range range = pass->replay->seats.ranges[turn->seating.comm];
    struct sonde_gathering *gathering = sonde_gather(pass, turn, range.count);
    for (uint32_t i = 0; i < range.count; i++) {
        struct sonde_part *part = &gathering->parts[i];
        part->rank = pass->replay->seats.ranks[range.first + i];
        if (series->turns[i] > number)
            sonde_resolve(pass, part, SONDE_PART_UNRECORDED);
        else if (!is_present(pass, part->rank))
            sonde_resolve(pass, part, SONDE_PART_MISSING);
    }
    list(gathering, &pass->open, (uintptr_t)series, number);
    return gathering;
}

/* Then no meeting of the series expects anyone. */
static bool all_level(const struct series *series, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        if (series->turns[i] != series->turns[0])
            return false;
    }
    return true;
}

struct sonde_part *sonde_match_group(struct sonde_pass *pass, const struct sonde_turn *turn,
                                     bool last)
{
    if (!turn->seating.peer_count)
        return sonde_match_nobody(pass, turn, 0);
    struct sonde_seat_range range = pass->replay->seats.ranges[turn->seating.comm];
    size_t size = sizeof(struct series) + range.count * sizeof(uint64_t);
    uint64_t key = sonde_pair(turn->kind, turn->seating.comm);
    struct series *series = sonde_map_get_pointer(&pass->series, key, (uint64_t)turn->tag);
    if (!series) {
        series = sonde_pass_take(pass, size);
        sonde_map_set_pointer(&pass->series, key, (uint64_t)turn->tag, series);
    }
    uint32_t seat = turn->seating.seat - range.first;
    uint64_t number = series->turns[seat];
    struct sonde_gathering *gathering =
        sonde_map_get_pointer(&pass->open, (uintptr_t)series, number);
    if (!gathering && turn->shown)
        gathering = start_group(pass, turn, series, number);
    series->turns[seat]++;

    series->finished += last;
    if (last && series->finished == range.count && all_level(series, range.count)) {
        sonde_map_remove(&pass->series, key, (uint64_t)turn->tag);
        sonde_pass_give(pass, series, size);
    }
    return gathering ? join(pass, turn, &gathering->parts[seat]) : NULL;
}

/* Members that are past this barrier already were there unrecorded. */
static struct sonde_gathering *start_barrier(struct sonde_pass *pass, struct sonde_party *party,
                                             const struct sonde_turn *turn,
                                             const struct sonde_team_seat *seat)
{
    struct sonde_gathering *gathering = sonde_gather(pass, turn, seat->size);
    gathering->meeting.flow = SONDE_FLOW_BARRIER;
    list(gathering, &party->barriers, seat->team, seat->barriers - 1);
    for (uint32_t i = 0; i < party->survey->range.count; i++) {
        const struct sonde_team_seat *other = sonde_find_team(&party->tracks[i], seat->team);
        if (other && other->barriers >= seat->barriers && other->number != seat->number &&
            other->number < seat->size &&
            gathering->parts[other->number].state == SONDE_PART_EXPECTED)
            sonde_resolve(pass, &gathering->parts[other->number], SONDE_PART_UNRECORDED);
    }
    return gathering;
}

struct sonde_part *sonde_match_barrier(struct sonde_pass *pass, struct sonde_party *party,
                                       const struct sonde_turn *turn, struct sonde_team_seat *seat)
{
    if (!seat || seat->number >= seat->size || seat->size > LARGEST_TEAM)
        return sonde_match_nobody(pass, turn, 0);
    uint64_t number = seat->barriers++;
    struct sonde_gathering *gathering = sonde_map_get_pointer(&party->barriers, seat->team, number);
    if (!gathering && !turn->shown)
        return NULL;
    if (!gathering)
        gathering = start_barrier(pass, party, turn, seat);
    if (gathering->meeting.part_count != seat->size ||
        gathering->parts[seat->number].state != SONDE_PART_EXPECTED)
        return sonde_match_nobody(pass, turn, 0);
    return join(pass, turn, &gathering->parts[seat->number]);
}
