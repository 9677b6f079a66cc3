/* Not a sonde_map, whose values are one word, and which never gives memory back. */
#include "adapters/memory/blocks.h"

#include "base/compiler.h"
#include "base/hash.h"
#include "base/pages.h"

enum {
    FIRST_CAPACITY = 128,
    KEPT_CAPACITY = 1024 /* a table this small is not worth shrinking */
};

static size_t home(const struct sonde_blocks *blocks, uint64_t key)
{
    /* Twice, since one multiplication leaves blocks of some sizes in long runs. */
    uint64_t hash = sonde_hash_spread(key);
    return sonde_hash_spread(hash ^ hash >> 32) >> blocks->shift;
}

SONDE_HOT size_t find(const struct sonde_blocks *blocks, uint64_t key)
{
    size_t index = home(blocks, key);
    while (blocks->slots[index].key && blocks->slots[index].key != key)
        index = (index + 1) & (blocks->capacity - 1);
    return index;
}

__attribute__((noinline)) static bool resize(struct sonde_blocks *blocks, size_t capacity)
{
    struct sonde_block *old = blocks->slots;
    struct sonde_block *slots = sonde_pages_alloc(capacity * sizeof *slots);
    size_t old_capacity = blocks->capacity;
    if (!slots)
        return false;
    blocks->slots = slots;
    blocks->capacity = capacity;
    blocks->shift = 64 - (unsigned)__builtin_ctzll(capacity);
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].key)
            slots[find(blocks, old[i].key)] = old[i];
    }
    sonde_pages_free(old, old_capacity * sizeof *old);
    return true;
}

bool sonde_blocks_put(struct sonde_blocks *blocks, struct sonde_block *block)
{
    if (!SONDE_IS_ONLY_THREAD)
        sonde_lock(&blocks->lock);
    bool has_room = SONDE_LIKELY(2 * blocks->count < blocks->capacity) ||
                    resize(blocks, blocks->capacity ? 2 * blocks->capacity : FIRST_CAPACITY);
    if (has_room) {
        struct sonde_block *slot = &blocks->slots[find(blocks, block->key)];
        struct sonde_block before = *slot;
        blocks->count += !before.key;
        *slot = *block;
        *block = before;
    }
    sonde_unlock(&blocks->lock);
    return has_room;
}

/* Later blocks of the run move back, so that searches can stop at the first free slot. */
static void vacate(struct sonde_blocks *blocks, size_t hole)
{
    struct sonde_block *slots = blocks->slots;
    size_t last = blocks->capacity - 1;
    for (size_t gap = 1; slots[(hole + gap) & last].key; gap++) {
        size_t at = (hole + gap) & last;
        if (((at - home(blocks, slots[at].key)) & last) >= gap) {
            slots[hole] = slots[at];
            hole = at;
            gap = 0;
        }
    }
    slots[hole].key = 0;
    if (SONDE_UNLIKELY(--blocks->count < blocks->capacity / 8 && blocks->capacity > KEPT_CAPACITY))
        resize(blocks, blocks->capacity / 2);
}

bool sonde_blocks_take(struct sonde_blocks *blocks, uint64_t key, struct sonde_block *block)
{
    if (!SONDE_IS_ONLY_THREAD)
        sonde_lock(&blocks->lock);
    size_t index = blocks->count ? find(blocks, key) : 0;
    bool found = blocks->count && blocks->slots[index].key;
    if (found) {
        *block = blocks->slots[index];
        vacate(blocks, index);
    }
    sonde_unlock(&blocks->lock);
    return found;
}
