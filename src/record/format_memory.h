/* What the record and the trace have of allocations. See format.h and docs/memory.md. */
#ifndef SONDE_RECORD_FORMAT_MEMORY_H
#define SONDE_RECORD_FORMAT_MEMORY_H

#include "record/format.h"

#define SONDE_REC_ALLOCATIONS ((enum sonde_rec_type)192)

/* The property of a process whose allocations were followed. */
#define SONDE_MEMORY_PROPERTY "memory.tracked"

/* Where a block comes from. Each heap has names of its own for its blocks. */
enum sonde_heap {
    SONDE_HEAP_PROCESS,   /* malloc, new, memkind: by address */
    SONDE_HEAP_MPI,       /* MPI_Alloc_mem: by address */
    SONDE_HEAP_WINDOW,    /* MPI_Win_allocate: by the window's handle */
    SONDE_HEAP_SYMMETRIC, /* OpenSHMEM: by address */
};

/* What one thread did to the blocks that were allocated at a REGION node. The key is 0. A thread
 * may free what others allocated, so only sums over the process's threads, modulo 2^64, tell what
 * is live.
 *
 * The moments at which the process's live bytes reach a new height are numbered from 1. The last
 * is the highest `peak` in any tally of the process. A tally with a lower one has not changed since
 * before that moment, so its part of the peak is `bytes - bytes_freed`. */
struct sonde_rec_allocations {
    struct sonde_rec_tally tally;
    uint64_t allocations, bytes;
    uint64_t frees, bytes_freed;
    uint64_t peak;
    uint64_t bytes_at_peak; /* `bytes - bytes_freed` at the moment `peak` */
};

/* A MEMORY event has the block's name as `id`, its enum sonde_heap as `peer`, and its size as
 * `received` if it is allocated or as `sent` if it is freed. An empty block has no events. realloc
 * has two. The event stands in the call that did it, though not always last. A free that stands in
 * no such call happened in a pause, or a moment earlier on a thread that was ending. */

#endif
