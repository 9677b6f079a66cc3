/* The sizes of datatypes. Ask only after a call has succeeded, and only about arguments that MPI
 * looks at on this rank: a query on a bad handle would abort the program. */
#ifndef SONDE_ADAPTERS_MPI_ABI_DATATYPES_H
#define SONDE_ADAPTERS_MPI_ABI_DATATYPES_H

#include "adapters/mpi/abi/library.h"
#include "base/hash.h"

#include <stdatomic.h>

/* Only predefined types' sizes are remembered. A derived type's handle can be freed unseen and come
 * back with another size, and asking again costs a few nanoseconds. */
enum {
    SONDE_TYPE_SLOT_BITS = 8,
    SONDE_TYPE_SIZE_BITS = 8, /* a slot holds the handle above the size */
    SONDE_TYPE_DERIVED = (1 << SONDE_TYPE_SIZE_BITS) - 1
};

extern _Atomic uint64_t sonde_type_slots[1 << SONDE_TYPE_SLOT_BITS]
    __attribute__((visibility("hidden")));

uint64_t sonde_type_size_slowly(MPI_Datatype type);

SONDE_HOT _Atomic uint64_t *sonde_type_slot(MPI_Datatype type)
{
    return &sonde_type_slots[sonde_hash_slot((uintptr_t)type, SONDE_TYPE_SLOT_BITS)];
}

/* The type is not looked at when the count is 0. */
SONDE_HOT uint64_t sonde_bytes(MPI_Count count, MPI_Datatype type)
{
    if (SONDE_UNLIKELY(count <= 0))
        return 0;
    uint64_t size = atomic_load_explicit(sonde_type_slot(type), memory_order_relaxed) ^
                    (uint64_t)(uintptr_t)type << SONDE_TYPE_SIZE_BITS;
    if (SONDE_UNLIKELY(size >= SONDE_TYPE_DERIVED))
        size = sonde_type_size_slowly(type);
    return (uint64_t)count * size;
}

/* One side of a collective: a block for each peer, all alike or given by arrays. */
struct sonde_blocks {
    MPI_Count count;
    const int *counts;
    const MPI_Count *large_counts;
    MPI_Datatype type;
    const MPI_Datatype *types;
};

/* Takes the count or counts, and the type or types, of any form of any collective. */
#define SONDE_BLOCKS(n, t)                                                                         \
    ((struct sonde_blocks){.count = _Generic((n), int : (n), MPI_Count : (n), default : 0),        \
                           .counts = _Generic((n), const int * : (n), default : NULL),             \
                           .large_counts = _Generic((n), const MPI_Count * : (n), default : NULL), \
                           .type = _Generic((t), MPI_Datatype : (t), default : 0),                 \
                           .types = _Generic((t), MPI_Datatype : NULL, default : (t))})

static inline bool sonde_blocks_vary(struct sonde_blocks blocks)
{
    return blocks.counts || blocks.large_counts;
}

uint64_t sonde_block_bytes(struct sonde_blocks blocks, int peer);

/* Of the first `peers` blocks, less those whose bit is set in `absent`. */
uint64_t sonde_blocks_bytes(struct sonde_blocks blocks, int peers, uint64_t absent);

#endif
