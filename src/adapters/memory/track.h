/* How other adapters report the memory that their library hands out. A wrapper does:
 *
 *     sonde_memory_allocating(call.path->node);       before the real call
 *     block = real(size);
 *     sonde_call_stop(&call);
 *     if (block)
 *         sonde_memory_allocated(call.path->node, SONDE_HEAP_SYMMETRIC, (uintptr_t)block, size);
 *     sonde_call_end(&call);
 *
 * and one that frees calls sonde_memory_freed, ALSO WHERE THE CALL IS NOT RECORDED, or a pause
 * would make leaks. A reallocation is a free and then an allocation.
 *
 * All do nothing while the feature is off, work with the guard in any state, and keep errno. */
#ifndef SONDE_ADAPTERS_MEMORY_TRACK_H
#define SONDE_ADAPTERS_MEMORY_TRACK_H

#include "base/compiler.h"
#include "record/format_memory.h"

/* What the library takes from malloc within the call at `node` is not to be counted as well. */
SONDE_EXPORT void sonde_memory_allocating(uint32_t node);

/* The call at the REGION node `node` has allocated a block. Node 0, and a pause, record nothing. */
SONDE_EXPORT void sonde_memory_allocated(uint32_t node, enum sonde_heap heap, uintptr_t name,
                                         uint64_t size);

/* A block that is not known is ignored. Where another thread could be given the same name at once,
 * call this before the real call. */
SONDE_EXPORT void sonde_memory_freed(enum sonde_heap heap, uintptr_t name);

#endif
