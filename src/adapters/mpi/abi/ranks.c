#include "adapters/mpi/abi/ranks.h"

#include "adapters/mpi/abi/lifecycle.h"

enum {
    BATCH = 256
};

/* Frees both groups. */
static int translate(MPI_Group from, int rank, MPI_Group to)
{
    int result = MPI_UNDEFINED;
    sonde_mpi.Group_translate_ranks(from, 1, &rank, to, &result);
    sonde_mpi.Group_free(&from);
    sonde_mpi.Group_free(&to);
    return result == MPI_UNDEFINED ? -1 : result;
}

static MPI_Group group_of(MPI_Comm handle, bool remote)
{
    MPI_Group group;
    (remote ? sonde_mpi.Comm_remote_group : sonde_mpi.Comm_group)(handle, &group);
    return group;
}

int sonde_leader_in_world(MPI_Comm handle)
{
    MPI_Group world;
    return sonde_mpi_world_group(&world) ? translate(group_of(handle, false), 0, world) : -1;
}

int sonde_leader_in(MPI_Comm handle, MPI_Comm other)
{
    return translate(group_of(handle, false), 0, group_of(other, false));
}

/* Frees `group`. */
static uint64_t digest_group(MPI_Group group, MPI_Group world)
{
    int size = 0;
    uint64_t digest = 0;
    sonde_mpi.Group_size(group, &size);
    for (int first = 0; first < size; first += BATCH) {
        int ranks[BATCH];
        int world_ranks[BATCH];
        int count = size - first < BATCH ? size - first : BATCH;
        for (int i = 0; i < count; i++)
            ranks[i] = first + i;
        sonde_mpi.Group_translate_ranks(group, count, ranks, world, world_ranks);
        for (int i = 0; i < count; i++)
            digest = sonde_hash_add(digest, (uint64_t)world_ranks[i]);
    }
    sonde_mpi.Group_free(&group);
    return digest;
}

uint64_t sonde_members_digest(MPI_Comm handle, bool inter)
{
    MPI_Group world;
    if (!sonde_mpi_world_group(&world))
        return 0;
    uint64_t digest = digest_group(group_of(handle, false), world);
    if (inter)
        digest += digest_group(group_of(handle, true), world);
    sonde_mpi.Group_free(&world);
    return digest;
}

static MPI_Group peer_group(const struct sonde_comm *comm)
{
    if (!comm->is_window)
        return group_of((MPI_Comm)comm->handle, comm->inter);
    MPI_Group group;
    sonde_mpi.Win_get_group((MPI_Win)comm->handle, &group);
    return group;
}

union sonde_peer_key sonde_peer_translate(const struct sonde_comm *comm, int rank)
{
    MPI_Group world;
    bool askable = comm->handle && rank < comm->peers && sonde_mpi_world_group(&world);
    int world_rank = askable ? translate(peer_group(comm), rank, world) : -1;

    union sonde_peer_key peer = {.rank = world_rank};
    if (world_rank < 0 && comm->id)
        peer = (union sonde_peer_key){.rank = rank, .comm = comm->id};
    sonde_thread_remember(sonde_local.thread, (uintptr_t)comm, comm->serial << 32 | (uint32_t)rank,
                          ~peer.word);
    return peer;
}
