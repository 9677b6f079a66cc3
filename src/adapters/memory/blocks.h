/* The table of live blocks. It grows and shrinks with their number, and never calls malloc. Any
 * thread may use it, but not from a signal handler that has interrupted it. Zeroed means empty. */
#ifndef SONDE_ADAPTERS_MEMORY_BLOCKS_H
#define SONDE_ADAPTERS_MEMORY_BLOCKS_H

#include "base/lock.h"

#include <stddef.h>
#include <stdint.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define SONDE_IS_ONLY_THREAD __libc_single_threaded /* which needs no atomic instructions */
#else
#define SONDE_IS_ONLY_THREAD false
#endif

struct sonde_block {
    uint64_t key; /* 0 for no block */
    uint64_t size;
    uint32_t node;
    uint32_t generation; /* of the record, when it was allocated */
};

struct sonde_blocks {
    _Alignas(64) struct sonde_lock lock;
    unsigned shift; /* 64 less the capacity's logarithm */
    size_t capacity, count;
    struct sonde_block *slots;
};

/* Exchanges `*block` for the one that had its key, or for none. False for want of memory. */
bool sonde_blocks_put(struct sonde_blocks *blocks, struct sonde_block *block);

/* Moves the block with that key to `*block`. False if there is none. */
bool sonde_blocks_take(struct sonde_blocks *blocks, uint64_t key, struct sonde_block *block);

#endif
