#include "adapters/mpi/abi/pending.h"

#include "runtime/store.h"

#include <stdalign.h>

enum {
    SHARD_BITS = 4,
    CACHE_LINE = 64,
    /* MPI reuses handles, so a few places in the map are kept for them, marked by this value. */
    VACANT = 1,
    MAX_VACANT = 256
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
    size_t vacant;
} shards[1 << SHARD_BITS];

_Atomic uint64_t sonde_pending_stamp;

static __attribute__((noinline)) void lock_shard(struct shard *shard)
{
    sonde_lock(&shard->lock);
}

SONDE_HOT struct shard *open_shard(uintptr_t handle)
{
    /* Not the highest bits, which choose the place within the shard. */
    struct shard *shard = &shards[(sonde_hash_spread(handle) >> 32) % SONDE_COUNT_OF(shards)];
    if (SONDE_UNLIKELY(sonde_mpi.concurrent))
        lock_shard(shard);
    return shard;
}

SONDE_HOT uint64_t next_stamp(void)
{
    if (SONDE_UNLIKELY(sonde_mpi.concurrent))
        return ++sonde_pending_stamp;
    uint64_t stamp = sonde_pending_now() + 1;
    atomic_store_explicit(&sonde_pending_stamp, stamp, memory_order_relaxed);
    return stamp;
}

uint64_t sonde_pending_new_id(void)
{
    return 2 * next_stamp();
}

SONDE_HOT struct entry *newest_in(const struct sonde_map_slot *slot)
{
    return slot->value > VACANT ? (struct entry *)slot->value : NULL;
}

static __attribute__((noinline)) bool make_room(struct shard *shard, uintptr_t handle)
{
    if (!shard->free && (shard->free = sonde_arena_alloc(&shard->arena, sizeof *shard->free)))
        shard->free->pending.lock = &shard->lock;
    if (!shard->free)
        return false;
    if (sonde_map_get(&shard->newest, handle, 0))
        return true;
    bool added = sonde_map_put(&shard->newest, handle, 0, VACANT);
    shard->vacant += added;
    return added;
}

struct sonde_pending *sonde_pending_add(uintptr_t handle)
{
    struct shard *shard = open_shard(handle);
    struct sonde_map_slot *slot = SONDE_LIKELY(shard->free && shard->newest.capacity)
                                      ? sonde_map_probe(&shard->newest, handle, 0)
                                      : NULL;
    if (SONDE_UNLIKELY(!slot || !slot->value)) {
        if (!make_room(shard, handle)) {
            sonde_store_count_loss();
            sonde_unlock(&shard->lock);
            return NULL;
        }
        slot = sonde_map_probe(&shard->newest, handle, 0);
    }
    struct entry *entry = shard->free;
    shard->free = entry->older;
    shard->vacant -= slot->value == VACANT;
    entry->stamp = next_stamp();
    entry->older = newest_in(slot);
    slot->value = (uintptr_t)entry;
    return &entry->pending;
}

SONDE_HOT void unlink_entry(struct shard *shard, struct sonde_map_slot *slot, struct entry *newer,
                            struct entry *entry)
{
    if (SONDE_UNLIKELY(newer)) {
        newer->older = entry->older;
    } else if (SONDE_UNLIKELY(entry->older)) {
        slot->value = (uintptr_t)entry->older;
    } else if (SONDE_LIKELY(shard->vacant < MAX_VACANT)) {
        slot->value = VACANT;
        shard->vacant++;
    } else {
        sonde_map_remove(&shard->newest, slot->a, 0);
    }
    entry->older = shard->free;
    shard->free = entry;
}

struct sonde_pending *sonde_pending_find(uintptr_t handle, uint64_t stamp, enum sonde_take how)
{
    struct shard *shard = open_shard(handle);
    struct sonde_map_slot *slot =
        shard->newest.capacity ? sonde_map_probe(&shard->newest, handle, 0) : NULL;
    struct entry *newer = NULL;
    struct entry *entry = slot ? newest_in(slot) : NULL;
    for (; entry && SONDE_UNLIKELY(entry->stamp > stamp); entry = entry->older)
        newer = entry;
    if (SONDE_UNLIKELY(!entry)) {
        sonde_unlock(&shard->lock);
        return NULL;
    }
    if (how == SONDE_TAKE_ALWAYS ||
        (how == SONDE_TAKE_UNLESS_PERSISTENT && !entry->pending.persistent))
        unlink_entry(shard, slot, newer, entry);
    return &entry->pending;
}

void sonde_pending_each(bool (*visit)(void *context, const struct sonde_pending *pending),
                        void *context)
{
    bool more = true;
    for (struct shard *shard = shards; more && shard < shards + SONDE_COUNT_OF(shards); shard++) {
        if (sonde_mpi.concurrent)
            lock_shard(shard);
        for (size_t i = 0; more && i < shard->newest.capacity; i++) {
            const struct entry *entry = newest_in(&shard->newest.slots[i]);
            for (; more && entry; entry = entry->older)
                more = visit(context, &entry->pending);
        }
        sonde_unlock(&shard->lock);
    }
}

void sonde_pending_keep(uintptr_t handle, struct sonde_operation operation,
                        enum sonde_class call_class)
{
    struct sonde_pending *pending = sonde_pending_add(handle);
    if (!pending)
        return;
    *pending = (struct sonde_pending){.operation = operation,
                                      .call_class = call_class,
                                      .persistent = true,
                                      .lock = pending->lock};
    sonde_pending_close(pending);
}
