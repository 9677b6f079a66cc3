#include "adapters/mpi/abi/pending.h"

#include "base/lock.h"
#include "runtime/store.h"

#include <stdalign.h>

enum {
    SHARD_BITS = 4,
    CACHE_LINE = 64
};

struct entry {
    struct sonde_pending pending;
    uint64_t stamp;
    struct entry *older; /* with the same handle, or in the free list */
};

/* Shards keep threads out of each other's way. Without concurrency their locks are not taken. */
static struct shard {
    alignas(CACHE_LINE) struct sonde_lock lock;
    struct sonde_map newest; /* by handle */
    struct sonde_arena arena;
    struct entry *free;
} shards[1 << SHARD_BITS];

_Atomic uint64_t sonde_pending_stamp;

SONDE_HOT struct shard *open_shard(uintptr_t handle)
{
    struct shard *shard = &shards[sonde_hash_spread(handle) >> (64 - SHARD_BITS)];
    if (sonde_mpi.concurrent)
        sonde_lock(&shard->lock);
    return shard;
}

SONDE_HOT uint64_t next_stamp(void)
{
    if (sonde_mpi.concurrent)
        return ++sonde_pending_stamp;
    uint64_t stamp = sonde_pending_now() + 1;
    atomic_store_explicit(&sonde_pending_stamp, stamp, memory_order_relaxed);
    return stamp;
}

uint64_t sonde_pending_new_id(void)
{
    return 2 * next_stamp();
}

SONDE_HOT void recycle(struct shard *shard, struct entry *entry)
{
    entry->older = shard->free;
    shard->free = entry;
}

void sonde_pending_add(uintptr_t handle, const struct sonde_pending *pending)
{
    struct shard *shard = open_shard(handle);
    struct entry *entry = shard->free;
    if (entry)
        shard->free = entry->older;
    else
        entry = sonde_arena_alloc(&shard->arena, sizeof *entry);
    if (entry) {
        entry->pending = *pending;
        entry->stamp = next_stamp();
        entry->older = (struct entry *)sonde_map_get(&shard->newest, handle, 0);
    }
    if (!entry || !sonde_map_put(&shard->newest, handle, 0, (uintptr_t)entry)) {
        sonde_store_count_loss();
        if (entry)
            recycle(shard, entry);
    }
    sonde_unlock(&shard->lock);
}

SONDE_HOT void unlink_entry(struct shard *shard, uintptr_t handle, struct entry *newer,
                            struct entry *entry)
{
    if (newer)
        newer->older = entry->older;
    else if (entry->older)
        sonde_map_probe(&shard->newest, handle, 0)->value = (uintptr_t)entry->older;
    else
        sonde_map_remove(&shard->newest, handle, 0);
    recycle(shard, entry);
}

bool sonde_pending_take(uintptr_t handle, uint64_t stamp, enum sonde_take how,
                        struct sonde_pending *pending)
{
    struct shard *shard = open_shard(handle);
    struct entry *newer = NULL;
    struct entry *entry = (struct entry *)sonde_map_get(&shard->newest, handle, 0);
    for (; entry && entry->stamp > stamp; entry = entry->older)
        newer = entry;
    if (entry) {
        *pending = entry->pending;
        entry->pending.origin.path = NULL;
        entry->pending.id = 0;
        if (how == SONDE_TAKE_UNLESS_PERSISTENT && pending->persistent)
            entry->pending.active = false;
        else if (how != SONDE_TAKE_ORIGIN)
            unlink_entry(shard, handle, newer, entry);
    }
    sonde_unlock(&shard->lock);
    return entry;
}

bool sonde_pending_activate(uintptr_t handle, struct sonde_origin origin, uint64_t id,
                            struct sonde_pending *pending)
{
    struct shard *shard = open_shard(handle);
    struct entry *entry = (struct entry *)sonde_map_get(&shard->newest, handle, 0);
    if (entry) {
        entry->pending.active = true;
        entry->pending.id = id;
        if (entry->pending.operation.outcome != SONDE_OUTCOME_KNOWN)
            entry->pending.origin = origin;
        *pending = entry->pending;
    }
    sonde_unlock(&shard->lock);
    return entry;
}
