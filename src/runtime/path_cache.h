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

SONDE_HOT const struct sonde_witness *sonde_first_dissent(const struct sonde_witness *witness)
{
    for (;; witness += 4) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            if (*witness[i].address != witness[i].value)
                return &witness[i];
    }
}

SONDE_HOT bool sonde_witness_is_last(const struct sonde_witness *witness)
{
    return (const void *)witness->address == (const void *)witness;
}

/* The witnesses that go on from one that differs, for the word that the stack has there; or NULL.
 */
SONDE_HOT const struct sonde_witness *sonde_path_branch(const struct sonde_path_cache *cache,
                                                        const struct sonde_witness *dissent)
{
    return (const struct sonde_witness *)sonde_map_get(&cache->branches, (uintptr_t)dissent,
                                                       *dissent->address);
}

/* The value for the current stack among those that share the entry's key, or NULL. It calls
 * nothing, so that a wrapper's arguments can stay in their registers. */
SONDE_HOT void *sonde_path_cache_follow(const struct sonde_path_cache *cache,
                                        const struct sonde_path_entry *entry)
{
    const struct sonde_witness *witness = entry->witnesses;
    do {
        witness = sonde_first_dissent(witness);
        __asm__("" : "+r"(witness)); /* or the loop would keep each word in a register for this */
        if (SONDE_LIKELY(sonde_witness_is_last(witness))) {
            if (!witness->value)
                __builtin_unreachable(); /* which spares the caller a test */
            return (void *)witness->value;
        }
        witness = sonde_path_branch(cache, witness);
    } while (witness);
    return NULL;
}

/* The key's entry, if it is among the recent ones; else NULL. */
SONDE_HOT const struct sonde_path_entry *
sonde_path_cache_recent(const struct sonde_path_cache *cache, struct sonde_path_key key)
{
    size_t slot = sonde_path_slot(key);
    if (sonde_path_entry_has(cache->slots[slot], key))
        return cache->slots[slot];
    return sonde_path_entry_has(cache->slots[slot ^ 1], key) ? cache->slots[slot ^ 1] : NULL;
}

/* The value stored for the current stack, if it is among the recent entries; else NULL. */
SONDE_HOT void *sonde_path_cache_peek(const struct sonde_path_cache *cache,
                                      struct sonde_path_key key)
{
    const struct sonde_path_entry *entry = sonde_path_cache_recent(cache, key);
    return SONDE_LIKELY(entry) ? sonde_path_cache_follow(cache, entry) : NULL;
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
