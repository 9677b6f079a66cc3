/* A binary heap of small numbers, the one with the least key on top. Its owner provides the room.
 */
#ifndef SONDE_ANALYSIS_REPLAY_HEAP_H
#define SONDE_ANALYSIS_REPLAY_HEAP_H

#include <stdint.h>

struct sonde_heap {
    struct sonde_heap_entry {
        uint64_t key;
        uint32_t item;
    } * entries;
    uint32_t count;
};

static inline void sonde_heap_push(struct sonde_heap *heap, uint64_t key, uint32_t item)
{
    uint32_t at = heap->count++;
    for (; at && key < heap->entries[(at - 1) / 2].key; at = (at - 1) / 2)
        heap->entries[at] = heap->entries[(at - 1) / 2];
    heap->entries[at] = (struct sonde_heap_entry){key, item};
}

/* Gives the top a new key. It stays on top unless another key is strictly less. */
static inline void sonde_heap_rekey(struct sonde_heap *heap, uint64_t key)
{
    struct sonde_heap_entry *entries = heap->entries;
    uint32_t item = entries[0].item;
    uint32_t at = 0;
    for (uint32_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && entries[child + 1].key < entries[child].key;
        if (entries[child].key >= key)
            break;
        entries[at] = entries[child];
    }
    entries[at] = (struct sonde_heap_entry){key, item};
}

static inline uint32_t sonde_heap_pop(struct sonde_heap *heap)
{
    uint32_t item = heap->entries[0].item;
    heap->entries[0] = heap->entries[--heap->count];
    sonde_heap_rekey(heap, heap->entries[0].key);
    return item;
}

#endif
