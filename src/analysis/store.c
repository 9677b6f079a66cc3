#include "analysis/store.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

void *sonde_pool_alloc(struct sonde_pool *pool, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        sonde_out_of_memory();
    void *memory = sonde_arena_alloc(&pool->arena, bytes ? bytes : 1);
    if (!memory)
        sonde_out_of_memory();
    return memory;
}

const char *sonde_pool_text(struct sonde_pool *pool, const char *text)
{
    if (!text)
        return NULL;
    size_t length = strlen(text);
    uint64_t hash = sonde_hash_bytes(0, text, length);
    for (uint64_t collisions = 0;; collisions++) {
        char *copy = sonde_map_get_pointer(&pool->strings, hash, collisions);
        if (!copy) {
            copy = memcpy(sonde_pool_alloc(pool, length + 1, 1), text, length + 1);
            sonde_map_set_pointer(&pool->strings, hash, collisions, copy);
        }
        if (strcmp(copy, text) == 0)
            return copy;
    }
}

void sonde_pool_free(struct sonde_pool *pool)
{
    sonde_arena_free(&pool->arena);
    sonde_map_free(&pool->strings);
}

void *sonde_allocate(size_t count, size_t size)
{
    void *memory = reallocarray(NULL, count ? count : 1, size);
    if (!memory)
        sonde_out_of_memory();
    return memory;
}

void sonde_map_set(struct sonde_map *map, uint64_t a, uint64_t b, uint64_t value)
{
    if (!sonde_map_put(map, a, b, value))
        sonde_out_of_memory();
}

void sonde_map_set_pointer(struct sonde_map *map, uint64_t a, uint64_t b, const void *pointer)
{
    sonde_map_set(map, a, b, (uintptr_t)pointer);
}

void *sonde_map_get_pointer(const struct sonde_map *map, uint64_t a, uint64_t b)
{
    return (void *)(uintptr_t)sonde_map_get(map, a, b); // NOLINT(performance-no-int-to-ptr)
}

uint32_t sonde_map_number(struct sonde_map *map, uint64_t a, uint64_t b)
{
    uint64_t number = sonde_map_get(map, a, b);
    if (!number) {
        number = map->count + 1;
        sonde_map_set(map, a, b, number);
    }
    return (uint32_t)number;
}
