/* Storage for the analysis and the views: a pool whose contents are freed together, and maps that
 * number their keys. All of it ends the command when memory runs out. */
#ifndef SONDE_ANALYSIS_STORE_H
#define SONDE_ANALYSIS_STORE_H

#include "base/arena.h"
#include "base/map.h"

/* A zeroed struct is an empty pool. */
struct sonde_pool {
    struct sonde_arena arena;
    struct sonde_map strings;
};

/* Zeroed memory. */
void *sonde_pool_alloc(struct sonde_pool *pool, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* The pool's one copy of `text`, so that equal strings have equal addresses. NULL for NULL. */
const char *sonde_pool_text(struct sonde_pool *pool, const char *text);

void sonde_pool_free(struct sonde_pool *pool);

/* Memory that is not zeroed, for arrays that are filled only in part. Release it with free. */
void *sonde_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

void sonde_map_set(struct sonde_map *map, uint64_t a, uint64_t b, uint64_t value);

/* Pointers as a map's values. */
void sonde_map_set_pointer(struct sonde_map *map, uint64_t a, uint64_t b, const void *pointer);
void *sonde_map_get_pointer(const struct sonde_map *map, uint64_t a, uint64_t b);

/* The key's number: they count from 1 in the order in which the keys first come. */
uint32_t sonde_map_number(struct sonde_map *map, uint64_t a, uint64_t b);

static inline uint64_t sonde_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* -1, 0 or 1, for numbers of any one type. */
#define SONDE_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
