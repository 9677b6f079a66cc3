#include "analysis/replay/pass.h"

#include "base/alloc.h"

#include <string.h>

/* Blocks are 2 to the power of their class in size. */
static unsigned size_class(size_t size)
{
    return 64 - (unsigned)__builtin_clzll((size - 1) | 15);
}

void *sonde_pass_take(struct sonde_pass *pass, size_t size)
{
    void **unused = &pass->unused[size_class(size)];
    void *block = *unused;
    if (block) {
        memcpy(unused, block, sizeof *unused);
        return memset(block, 0, size);
    }
    block = sonde_arena_alloc(&pass->arena, (size_t)1 << size_class(size));
    if (!block)
        sonde_out_of_memory();
    return block;
}

void sonde_pass_give(struct sonde_pass *pass, void *block, size_t size)
{
    void **unused = &pass->unused[size_class(size)];
    memcpy(block, unused, sizeof *unused);
    *unused = block;
}

static size_t gathering_size(uint32_t part_count)
{
    return sizeof(struct sonde_gathering) + part_count * sizeof(struct sonde_part);
}

struct sonde_gathering *sonde_gather(struct sonde_pass *pass, const struct sonde_turn *turn,
                                     uint32_t part_count)
{
    struct sonde_gathering *gathering = sonde_pass_take(pass, gathering_size(part_count));
    struct sonde_meeting *meeting = &gathering->meeting;
    meeting->kind = turn->kind;
    meeting->serial = pass->serial++;
    meeting->comm = turn->seating.comm;
    meeting->tag = turn->tag;
    meeting->parts = gathering->parts;
    meeting->part_count = gathering->expected = part_count;
    for (uint32_t i = 0; i < part_count; i++) {
        gathering->parts[i].meeting = meeting;
        gathering->parts[i].rank = SONDE_NO_RANK;
    }
    LIST_INSERT_HEAD(&pass->live, gathering, live);
    return gathering;
}

static bool lacks_a_part(const struct sonde_meeting *meeting)
{
    for (uint32_t i = 0; i < meeting->part_count; i++) {
        if (meeting->parts[i].state == SONDE_PART_MISSING)
            return true;
    }
    return meeting->ambiguous;
}

static void count(struct sonde_replay_counts *counts, const struct sonde_meeting *meeting)
{
    bool is_message = meeting->kind == SONDE_MEETING_MESSAGE;
    if (sonde_meeting_is_whole(meeting)) {
        counts->messages += is_message;
    } else if (!is_message) {
        counts->partial_meetings += lacks_a_part(meeting);
    } else if (lacks_a_part(meeting)) {
        counts->unmatched_sends += sonde_part_has_begun(&meeting->parts[SONDE_SENDER]);
        /* A receive that was only posted may never have had a message. */
        counts->unmatched_receives += meeting->parts[SONDE_RECEIVER].state == SONDE_PART_ENDED;
    }
}

void sonde_release(struct sonde_pass *pass, struct sonde_gathering *gathering)
{
    if (--gathering->holds || gathering->expected)
        return;
    count(&pass->counts, &gathering->meeting);
    if (pass->consumer->settle)
        pass->consumer->settle(pass->consumer->context, &gathering->meeting);
    LIST_REMOVE(gathering, live);
    sonde_pass_give(pass, gathering, gathering_size(gathering->meeting.part_count));
}

void sonde_resolve(struct sonde_pass *pass, struct sonde_part *part, enum sonde_part_state state)
{
    struct sonde_gathering *gathering = sonde_gathering_of(part);
    part->state = state;
    gathering->expected--;
    if (gathering->waiters && (!gathering->expected || part == gathering->meeting.root))
        sonde_wake(pass, gathering);
    if (gathering->expected)
        return;
    if (gathering->listed_in)
        sonde_map_remove(gathering->listed_in, gathering->key[0], gathering->key[1]);
    gathering->holds++;
    sonde_release(pass, gathering);
}

void sonde_dismiss(struct sonde_pass *pass, uint32_t rank)
{
    if (rank != SONDE_NO_RANK)
        pass->present[rank] = false;
    for (struct sonde_gathering *next, *at = LIST_FIRST(&pass->live); at; at = next) {
        next = LIST_NEXT(at, live);
        at->holds++;
        for (uint32_t i = 0; at->expected && i < at->meeting.part_count; i++) {
            struct sonde_part *part = &at->parts[i];
            if (part->state == SONDE_PART_EXPECTED && (rank == SONDE_NO_RANK || part->rank == rank))
                sonde_resolve(pass, part, SONDE_PART_MISSING);
        }
        sonde_wake(pass, at);
        sonde_release(pass, at);
    }
}

/* A collective may return at once on a rank that gets no data from it. */
static struct sonde_precondition collective_precondition(const struct sonde_part *part)
{
    const struct sonde_meeting *meeting = part->meeting;
    if (!sonde_gathering_of(part)->even)
        return (struct sonde_precondition){0};
    switch (meeting->flow) {
    case SONDE_FLOW_BARRIER:
        return (struct sonde_precondition){.all = true};
    case SONDE_FLOW_ALL_TO_ALL:
        return (struct sonde_precondition){.all = part->received != 0};
    case SONDE_FLOW_TO_ROOT:
        return (struct sonde_precondition){.all = part->received && part == meeting->root};
    case SONDE_FLOW_FROM_ROOT:
        if (part->received && (uint32_t)part->peer < meeting->part_count)
            return (struct sonde_precondition){.part = &meeting->parts[part->peer]};
        return (struct sonde_precondition){0};
    default:
        return (struct sonde_precondition){0};
    }
}

struct sonde_precondition sonde_precondition_of(const struct sonde_part *part)
{
    const struct sonde_part *parts = part->meeting->parts;
    switch (part->meeting->kind) {
    case SONDE_MEETING_MESSAGE:
        if (part == &parts[SONDE_RECEIVER] && !part->meeting->ambiguous)
            return (struct sonde_precondition){.part = &parts[SONDE_SENDER]};
        return (struct sonde_precondition){0};
    case SONDE_MEETING_EPOCH:
        return (struct sonde_precondition){
            .part = part == &parts[SONDE_TARGET] ? &parts[SONDE_ORIGIN] : NULL};
    case SONDE_MEETING_COLLECTIVE:
        return collective_precondition(part);
    default:
        return (struct sonde_precondition){0};
    }
}
