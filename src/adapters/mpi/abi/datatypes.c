#include "adapters/mpi/abi/datatypes.h"

_Atomic uint64_t sonde_type_slots[1 << SONDE_TYPE_SLOT_BITS];

static bool is_predefined(MPI_Datatype type)
{
    int combiner = 0;
#if MPI_VERSION >= 4
    /* The plain form is an error for a type that was made with large counts. */
    MPI_Count large[4];
    if (sonde_mpi.Type_get_envelope_c) {
        sonde_mpi.Type_get_envelope_c(type, &large[0], &large[1], &large[2], &large[3], &combiner);
        return combiner == MPI_COMBINER_NAMED;
    }
#endif
    int counts[3];
    sonde_mpi.Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &combiner);
    return combiner == MPI_COMBINER_NAMED;
}

uint64_t sonde_type_size_slowly(MPI_Datatype type)
{
    MPI_Count size = 0;
    /* An MPI that was built without checks lets a call with the null type succeed. */
    if (type == sonde_mpi.datatype_null || sonde_mpi.Type_size_x(type, &size) != MPI_SUCCESS ||
        size < 0)
        return 0;
    uint64_t handle = (uint64_t)(uintptr_t)type << SONDE_TYPE_SIZE_BITS;
    _Atomic uint64_t *slot = sonde_type_slot(type);
    if (atomic_load_explicit(slot, memory_order_relaxed) != (handle | SONDE_TYPE_DERIVED)) {
        bool keep = size < SONDE_TYPE_DERIVED && is_predefined(type);
        atomic_store_explicit(slot, handle | (keep ? (uint64_t)size : SONDE_TYPE_DERIVED),
                              memory_order_relaxed);
    }
    return (uint64_t)size;
}

static MPI_Count count_of(struct sonde_blocks blocks, int peer)
{
    if (blocks.counts)
        return blocks.counts[peer];
    return blocks.large_counts ? blocks.large_counts[peer] : blocks.count;
}

uint64_t sonde_block_bytes(struct sonde_blocks blocks, int peer)
{
    return sonde_bytes(count_of(blocks, peer), blocks.types ? blocks.types[peer] : blocks.type);
}

uint64_t sonde_blocks_bytes(struct sonde_blocks blocks, int peers, uint64_t absent)
{
    if (!sonde_blocks_vary(blocks))
        return sonde_bytes(blocks.count * (peers - __builtin_popcountll(absent)), blocks.type);
    uint64_t bytes = 0;
    MPI_Count elements = 0;
    for (int peer = 0; peer < peers; peer++, absent >>= 1) {
        if (absent & 1)
            continue;
        if (blocks.types)
            bytes += sonde_block_bytes(blocks, peer);
        else
            elements += count_of(blocks, peer);
    }
    return bytes + sonde_bytes(elements, blocks.type);
}
