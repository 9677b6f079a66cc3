/* Groups, communicators and their topologies. A group's members are indexes into its paradigm's
 * list of locations: for MPI that is each rank's first thread, and otherwise every stream. */
#include "export/otf2/archive.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

/* The lists of locations, and the group of MPI_COMM_SELF, are the first groups. */
static const OTF2_Paradigm paradigms[] = {OTF2_PARADIGM_MPI, OTF2_PARADIGM_OPENMP,
                                          OTF2_PARADIGM_PTHREAD};
enum {
    SELF_GROUP = SONDE_COUNT_OF(paradigms),
    FIRST_GROUP
};

static OTF2_GroupRef add_group(struct sonde_otf2 *otf2, struct sonde_otf2_group group)
{
    otf2->groups = sonde_grow(otf2->groups, otf2->group_count, sizeof *otf2->groups);
    otf2->groups[otf2->group_count] = group;
    return otf2->group_count++;
}

OTF2_GroupRef sonde_otf2_group(struct sonde_otf2 *otf2, OTF2_Paradigm paradigm,
                               const uint64_t *members, uint32_t count)
{
    size_t size = count * sizeof *members;
    uint64_t hash = sonde_hash_bytes(paradigm, members, size);
    uint64_t attempt = 0;
    for (uint64_t found; (found = sonde_map_get(&otf2->group_numbers, hash, attempt)); attempt++) {
        const struct sonde_otf2_group *group = &otf2->groups[found];
        if (group->paradigm == paradigm && group->count == count &&
            memcmp(group->members, members, size) == 0)
            return (OTF2_GroupRef)found;
    }
    uint64_t *copy = memcpy(sonde_pool_alloc(&otf2->pool, count, sizeof *members), members, size);
    OTF2_GroupRef group = add_group(otf2, (struct sonde_otf2_group){paradigm, count, copy});
    sonde_map_set(&otf2->group_numbers, hash, attempt, group);
    return group;
}

static OTF2_CommRef add_comm(struct sonde_otf2 *otf2, uint32_t comm, OTF2_GroupRef group,
                             OTF2_GroupRef remote_group)
{
    otf2->comms = sonde_grow(otf2->comms, otf2->comm_count, sizeof *otf2->comms);
    otf2->comms[otf2->comm_count] = (struct sonde_otf2_comm){comm, {group, remote_group}};
    return otf2->comm_count++;
}

OTF2_CommRef sonde_otf2_thread_comm(struct sonde_otf2 *otf2, OTF2_Paradigm paradigm,
                                    const uint64_t *streams, uint32_t count)
{
    OTF2_GroupRef group = sonde_otf2_group(otf2, paradigm, streams, count);
    if (!sonde_map_get(&otf2->thread_comms, group, 0))
        sonde_map_set(&otf2->thread_comms, group, 0,
                      1 + add_comm(otf2, 0, group, OTF2_UNDEFINED_GROUP));
    return (OTF2_CommRef)sonde_map_get(&otf2->thread_comms, group, 0) - 1;
}

/* A rank that left no record is known to be in its world, and in no other communicator. */
static int64_t member_of(const struct sonde_otf2 *otf2, uint32_t id, uint32_t seat)
{
    const struct sonde_run *run = otf2->timeline.run;
    const struct sonde_comm *comm = &run->comms[id];
    if (comm->origin != SONDE_COMM_WORLD)
        return sonde_replay_member(otf2->timeline.replay, id, seat);
    const struct sonde_world *world = &run->worlds[sonde_run_rank(run, comm->members[0])->world];
    return seat < world->size ? (int64_t)world->first + seat : -1;
}

static OTF2_GroupRef group_of_seats(struct sonde_otf2 *otf2, uint32_t comm, uint32_t first,
                                    uint32_t count)
{
    uint64_t *members = NULL;
    uint32_t known = 0;
    for (int64_t rank; known < count && (rank = member_of(otf2, comm, first + known)) >= 0;) {
        members = sonde_grow(members, known, sizeof *members);
        members[known++] = (uint64_t)rank;
    }
    OTF2_GroupRef group = members && known == count
                              ? sonde_otf2_group(otf2, OTF2_PARADIGM_MPI, members, count)
                              : OTF2_UNDEFINED_GROUP;
    free(members);
    return group;
}

