/* Translates ranks between groups. No group handle is kept, so none outlives the program's own. */
#ifndef SONDE_ADAPTERS_MPI_ABI_RANKS_H
#define SONDE_ADAPTERS_MPI_ABI_RANKS_H

#include "adapters/mpi/abi/comms.h"
#include "runtime/thread.h"

/* The rank of the local group's first member in the world, or in `other`; -1 if it has none. */
int sonde_leader_in_world(MPI_Comm handle);
int sonde_leader_in(MPI_Comm handle, MPI_Comm other);

/* A hash of the members' world ranks, the same on both sides of an intercommunicator. */
uint64_t sonde_members_digest(MPI_Comm handle, bool inter);

union sonde_peer_key sonde_peer_translate(const struct sonde_comm *comm, int rank);

/* Names a peer as the record does, with the kind left 0. MPI is asked once for each peer. */
SONDE_HOT union sonde_peer_key sonde_peer(const struct sonde_comm *comm, int rank)
{
    if (comm->world_order)
        return (union sonde_peer_key){.rank = rank};
    uint64_t inverted = sonde_map_get(&sonde_local.thread->memo, (uintptr_t)comm,
                                      comm->serial << 32 | (uint32_t)rank);
    return inverted ? (union sonde_peer_key){.word = ~inverted} : sonde_peer_translate(comm, rank);
}

#endif
