/* Gives each communicator one identity across the ranks, as record/format_comm.h describes. Ranks
 * are taken in ascending order, so a spawning world comes before the worlds that it spawned. */
#include "analysis/loader.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

struct spawn {
    uint32_t comm;
    uint32_t world;
    double created;
    bool claimed;
};

struct merger {
    struct sonde_run *run;
    struct spawn *spawns;
    size_t spawn_count;
};

static uint32_t parent_of(const struct sonde_process *process, const struct sonde_rec_comm *entry)
{
    return entry->parent ? process->comms[entry->parent - 1].comm : 0;
}

/* What must agree besides the origin, sequence and tag. */
static uint32_t scope_of(const struct sonde_process *process, const struct sonde_rec_comm *entry)
{
    switch (entry->origin) {
    case SONDE_COMM_SELF:
        return process->rank->number;
    case SONDE_COMM_DERIVED:
    case SONDE_COMM_SPAWN:
        return parent_of(process, entry);
    case SONDE_COMM_OVERFLOW:
        return (uint32_t)entry->size;
    default:
        return process->rank->world;
    }
}

/* The SPAWN communicator of the right sizes that was made closest in time, or 0. */
static uint32_t claim_spawn(struct merger *merger, const struct sonde_process *process,
                            const struct sonde_rec_comm *entry)
{
    double created = sonde_process_realtime(process, entry->created);
    struct spawn *best = NULL;
    for (size_t i = 0; i < merger->spawn_count; i++) {
        struct spawn *spawn = &merger->spawns[i];
        const struct sonde_comm *comm = &merger->run->comms[spawn->comm];
        if (spawn->claimed || spawn->world == process->rank->world ||
            comm->size != (uint32_t)entry->remote_size ||
            comm->remote_size != (uint32_t)entry->size)
            continue;
        if (!best || fabs(spawn->created - created) < fabs(best->created - created))
            best = spawn;
    }
    if (!best)
        return 0;
    best->claimed = true;
    return best->comm;
}

static uint32_t add_comm(struct merger *merger, const struct sonde_process *process,
                         const struct sonde_local_comm *local)
{
    struct sonde_run *run = merger->run;
    const struct sonde_rec_comm *entry = local->entry;
    uint32_t id = (uint32_t)run->comm_count;
    run->comms = sonde_grow(run->comms, run->comm_count++, sizeof *run->comms);
    run->comms[id] = (struct sonde_comm){.creator = local->creator,
                                         .origin = entry->origin,
                                         .parent = parent_of(process, entry),
                                         .size = (uint32_t)entry->size,
                                         .remote_size = (uint32_t)entry->remote_size,
                                         .dimension_count = entry->dimension_count,
                                         .dimensions = entry->dimensions};
    if (entry->origin == SONDE_COMM_SPAWN) {
        merger->spawns = sonde_grow(merger->spawns, merger->spawn_count, sizeof *merger->spawns);
        merger->spawns[merger->spawn_count++] = (struct spawn){
            id, process->rank->world, sonde_process_realtime(process, entry->created), false};
    }
    return id;
}

static uint32_t identify(struct merger *merger, const struct sonde_process *process,
                         const struct sonde_local_comm *local)
{
    const struct sonde_rec_comm *entry = local->entry;
    struct sonde_map *known = &merger->run->loader->comms;
    uint64_t scope = sonde_pair(entry->origin, scope_of(process, entry));
    uint64_t making = sonde_hash_add(sonde_hash_add(0, entry->sequence), entry->tag);
    uint32_t id = (uint32_t)sonde_map_get(known, scope, making);
    if (!id && entry->origin == SONDE_COMM_SPAWN_PARENT)
        id = claim_spawn(merger, process, entry);
    if (!id)
        id = add_comm(merger, process, local);
    sonde_map_set(known, scope, making, id);
    return id;
}

/* Tells the two groups of an intercommunicator apart, by the run-wide rank of their leaders.
 * Returns 0 where that cannot be done. */
static uint32_t group_of(const struct sonde_run *run, const struct sonde_process *process,
                         const struct sonde_rec_comm *entry)
{
    if (!entry->remote_size)
        return 1;
    if (entry->leader < 0)
        return 0;
    return run->worlds[process->rank->world].first + (uint32_t)entry->leader + 1;
}

/* `comm_members` has two slots for each rank of a communicator, since two groups can have it. A
 * value is the group and the run-wide rank. */
static void add_member(struct sonde_run *run, const struct sonde_process *process,
                       const struct sonde_local_comm *local)
{
    struct sonde_comm *comm = &run->comms[local->comm];
    uint32_t number = process->rank->number;
    if (!comm->name)
        comm->name = local->name;
    if (!comm->member_count || comm->members[comm->member_count - 1] != number) {
        comm->members = sonde_grow(comm->members, comm->member_count, sizeof *comm->members);
        comm->members[comm->member_count++] = number;
    }
    uint32_t group = group_of(run, process, local->entry);
    /* Only traffic between worlds, and the waits of unfinished ranks, need the translation. */
    if ((run->world_count == 1 && run->complete) || !group || comm->origin == SONDE_COMM_OVERFLOW)
        return;
    struct sonde_map *members = &run->loader->comm_members;
    uint64_t place = sonde_pair(local->comm, (uint32_t)local->entry->rank);
    sonde_map_set(members, place, sonde_map_get(members, place, 0) != 0, sonde_pair(group, number));
}

int64_t sonde_comm_peer(const struct sonde_run *run, const struct sonde_process *process,
                        uint32_t local_comm, uint32_t rank)
{
    const struct sonde_local_comm *local = &process->comms[local_comm - 1];
    uint32_t own_group = group_of(run, process, local->entry);
    for (uint64_t slot = 0; own_group && slot < 2; slot++) {
        uint64_t member =
            sonde_map_get(&run->loader->comm_members, sonde_pair(local->comm, rank), slot);
        if (member && (!local->entry->remote_size || member >> 32 != own_group))
            return (uint32_t)member;
    }
    return -1;
}

bool sonde_tally_traffic(const struct sonde_run *run, const struct sonde_tally *tally,
                         struct sonde_traffic *traffic)
{
    const struct sonde_rec_peer *entry = sonde_tally_as(tally, SONDE_REC_PEER, sizeof *entry);
    if (!entry || !(entry->messages || entry->bytes))
        return false;
    union sonde_peer_key key = {entry->tally.key};
    int64_t peer = key.comm ? sonde_comm_peer(run, tally->process, key.comm, (uint32_t)key.rank)
                            : (int64_t)run->worlds[tally->process->rank->world].first + key.rank;
    *traffic = (struct sonde_traffic){key.kind, peer, entry->messages, entry->bytes};
    return true;
}

static const char *predefined_name(const struct sonde_comm *comm)
{
    if (comm->origin == SONDE_COMM_WORLD)
        return "MPI_COMM_WORLD";
    return comm->origin == SONDE_COMM_SELF ? "MPI_COMM_SELF" : NULL;
}

void sonde_merge_comms(struct sonde_run *run)
{
    struct merger merger = {.run = run};
    for (size_t i = 0; i < run->rank_count; i++) {
        for (struct sonde_process *p = run->ranks[i].process; p; p = p->next) {
            for (size_t c = 0; c < p->comm_count; c++) {
                p->comms[c].comm = identify(&merger, p, &p->comms[c]);
                add_member(run, p, &p->comms[c]);
            }
        }
    }
    free(merger.spawns);
    for (size_t id = 1; id < run->comm_count; id++) {
        if (!run->comms[id].name)
            run->comms[id].name = predefined_name(&run->comms[id]);
    }
}