static OTF2_CommRef add_mpi_comm(struct sonde_otf2 *otf2, uint32_t id)
{
    const struct sonde_comm *comm = &otf2->timeline.run->comms[id];
    OTF2_GroupRef group = group_of_seats(otf2, id, 0, comm->size);
    OTF2_GroupRef remote = group_of_seats(otf2, id, comm->size, comm->remote_size);
    if (group != OTF2_UNDEFINED_GROUP && (!comm->remote_size || remote != OTF2_UNDEFINED_GROUP))
        return add_comm(otf2, id, group, remote);
    sonde_run_warn(otf2->timeline.run, "the export leaves out the communication on communicators "
                                       "whose members are not all known");
    return OTF2_UNDEFINED_COMM;
}

void sonde_otf2_number_comms(struct sonde_otf2 *otf2)
{
    const struct sonde_run *run = otf2->timeline.run;
    while (otf2->group_count < FIRST_GROUP)
        add_group(otf2, (struct sonde_otf2_group){0});
    otf2->mpi_comms = sonde_calloc(run->comm_count + 1, sizeof *otf2->mpi_comms);
    OTF2_CommRef self = otf2->mpi_comms[0] = OTF2_UNDEFINED_COMM;
    for (uint32_t id = 1; id < run->comm_count; id++) {
        bool is_self = run->comms[id].origin == SONDE_COMM_SELF;
        if (is_self && self == OTF2_UNDEFINED_COMM)
            self = add_comm(otf2, id, SELF_GROUP, OTF2_UNDEFINED_GROUP);
        otf2->mpi_comms[id] = is_self ? self : add_mpi_comm(otf2, id);
    }
    otf2->fixed_groups = otf2->group_count;
    otf2->fixed_comms = otf2->comm_count;
}

static void define_groups(struct sonde_otf2 *otf2)
{
    const struct sonde_trace_files *trace = sonde_replay_trace(otf2->timeline.replay);
    uint32_t size = otf2->timeline.run->size;
    OTF2_StringRef unnamed = sonde_otf2_string(otf2, "%s", "");
    uint64_t *ranks = sonde_calloc(size, sizeof *ranks);
    uint64_t *streams = sonde_calloc(trace->stream_count, sizeof *streams);
    for (uint32_t rank = 0; rank < size; rank++)
        ranks[rank] = sonde_otf2_location_id(rank, 0);
    for (size_t i = 0; i < trace->stream_count; i++)
        streams[i] = sonde_otf2_location_id(trace->streams[i].process->rank->number,
                                            trace->streams[i].thread);
    for (uint32_t id = 0; id < SELF_GROUP; id++) {
        bool is_mpi = paradigms[id] == OTF2_PARADIGM_MPI;
        OTF2_GlobalDefWriter_WriteGroup(
            otf2->definitions, id, unnamed, OTF2_GROUP_TYPE_COMM_LOCATIONS, paradigms[id],
            OTF2_GROUP_FLAG_NONE, is_mpi ? size : (uint32_t)trace->stream_count,
            is_mpi ? ranks : streams);
    }
    free(ranks);
    free(streams);
    OTF2_GlobalDefWriter_WriteGroup(otf2->definitions, SELF_GROUP, unnamed,
                                    OTF2_GROUP_TYPE_COMM_SELF, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, 0, NULL);
    for (uint32_t id = FIRST_GROUP; id < otf2->group_count; id++) {
        const struct sonde_otf2_group *group = &otf2->groups[id];
        OTF2_GlobalDefWriter_WriteGroup(otf2->definitions, id, unnamed, OTF2_GROUP_TYPE_COMM_GROUP,
                                        group->paradigm, OTF2_GROUP_FLAG_NONE, group->count,
                                        group->members);
    }
}

