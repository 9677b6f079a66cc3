/* Seeded random numbers for property tests: the same sequence on every machine (SplitMix64). */
#ifndef SONDE_TESTS_RANDOM_H
#define SONDE_TESTS_RANDOM_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

struct sonde_random {
    uint64_t state;
};

/* SONDE_TEST_SEED, if set, is added to `seed`, so that the same tests can try other cases. */
static inline struct sonde_random sonde_random_seeded(uint64_t seed)
{
    const char *offset = getenv("SONDE_TEST_SEED");
    return (struct sonde_random){seed + (offset ? strtoull(offset, NULL, 0) : 0)};
}

static inline uint64_t sonde_random_next(struct sonde_random *generator)
{
    uint64_t bits = generator->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* A number from 0 to limit - 1. `limit` must not be 0. */
static inline uint64_t sonde_random_below(struct sonde_random *generator, uint64_t limit)
{
    return sonde_random_next(generator) % limit;
}

static inline void sonde_random_fill(struct sonde_random *generator, void *buffer, size_t size)
{
    unsigned char *bytes = buffer;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)sonde_random_next(generator);
}

#endif
