/* Ranges that may overlap, and may end on another thread: NVTX's and ROCTx's with a start and an
 * end, and Kokkos's sections. They have no place in a thread's nest of calls, so each is counted at
 * the root of the tree when it ends, and holds nothing. */
#ifndef SONDE_ADAPTERS_INJECT_RANGES_H
#define SONDE_ADAPTERS_INJECT_RANGES_H

#include "runtime/tree.h"

enum {
    SONDE_MAX_OPEN_RANGES = 4096
};

/* `owner` and `id` name the range until it ends; `owner` is any address of the caller's. `region`
 * may be NULL. Both take the guard themselves, and keep errno. */
SONDE_EXPORT void sonde_range_start(const void *owner, uint64_t id,
                                    const struct sonde_region *region);
SONDE_EXPORT void sonde_range_end(const void *owner, uint64_t id);

#endif
