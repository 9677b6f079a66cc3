/* Reports the memory that MPI_Alloc_mem and the MPI_Win_allocate family hand out. */
#ifndef SONDE_ADAPTERS_MPI_ABI_ALLOCATIONS_H
#define SONDE_ADAPTERS_MPI_ABI_ALLOCATIONS_H

#include "adapters/memory/track.h"
#include "adapters/mpi/contract.h"

/* The call's node, which may be that of its Fortran binding; 0 if it is not recorded. */
static inline uint32_t sonde_mpi_node(const struct sonde_mpi_call *call)
{
    const struct sonde_path *path = call->measured.path;
    if (!path && call->binding)
        path = call->binding->measured.path;
    return path ? path->node : 0;
}

static inline void sonde_mpi_allocating(const struct sonde_mpi_call *call)
{
    sonde_memory_allocating(sonde_mpi_node(call));
}

/* `base` is where MPI has put the block's address. An empty block may have none. */
static inline void sonde_mpi_allocated(const struct sonde_mpi_call *call, const void *base,
                                       uint64_t size)
{
    const void *block = *(void *const *)base;
    if (block)
        sonde_memory_allocated(sonde_mpi_node(call), SONDE_HEAP_MPI, (uintptr_t)block, size);
}

static inline void sonde_window_allocated(const struct sonde_mpi_call *call, uintptr_t window,
                                          uint64_t size)
{
    sonde_memory_allocated(sonde_mpi_node(call), SONDE_HEAP_WINDOW, window, size);
}

#endif
