#include "adapters/mpi/abi/comms.h"

#include "base/arena.h"
#include "base/lock.h"
#include "base/map.h"
#include "runtime/store.h"

#include <string.h>

_Atomic(struct sonde_comm *) sonde_comm_slots[1 << SONDE_COMM_SLOT_BITS];

static struct {
    struct sonde_lock lock;
    struct sonde_map live; /* by handle */
    struct sonde_arena arena;
    struct sonde_comm *free;
    uint64_t serials;
} table;

struct sonde_comm *sonde_comm_search(uintptr_t handle)
{
    sonde_lock(&table.lock);
    struct sonde_comm *comm = (struct sonde_comm *)sonde_map_get(&table.live, handle, 0);
    if (comm)
        atomic_store_explicit(sonde_comm_slot(handle), comm, memory_order_release);
    sonde_unlock(&table.lock);
    return comm;
}

static struct sonde_comm *take_unused(void)
{
    struct sonde_comm *comm = table.free;
    if (!comm)
        return sonde_arena_alloc(&table.arena, sizeof *comm);
    table.free = comm->next_free;
    return comm;
}

struct sonde_comm *sonde_comm_register(uintptr_t handle, const struct sonde_comm *facts)
{
    struct sonde_comm copy = *facts;
    atomic_init(&copy.handle, 0);
    copy.children = 0;
    copy.windows = 0;

    sonde_lock(&table.lock);
    struct sonde_comm *comm = take_unused();
    if (comm && sonde_map_put(&table.live, handle, 0, (uintptr_t)comm)) {
        copy.serial = ++table.serials;
        memcpy(comm, &copy, sizeof copy);
        comm->handle = handle;
    } else {
        sonde_map_remove(&table.live, handle, 0);
        sonde_store_count_loss();
        comm = NULL;
    }
    atomic_store_explicit(sonde_comm_slot(handle), comm, memory_order_release);
    sonde_unlock(&table.lock);
    return comm;
}

void sonde_comm_release(struct sonde_comm *comm)
{
    if (!comm)
        return;
    sonde_lock(&table.lock);
    uintptr_t handle = atomic_exchange(&comm->handle, 0);
    if (sonde_map_get(&table.live, handle, 0) == (uintptr_t)comm)
        sonde_map_remove(&table.live, handle, 0);
    if (handle) {
        comm->next_free = table.free;
        table.free = comm;
    }
    sonde_unlock(&table.lock);
}
