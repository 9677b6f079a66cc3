/* What is known of each live communicator, and of each window and file, which stand for the
 * communicator that they were made on. No two live handles of these kinds are equal. */
#ifndef SONDE_ADAPTERS_MPI_ABI_COMMS_H
#define SONDE_ADAPTERS_MPI_ABI_COMMS_H

#include "adapters/mpi/abi/library.h"
#include "base/hash.h"
#include "record/format_comm.h"

#include <stdatomic.h>

enum {
    SONDE_COMM_SLOT_BITS = 13,
    SONDE_MAX_DIMENSIONS = 32
};

/* These are recycled and never freed, so a stale pointer to one is safe to read. */
struct sonde_comm {
    _Atomic uintptr_t handle; /* 0 once released */
    uint32_t id;              /* in the record; 0 if it has none */
    int rank, size;
    int peers; /* the size of the remote group if there is one, else of the local one */
    bool inter;
    bool world_order; /* its peers' ranks are their world ranks */
    bool is_window;
    uint64_t serial; /* never the same twice */

    int in_degree, out_degree;
    uint64_t absent_neighbors; /* a bit for each Cartesian neighbour that is MPI_PROC_NULL */

    int windows;                        /* made on it so far; in a window, those before it */
    uint64_t children;                  /* calls so far that made communicators from it */
    const struct sonde_rec_comm *entry; /* or NULL */
    struct sonde_comm *next_free;
};

extern _Atomic(struct sonde_comm *) sonde_comm_slots[1 << SONDE_COMM_SLOT_BITS]
    __attribute__((visibility("hidden")));

SONDE_HOT _Atomic(struct sonde_comm *) *sonde_comm_slot(uintptr_t handle)
{
    return &sonde_comm_slots[sonde_hash_slot(handle, SONDE_COMM_SLOT_BITS)];
}

/* False for MPI_PROC_NULL, and for a bad rank that an MPI without checks has let through. */
SONDE_HOT bool sonde_comm_has_peer(const struct sonde_comm *comm, int rank)
{
    return (unsigned)rank < (unsigned)comm->peers;
}

struct sonde_comm *sonde_comm_search(uintptr_t handle);

/* NULL for a handle that has not been seen. Makes no MPI call, so any value may be given. */
SONDE_HOT struct sonde_comm *sonde_comm_known(uintptr_t handle)
{
    struct sonde_comm *comm = atomic_load_explicit(sonde_comm_slot(handle), memory_order_acquire);
    if (SONDE_LIKELY(comm && atomic_load_explicit(&comm->handle, memory_order_relaxed) == handle))
        return comm;
    return sonde_comm_search(handle);
}

/* Registers a copy of `facts` under `handle`. Returns it, or NULL for want of memory. */
struct sonde_comm *sonde_comm_register(uintptr_t handle, const struct sonde_comm *facts);

/* Forgets one whose handle has been freed, and may already name another. NULL is ignored. */
void sonde_comm_release(struct sonde_comm *comm);

#endif
