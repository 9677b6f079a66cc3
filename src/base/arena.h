/* Many small allocations that are freed together. Never calls malloc; has no lock of its own.
 * A zeroed struct is an empty arena. */
#ifndef SONDE_BASE_ARENA_H
#define SONDE_BASE_ARENA_H

#include <stddef.h>

struct sonde_arena {
    struct sonde_arena_block *newest;
    size_t size; /* bytes handed out */
};

/* Returns zeroed memory aligned to 16 bytes, or NULL. */
void *sonde_arena_alloc(struct sonde_arena *arena, size_t size);

/* Leaves the arena empty and usable. */
void sonde_arena_free(struct sonde_arena *arena);

#endif
