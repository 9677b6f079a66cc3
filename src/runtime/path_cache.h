/* Remembers what a stack walk led to, so that the same stack is never walked twice.
 *
 * An entry is found by where the call came from, and holds the stack words that the walk depended
 * on. If they all still agree, so does the path. Stacks that share a key form a decision tree: at
 * the first word that differs, its value leads to the rest of the other stack's words. So a lookup
 * reads each word once, however many callers share the key. One cache serves one thread. */
#ifndef SONDE_RUNTIME_PATH_CACHE_H
#define SONDE_RUNTIME_PATH_CACHE_H

#include "base/arena.h"
#include "base/map.h"
#include "runtime/unwind/unwind.h"

enum {
    SONDE_PATH_SLOT_BITS = 10,
    SONDE_WITNESS_GROUP = 4,
    SONDE_PATH_CACHE_BYTES = 1024 * 1024 /* a cache that outgrows this starts afresh */
};

struct sonde_path_key {
    uintptr_t return_address;
    uintptr_t sp;
    const void *callee; /* one indirect call can reach several */
    uintptr_t limit;    /* of the walk */
    uint64_t parent;    /* the node that the walk hangs below */
};

struct sonde_path_entry {
    struct sonde_path_key key;
    const struct sonde_witness *last;
    size_t padding; /* witnesses at the start that always agree, to fill up a group */
    /* The list ends with a witness whose address is its own and whose value is the result. That one
     * never agrees, so a search for the first that differs needs no count. */
    struct sonde_witness witnesses[];
};

/* A zeroed struct is an empty cache. */
struct sonde_path_cache {
    const struct sonde_path_entry *slots[1 << SONDE_PATH_SLOT_BITS]; /* recent entries, in pairs */
    struct sonde_map entries;                                        /* all of them, by key */
    struct sonde_map branches; /* further witnesses, by the one that differed and the word found */
    struct sonde_arena arena;
};

SONDE_HOT size_t sonde_path_slot(struct sonde_path_key key)
{
    return sonde_hash_slot(key.return_address + key.sp * 8, SONDE_PATH_SLOT_BITS);
}

SONDE_HOT bool sonde_path_entry_has(const struct sonde_path_entry *entry, struct sonde_path_key key)
{
    return SONDE_LIKELY(entry) && SONDE_LIKELY(entry->key.return_address == key.return_address) &&
           SONDE_LIKELY(entry->key.sp == key.sp) && SONDE_LIKELY(entry->key.callee == key.callee) &&
           SONDE_LIKELY(entry->key.limit == key.limit) &&
           SONDE_LIKELY(entry->key.parent == key.parent);
}

SONDE_HOT bool sonde_witness_agrees(const struct sonde_witness *witness)
{
    return SONDE_LIKELY(*witness->address == witness->value);
}

/* The value for the current stack among those that share the entry's key, or NULL. */
SONDE_EXPORT void *sonde_path_cache_follow(const struct sonde_path_cache *cache,
                                           const struct sonde_path_entry *entry);

/* The value stored for the current stack, if it is among the recent entries; else NULL. */
SONDE_HOT void *sonde_path_cache_peek(const struct sonde_path_cache *cache,
                                      struct sonde_path_key key)
{
    size_t slot = sonde_path_slot(key);
    const struct sonde_path_entry *entry = cache->slots[slot];
    if (SONDE_UNLIKELY(!sonde_path_entry_has(entry, key))) {
        entry = cache->slots[slot ^ 1];
        if (!sonde_path_entry_has(entry, key))
            return NULL;
    }
    const struct sonde_witness *last = entry->last;
    for (const struct sonde_witness *group = entry->witnesses; group != last;
         group += SONDE_WITNESS_GROUP) {
        if (!sonde_witness_agrees(&group[0]) || !sonde_witness_agrees(&group[1]) ||
            !sonde_witness_agrees(&group[2]) || !sonde_witness_agrees(&group[3]))
            return sonde_path_cache_follow(cache, entry);
    }
    if (!last->value)
        __builtin_unreachable(); /* which spares the caller a test */
    return (void *)last->value;
}

/* The value stored for the current stack, or NULL. */
void *sonde_path_cache_find(struct sonde_path_cache *cache, struct sonde_path_key key);

/* Stores `value`, not NULL, for the current stack, which `stack` is a fresh walk of and for which
 * sonde_path_cache_find has just failed. Without memory it stores nothing. */
void sonde_path_cache_add(struct sonde_path_cache *cache, struct sonde_path_key key,
                          const struct sonde_stack *stack, void *value);

/* Leaves the cache empty and usable. */
void sonde_path_cache_flush(struct sonde_path_cache *cache);

#endif
