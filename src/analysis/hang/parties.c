/* Finds the ranks that each operation waits for, and the operations whose other half is there. */
#include "analysis/hang/hang.h"

#include "analysis/loader.h"
#include "base/alloc.h"

#include <stdlib.h>

struct search {
    struct sonde_hang *hang;
    struct sonde_map parties;         /* so that thousands of ranks in one barrier share one */
    struct sonde_map sends, receives; /* by receiver and communicator, and by sender and tag */
};

typedef void need_visitor(struct search *search, const struct sonde_waiter *waiter,
                          struct sonde_need *need);

static void each_need(struct search *search, need_visitor *visit)
{
    for (size_t w = 0; w < search->hang->waiter_count; w++) {
        struct sonde_waiter *waiter = &search->hang->waiters[w];
        for (size_t n = 0; n < waiter->need_count; n++)
            visit(search, waiter, &waiter->needs[n]);
    }
}

static const struct sonde_rec_comm *entry_of(const struct sonde_waiter *waiter,
                                             const struct sonde_need *need)
{
    return waiter->rank->process->comms[need->local_comm - 1].entry;
}

static int64_t translate(const struct sonde_run *run, const struct sonde_waiter *waiter,
                         const struct sonde_need *need, uint32_t rank)
{
    const struct sonde_world *world = &run->worlds[waiter->rank->world];
    if (entry_of(waiter, need)->origin == SONDE_COMM_WORLD)
        return rank < world->size ? (int64_t)world->first + rank : -1;
    return sonde_comm_peer(run, waiter->rank->process, need->local_comm, rank);
}

static uint64_t collective_key(const struct search *search, const struct sonde_waiter *waiter,
                               const struct sonde_need *need)
{
    return sonde_collective_key(sonde_node_function(search->hang->run, waiter->node)->name,
                                need->blocking);
}

/* The four receives that a send would satisfy: with and without either wildcard. */
static uint64_t envelope(uint32_t sender, int32_t tag, unsigned wildcards)
{
    return sonde_pair(wildcards & 1 ? UINT32_MAX : sender,
                      wildcards & 2 ? UINT32_MAX : (uint32_t)tag);
}

static void post(struct search *search, const struct sonde_waiter *waiter, struct sonde_need *need)
{
    uint32_t own = waiter->rank->number;
    uint64_t place = sonde_pair(own, need->comm);
    if (need->action == SONDE_ACTION_COLLECTIVE && need->blocking) {
        uint64_t key = collective_key(search, waiter, need);
        struct sonde_map *started = &search->hang->started;
        sonde_map_set(started, place, key, sonde_map_get(started, place, key) + 1);
    }
    if (need->action != SONDE_ACTION_SEND && need->action != SONDE_ACTION_RECEIVE)
        return;
    if (need->rank >= 0)
        need->peer = translate(search->hang->run, waiter, need, (uint32_t)need->rank);
    uint32_t peer = (uint32_t)need->peer;
    if (need->action == SONDE_ACTION_RECEIVE)
        sonde_map_set(&search->receives, place, envelope(peer, need->tag, 0), 1);
    for (unsigned wild = 0; need->action == SONDE_ACTION_SEND && wild < 4; wild++)
        sonde_map_set(&search->sends, sonde_pair(peer, need->comm), envelope(own, need->tag, wild),
                      1);
}

static void match(struct search *search, const struct sonde_waiter *waiter, struct sonde_need *need)
{
    uint32_t own = waiter->rank->number;
    uint32_t peer = (uint32_t)need->peer;
    if (need->action == SONDE_ACTION_RECEIVE)
        need->matched = sonde_map_get(&search->sends, sonde_pair(own, need->comm),
                                      envelope(peer, need->tag, 0));
    for (unsigned wild = 0; need->action == SONDE_ACTION_SEND && wild < 4; wild++)
        need->matched |= sonde_map_get(&search->receives, sonde_pair(peer, need->comm),
                                       envelope(own, need->tag, wild));
}

/* Sets the need's party. Returns it if it is new and so has yet to be filled, else NULL. */
static struct sonde_party *join_party(struct search *search, struct sonde_need *need, uint64_t a,
                                      uint64_t b)
{
    struct sonde_hang *hang = search->hang;
    need->party = sonde_map_number(&search->parties, a, b) - 1;
    if (need->party < hang->party_count)
        return NULL;
    hang->parties = sonde_grow(hang->parties, hang->party_count++, sizeof *hang->parties);
    return &hang->parties[need->party];
}

static void add_member(struct sonde_party *party, int64_t rank)
{
    if (rank < 0)
        party->open = true;
    else
        sonde_rank_list_add(&party->ranks, (uint32_t)rank, (uint32_t)rank);
}

static void find_sources(struct search *search, const struct sonde_waiter *waiter,
                         struct sonde_need *need)
{
    const struct sonde_run *run = search->hang->run;
    const struct sonde_rec_comm *entry = entry_of(waiter, need);
    struct sonde_party *party =
        join_party(search, need, sonde_pair(SONDE_ACTION_RECEIVE, need->comm),
                   sonde_pair(waiter->rank->world, (uint32_t)entry->leader));
    uint32_t sources = (uint32_t)(entry->remote_size ? entry->remote_size : entry->size);
    for (uint32_t i = 0; party && i < sources && i <= run->size; i++)
        add_member(party, translate(run, waiter, need, i));
}

/* Whether its counts hold every collective that it has made. */
static bool counts_all(const struct sonde_rank *rank)
{
    const struct sonde_rec_header *header = &rank->process->header;
    return !header->paused_ticks && !header->paused_since && !header->generation && !header->lost;
}

/* A member is missing if it has started fewer such collectives. One that has been and gone, as
 * from MPI_Reduce, is not. */
static void find_missing(struct search *search, const struct sonde_waiter *waiter,
                         struct sonde_need *need)
{
    const struct sonde_hang *hang = search->hang;
    const struct sonde_comm *comm = &hang->run->comms[need->comm];
    uint64_t key = collective_key(search, waiter, need);
    uint64_t own = sonde_map_get(&hang->started, sonde_pair(waiter->rank->number, need->comm), key);
    struct sonde_party *party = join_party(
        search, need, sonde_pair(SONDE_ACTION_COLLECTIVE, need->comm), sonde_hash_add(key, own));
    if (!party)
        return;
    party->open = comm->member_count != comm->size + comm->remote_size;
    for (uint32_t i = 0; i < comm->member_count; i++) {
        uint32_t member = comm->members[i];
        party->open |= !counts_all(sonde_run_rank(hang->run, member));
        if (sonde_map_get(&hang->started, sonde_pair(member, need->comm), key) < own)
            add_member(party, member);
    }
}

static void find_party(struct search *search, const struct sonde_waiter *waiter,
                       struct sonde_need *need)
{
    if (!need->awaited)
        return;
    if (need->action == SONDE_ACTION_COLLECTIVE) {
        find_missing(search, waiter, need);
        need->matched = !search->hang->parties[need->party].ranks.count;
    } else if (need->action == SONDE_ACTION_RECEIVE && need->rank < 0) {
        find_sources(search, waiter, need);
    } else {
        struct sonde_party *party = join_party(search, need, 0, (uint64_t)need->peer);
        if (party)
            add_member(party, need->peer);
    }
}

void sonde_hang_find_parties(struct sonde_hang *hang)
{
    struct search search = {.hang = hang};
    each_need(&search, post);
    each_need(&search, match);
    each_need(&search, find_party);
    sonde_map_free(&search.parties);
    sonde_map_free(&search.sends);
    sonde_map_free(&search.receives);
}
