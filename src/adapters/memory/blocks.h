/* The table of live blocks. It grows and shrinks with their number, and never calls malloc. Any
 * thread may use it, but not from a signal handler that has interrupted it. Zeroed means empty. */
#ifndef SONDE_ADAPTERS_MEMORY_BLOCKS_H
#define SONDE_ADAPTERS_MEMORY_BLOCKS_H

#include "base/compiler.h"
#include "base/hash.h"
#include "base/lock.h"
#include "base/only_thread.h"

#include <stddef.h>
#include <stdint.h>

struct sonde_block {
    uint64_t key; /* 0 for no block */
    uint64_t size;
    uint32_t node;
    uint32_t generation; /* of the record, when it was allocated */
};

struct sonde_blocks {
    _Alignas(64) struct sonde_lock lock;
    unsigned shift; /* 64 less the capacity's logarithm */
    size_t capacity, count;
    struct sonde_block *slots;
};

enum {
    SONDE_BLOCKS_FIRST_CAPACITY = 128,
    SONDE_BLOCKS_KEPT_CAPACITY = 1024 /* a table this small is not worth shrinking */
};

SONDE_HOT size_t sonde_blocks_home(const struct sonde_blocks *blocks, uint64_t key)
{
    /* Twice, since one multiplication leaves blocks of some sizes in long runs. */
    uint64_t hash = sonde_hash_spread(key);
    return sonde_hash_spread(hash ^ hash >> 32) >> blocks->shift;
}

SONDE_HOT size_t sonde_blocks_find(const struct sonde_blocks *blocks, uint64_t key)
{
    size_t index = sonde_blocks_home(blocks, key);
    while (blocks->slots[index].key && blocks->slots[index].key != key)
        index = (index + 1) & (blocks->capacity - 1);
    return index;
}

/* False for want of memory, and then nothing has changed. */
bool sonde_blocks_resize(struct sonde_blocks *blocks, size_t capacity);

/* Exchanges `*block` for the one that had its key, or for none. False for want of memory. */
SONDE_HOT bool sonde_blocks_put(struct sonde_blocks *blocks, struct sonde_block *block)
{
    if (!sonde_is_only_thread())
        sonde_lock(&blocks->lock);
    bool has_room = SONDE_LIKELY(2 * blocks->count < blocks->capacity) ||
                    sonde_blocks_resize(blocks, blocks->capacity ? 2 * blocks->capacity
                                                                 : SONDE_BLOCKS_FIRST_CAPACITY);
    if (has_room) {
        struct sonde_block *slot = &blocks->slots[sonde_blocks_find(blocks, block->key)];
        struct sonde_block before = *slot;
        blocks->count += !before.key;
        *slot = *block;
        *block = before;
    }
    sonde_unlock(&blocks->lock);
    return has_room;
}

/* Later blocks of the run move back, so that searches can stop at the first free slot. */
SONDE_HOT void sonde_blocks_vacate(struct sonde_blocks *blocks, size_t hole)
{
    struct sonde_block *slots = blocks->slots;
    size_t last = blocks->capacity - 1;
    for (size_t gap = 1; slots[(hole + gap) & last].key; gap++) {
        size_t at = (hole + gap) & last;
        if (((at - sonde_blocks_home(blocks, slots[at].key)) & last) >= gap) {
            slots[hole] = slots[at];
            hole = at;
            gap = 0;
        }
    }
    slots[hole].key = 0;
    if (SONDE_UNLIKELY(--blocks->count < blocks->capacity / 8 &&
                       blocks->capacity > SONDE_BLOCKS_KEPT_CAPACITY))
        sonde_blocks_resize(blocks, blocks->capacity / 2);
}

/* Moves the block with that key to `*block`. False if there is none. */
SONDE_HOT bool sonde_blocks_take(struct sonde_blocks *blocks, uint64_t key,
                                 struct sonde_block *block)
{
    if (!sonde_is_only_thread())
        sonde_lock(&blocks->lock);
    size_t index = blocks->count ? sonde_blocks_find(blocks, key) : 0;
    bool found = blocks->count && blocks->slots[index].key;
    if (found) {
        *block = blocks->slots[index];
        sonde_blocks_vacate(blocks, index);
    }
    sonde_unlock(&blocks->lock);
    return found;
}

#endif
