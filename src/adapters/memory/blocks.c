/* Not a sonde_map, whose values are one word, and which never gives memory back. */
#include "adapters/memory/blocks.h"

#include "base/pages.h"

bool sonde_blocks_resize(struct sonde_blocks *blocks, size_t capacity)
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
            slots[sonde_blocks_find(blocks, old[i].key)] = old[i];
    }
    sonde_pages_free(old, old_capacity * sizeof *old);
    return true;
}
