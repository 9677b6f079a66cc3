/* Hashing for tables. Not for anything that an adversary chooses. */
#ifndef SONDE_BASE_HASH_H
#define SONDE_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* One multiplication. Only the high bits of the result are well mixed. */
static inline uint64_t sonde_hash_spread(uint64_t value)
{
    return value * UINT64_C(0x9e3779b97f4a7c15);
}

/* The top `bits` of a quicker hash, for a cache that can bear a collision. */
static inline uint32_t sonde_hash_slot(uint64_t value, unsigned bits)
{
    return (uint32_t)value * UINT32_C(0x61c88647) >> (32 - bits);
}

/* Folds `value` into `hash`. Order matters, and all bits of the result are well mixed. */
static inline uint64_t sonde_hash_add(uint64_t hash, uint64_t value)
{
    hash = sonde_hash_spread(sonde_hash_spread(hash + 1) ^ value);
    hash = sonde_hash_spread(hash ^ (hash >> 32));
    return hash ^ (hash >> 29);
}

static inline uint64_t sonde_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return sonde_hash_add(hash, size);
}

#endif
