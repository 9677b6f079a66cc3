/* Measures one call of an allocator, for the wrappers of libsonde-memory.so. */
#ifndef SONDE_ADAPTERS_MEMORY_HEAP_CALL_H
#define SONDE_ADAPTERS_MEMORY_HEAP_CALL_H

#include "adapters/memory/blocks.h"
#include "runtime/call.h"

struct sonde_heap_call {
    struct sonde_call call; /* its path is NULL unless this is a call in its own right */
    uint32_t node;          /* that a new block is charged to, or 0 */
    enum sonde_guard guard;
    struct sonde_block old;
};

/* `old` is the block that the call is to free or resize, or NULL. If the result is false, nothing
 * more is to be done. */
SONDE_EXPORT bool sonde_heap_call_begin(struct sonde_heap_call *call,
                                        const struct sonde_region *region, struct sonde_frame from,
                                        const void *old);

/* `block` is the new one, or NULL. Without one, `old` counts as freed only if `size` is 0. */
SONDE_EXPORT void sonde_heap_call_end(struct sonde_heap_call *call, const void *block, size_t size);

#endif
