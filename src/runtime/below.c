#include "runtime/below.h"

#include <errno.h>

struct sonde_path *sonde_path_below_slowly(struct sonde_thread *thread, uint32_t parent,
                                           const struct sonde_region *region)
{
    int saved_errno = errno;
    uint32_t node = sonde_tree_call(parent, region);
    struct sonde_path *path = node ? sonde_path_of_node(thread, node, region) : NULL;
    if (path)
        sonde_thread_remember(thread, (uintptr_t)region, ~(uint64_t)parent, (uintptr_t)path);
    errno = saved_errno;
    return path;
}