static void define_comm(struct sonde_otf2 *otf2, OTF2_CommRef id)
{
    const struct sonde_otf2_comm *defined = &otf2->comms[id];
    const struct sonde_comm *comm =
        defined->comm ? &otf2->timeline.run->comms[defined->comm] : NULL;
    OTF2_StringRef name = sonde_otf2_string(otf2, "%s", comm && comm->name ? comm->name : "");
    OTF2_CommRef parent = otf2->mpi_comms[comm ? comm->parent : 0];
    if (defined->groups[1] == OTF2_UNDEFINED_GROUP)
        OTF2_GlobalDefWriter_WriteComm(otf2->definitions, id, name, defined->groups[0], parent,
                                       OTF2_COMM_FLAG_NONE);
    else
        OTF2_GlobalDefWriter_WriteInterComm(otf2->definitions, id, name, defined->groups[0],
                                            defined->groups[1], OTF2_UNDEFINED_COMM,
                                            OTF2_COMM_FLAG_NONE);
}

static bool is_grid(const struct sonde_comm *comm)
{
    uint64_t cells = 1;
    for (uint32_t d = 0; d < comm->dimension_count && cells <= comm->size; d++)
        cells *= (uint32_t)comm->dimensions[d].size;
    return comm->dimension_count && comm->dimension_count <= UINT8_MAX && cells == comm->size;
}

/* MPI numbers the ranks of a grid in row-major order. */
static void define_grid(struct sonde_otf2 *otf2, OTF2_CommRef id, OTF2_CartTopologyRef topology,
                        OTF2_CartDimensionRef first)
{
    const struct sonde_comm *comm = &otf2->timeline.run->comms[otf2->comms[id].comm];
    uint8_t count = (uint8_t)comm->dimension_count;
    uint32_t numbers[UINT8_MAX];
    for (uint32_t d = 0; d < count; d++) {
        numbers[d] = first + d;
        OTF2_GlobalDefWriter_WriteCartDimension(
            otf2->definitions, first + d, sonde_otf2_string(otf2, "dimension %u", d),
            (uint32_t)comm->dimensions[d].size,
            comm->dimensions[d].periodic ? OTF2_CART_PERIODIC_TRUE : OTF2_CART_PERIODIC_FALSE);
    }
    OTF2_GlobalDefWriter_WriteCartTopology(
        otf2->definitions, topology,
        sonde_otf2_string(otf2, "%s", comm->name ? comm->name : "MPI Cartesian topology"), id,
        count, numbers);
    for (uint32_t rank = 0; rank < comm->size; rank++) {
        for (uint32_t d = count, rest = rank; d-- > 0; rest /= (uint32_t)comm->dimensions[d].size)
            numbers[d] = rest % (uint32_t)comm->dimensions[d].size;
        OTF2_GlobalDefWriter_WriteCartCoordinate(otf2->definitions, topology, rank, count, numbers);
    }
}

void sonde_otf2_define_comms(struct sonde_otf2 *otf2)
{
    define_groups(otf2);
    uint32_t topologies = 0, dimensions = 0;
    for (OTF2_CommRef id = 0; id < otf2->comm_count; id++) {
        define_comm(otf2, id);
        uint32_t comm = otf2->comms[id].comm;
        if (comm && is_grid(&otf2->timeline.run->comms[comm])) {
            define_grid(otf2, id, topologies++, dimensions);
            dimensions += otf2->timeline.run->comms[comm].dimension_count;
        }
    }
    for (uint32_t id = 0; id < otf2->windows.count; id++) {
        OTF2_GlobalDefWriter_WriteRmaWin(otf2->definitions, id, sonde_otf2_string(otf2, "%s", ""),
                                         otf2->mpi_comms[otf2->windows.keys[id].a],
                                         sonde_map_get(&otf2->created_windows, id, 0)
                                             ? OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS
                                             : OTF2_RMA_WIN_FLAG_NONE);
    }
}
