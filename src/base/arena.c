#include "base/arena.h"

#include "base/pages.h"

#include <stdalign.h>
#include <stdint.h>

enum {
    BLOCK_SIZE = 64 * 1024,
    ALIGNMENT = 16
};

struct sonde_arena_block {
    struct sonde_arena_block *older;
    size_t capacity, used;
    alignas(ALIGNMENT) char bytes[];
};

static struct sonde_arena_block *add_block(struct sonde_arena *arena, size_t needed)
{
    size_t usual = BLOCK_SIZE - sizeof(struct sonde_arena_block);
    size_t capacity = needed > usual ? needed : usual;
    struct sonde_arena_block *block = sonde_pages_alloc(sizeof *block + capacity);
    if (!block)
        return NULL;
    block->older = arena->newest;
    block->capacity = capacity;
    arena->newest = block;
    return block;
}

void *sonde_arena_alloc(struct sonde_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    struct sonde_arena_block *block = arena->newest;
    if (!block || block->capacity - block->used < size)
        block = add_block(arena, size);
    if (!block)
        return NULL;
    void *memory = block->bytes + block->used;
    block->used += size;
    arena->size += size;
    return memory;
}

void sonde_arena_free(struct sonde_arena *arena)
{
    while (arena->newest) {
        struct sonde_arena_block *block = arena->newest;
        arena->newest = block->older;
        sonde_pages_free(block, sizeof *block + block->capacity);
    }
    arena->size = 0;
}
