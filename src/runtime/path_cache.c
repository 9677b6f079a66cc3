#include "runtime/path_cache.h"

#include <string.h>

static uint64_t digest(struct sonde_path_key key)
{
    uint64_t hash = sonde_hash_add(key.sp, (uintptr_t)key.callee);
    return sonde_hash_add(sonde_hash_add(hash, key.limit), key.parent);
}

static void make_recent(struct sonde_path_cache *cache, const struct sonde_path_entry *entry)
{
    size_t slot = sonde_path_slot(entry->key);
    if (cache->slots[slot] && cache->slots[slot] != entry)
        cache->slots[slot ^ 1] = cache->slots[slot];
    cache->slots[slot] = entry;
}

static const struct sonde_path_entry *find_entry(const struct sonde_path_cache *cache,
                                                 struct sonde_path_key key)
{
    const struct sonde_path_entry *entry = (const struct sonde_path_entry *)sonde_map_get(
        &cache->entries, key.return_address, digest(key));
    return sonde_path_entry_has(entry, key) ? entry : NULL;
}

void *sonde_path_cache_find(struct sonde_path_cache *cache, struct sonde_path_key key)
{
    const struct sonde_path_entry *entry = find_entry(cache, key);
    if (!entry)
        return NULL;
    make_recent(cache, entry);
    return sonde_path_cache_follow(cache, entry);
}

static size_t list_size(const struct sonde_stack *stack, size_t first)
{
    return (stack->witness_count - first + 1) * sizeof(struct sonde_witness);
}

static void fill_list(struct sonde_witness *list, const struct sonde_stack *stack, size_t first,
                      void *value)
{
    size_t count = stack->witness_count - first;
    memcpy(list, stack->witnesses + first, count * sizeof *list);
    list[count] = (struct sonde_witness){(const uintptr_t *)&list[count], (uintptr_t)value};
}

static void add_entry(struct sonde_path_cache *cache, struct sonde_path_key key,
                      const struct sonde_stack *stack, void *value)
{
    struct sonde_path_entry *entry =
        sonde_arena_alloc(&cache->arena, sizeof *entry + list_size(stack, 0));
    if (!entry)
        return;
    entry->key = key;
    fill_list(entry->witnesses, stack, 0, value);
    if (sonde_map_put(&cache->entries, key.return_address, digest(key), (uintptr_t)entry))
        make_recent(cache, entry);
}

/* Follows the tree as far as the stack leads, and counts the words that it has settled. */
static const struct sonde_witness *descend(const struct sonde_path_cache *cache,
                                           const struct sonde_witness *list, size_t *settled)
{
    const struct sonde_witness *dissent;
    do {
        dissent = sonde_first_dissent(list);
        *settled += (size_t)(dissent - list) + 1;
    } while (!sonde_witness_is_last(dissent) && (list = sonde_path_branch(cache, dissent)));
    return dissent;
}

static void add_branch(struct sonde_path_cache *cache, const struct sonde_path_entry *entry,
                       const struct sonde_stack *stack, void *value)
{
    size_t settled = 0;
    const struct sonde_witness *dissent = descend(cache, entry->witnesses, &settled);
    /* A walk that read other words than its forerunner did cannot share a tree with it. */
    if (settled > stack->witness_count || stack->witnesses[settled - 1].address != dissent->address)
        return;
    struct sonde_witness *rest = sonde_arena_alloc(&cache->arena, list_size(stack, settled));
    if (!rest)
        return;
    fill_list(rest, stack, settled, value);
    sonde_map_put(&cache->branches, (uintptr_t)dissent, *dissent->address, (uintptr_t)rest);
}

void sonde_path_cache_add(struct sonde_path_cache *cache, struct sonde_path_key key,
                          const struct sonde_stack *stack, void *value)
{
    if (!stack->repeatable)
        return;
    if (cache->arena.size > SONDE_PATH_CACHE_BYTES)
        sonde_path_cache_flush(cache);
    const struct sonde_path_entry *entry = find_entry(cache, key);
    if (entry)
        add_branch(cache, entry, stack, value);
    else
        add_entry(cache, key, stack, value);
}

void sonde_path_cache_flush(struct sonde_path_cache *cache)
{
    if (!cache->arena.size)
        return;
    memset((void *)cache->slots, 0, sizeof cache->slots);
    sonde_map_free(&cache->entries);
    sonde_map_free(&cache->branches);
    sonde_arena_free(&cache->arena);
}
