#include "adapters/mpi/abi/comms.h"

#include "base/arena.h"
#include "base/lock.h"
#include "base/map.h"
#include "record/format_blocked.h"
#include "runtime/store.h"

#include <string.h>

enum {
    MAX_RECORDED_HANDLES = 8192
};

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

/* Lets a reader translate the handle that a blocked call has left in the record. */
static void record_handle(uintptr_t handle, uint32_t id)
{
    static _Atomic size_t recorded;
    size_t number = recorded++;
    if (number > MAX_RECORDED_HANDLES)
        return;
    struct sonde_rec_handle *entry =
        sonde_store_begin((enum sonde_rec_type)SONDE_REC_HANDLE, sizeof *entry, NULL);
    if (!entry)
        return;
    entry->comm = number < MAX_RECORDED_HANDLES ? id : 0;
    entry->handle = handle;
    entry->any_source = MPI_ANY_SOURCE;
    sonde_store_commit();
}

struct sonde_comm *sonde_comm_register(uintptr_t handle, const struct sonde_comm *facts)
{
    struct sonde_comm copy = *facts;
    atomic_init(&copy.handle, 0);
    copy.children = 0;
    copy.windows = 0;
    record_handle(handle, copy.id);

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
