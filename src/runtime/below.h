/* Paths that need no walk, since their region lies directly below a known node. */
#ifndef SONDE_RUNTIME_BELOW_H
#define SONDE_RUNTIME_BELOW_H

#include "runtime/call.h"

struct sonde_path *sonde_path_below_slowly(struct sonde_thread *thread, uint32_t parent,
                                           const struct sonde_region *region);

/* The thread's path for `region` below `parent`; NULL for want of memory. The guard is busy, and
 * errno is kept. */
SONDE_HOT struct sonde_path *sonde_path_below(struct sonde_thread *thread, uint32_t parent,
                                              const struct sonde_region *region)
{
    /* Inverted, since adapters use a region's address in keys of their own. */
    struct sonde_path *path =
        (void *)sonde_map_get(&thread->memo, (uintptr_t)region, ~(uint64_t)parent);
    return SONDE_LIKELY(path) ? path : sonde_path_below_slowly(thread, parent, region);
}

#endif
