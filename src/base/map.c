#include "base/map.h"

#include "base/pages.h"

enum {
    FIRST_CAPACITY = 128
};

static bool grow(struct sonde_map *map)
{
    struct sonde_map larger = {.capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY,
                               .count = map->count};
    larger.shift = 64 - (unsigned)__builtin_ctzll(larger.capacity);
    larger.slots = sonde_pages_alloc(larger.capacity * sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value)
            *sonde_map_probe(&larger, map->slots[i].a, map->slots[i].b) = map->slots[i];
    }
    sonde_map_free(map);
    *map = larger;
    return true;
}

bool sonde_map_put(struct sonde_map *map, uint64_t a, uint64_t b, uint64_t value)
{
    if (2 * map->count >= map->capacity && !sonde_map_get(map, a, b) && !grow(map))
        return false;
    struct sonde_map_slot *slot = sonde_map_probe(map, a, b);
    map->count += !slot->value;
    *slot = (struct sonde_map_slot){a, b, value};
    return true;
}

/* Moves later entries of the run back over the hole, so that no tombstones slow down lookups. */
static void close_hole(struct sonde_map *map, size_t hole)
{
    size_t mask = map->capacity - 1;
    for (size_t next = (hole + 1) & mask; map->slots[next].value; next = (next + 1) & mask) {
        size_t home = sonde_map_home(map, map->slots[next].a, map->slots[next].b);
        if (((next - home) & mask) >= ((next - hole) & mask)) {
            map->slots[hole] = map->slots[next];
            hole = next;
        }
    }
    map->slots[hole].value = 0;
}

uint64_t sonde_map_remove(struct sonde_map *map, uint64_t a, uint64_t b)
{
    if (!map->capacity)
        return 0;
    struct sonde_map_slot *slot = sonde_map_probe(map, a, b);
    uint64_t value = slot->value;
    if (value) {
        close_hole(map, (size_t)(slot - map->slots));
        map->count--;
    }
    return value;
}

void sonde_map_free(struct sonde_map *map)
{
    sonde_pages_free(map->slots, map->capacity * sizeof *map->slots);
    *map = (struct sonde_map){0};
}
