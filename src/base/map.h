/* A hash map from a pair of 64-bit words to a nonzero 64-bit word. It never calls malloc and is
 * async-signal-safe, but has no lock of its own. A zeroed struct is an empty map. */
#ifndef SONDE_BASE_MAP_H
#define SONDE_BASE_MAP_H

#include "base/compiler.h"
#include "base/hash.h"

#include <stdbool.h>

struct sonde_map_slot {
    uint64_t a, b;
    uint64_t value; /* 0 marks a free slot */
};

struct sonde_map {
    struct sonde_map_slot *slots; /* `capacity` of them, for callers that visit every entry */
    size_t capacity;              /* 0 or a power of two */
    size_t count;
    unsigned shift; /* 64 less the capacity's logarithm */
};

SONDE_HOT size_t sonde_map_home(const struct sonde_map *map, uint64_t a, uint64_t b)
{
    /* The high bits, since only they depend on all of the key. */
    return (sonde_hash_spread(a) + b * UINT64_C(0xc2b2ae3d27d4eb4f)) >> map->shift;
}

/* The slot that holds the key, or else the free slot where it belongs. The capacity is not 0. */
SONDE_HOT struct sonde_map_slot *sonde_map_probe(const struct sonde_map *map, uint64_t a,
                                                 uint64_t b)
{
    size_t index = sonde_map_home(map, a, b);
    while (map->slots[index].value && (map->slots[index].a != a || map->slots[index].b != b))
        index = (index + 1) & (map->capacity - 1);
    return &map->slots[index];
}

/* Returns 0 for a key that is absent. */
SONDE_HOT uint64_t sonde_map_get(const struct sonde_map *map, uint64_t a, uint64_t b)
{
    return map->capacity ? sonde_map_probe(map, a, b)->value : 0;
}

/* Adds or replaces an entry. Returns false, and changes nothing, when memory runs out. */
bool sonde_map_put(struct sonde_map *map, uint64_t a, uint64_t b, uint64_t value);

/* Removes an entry and returns its value, or 0 if there was none. */
uint64_t sonde_map_remove(struct sonde_map *map, uint64_t a, uint64_t b);

/* Leaves the map empty and usable. */
void sonde_map_free(struct sonde_map *map);

#endif
