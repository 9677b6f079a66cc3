/* Reads addresses that came from a stack, and so may be anything, without ever faulting. */
#ifndef SONDE_RUNTIME_UNWIND_MEMORY_H
#define SONDE_RUNTIME_UNWIND_MEMORY_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What one thread knows to be readable. Zeroed, it knows nothing. */
struct sonde_memory {
    uintptr_t floor;     /* how far the stack may grow */
    uintptr_t low, high; /* the part of it that is known to be mapped */
    uintptr_t probed;    /* the last readable page outside it; 0 at the start of each walk */
};

/* Asks the kernel whether a range is readable. Async-signal-safe; changes errno. */
bool sonde_memory_probe(uintptr_t address, size_t size);

/* May call malloc. */
void sonde_memory_learn_stack(struct sonde_memory *memory);

bool sonde_memory_explore(struct sonde_memory *memory, uintptr_t address);

/* Whether there is an aligned, readable word at `address`. */
SONDE_HOT bool sonde_memory_has_word(struct sonde_memory *memory, uintptr_t address)
{
    if (address % sizeof(uintptr_t))
        return false;
    return SONDE_LIKELY(address >= memory->low && address < memory->high) ||
           sonde_memory_explore(memory, address);
}

/* A damaged stack may lead anywhere, also between the variables that a sanitizer watches. */
__attribute__((no_sanitize_address)) static inline uintptr_t sonde_memory_word(uintptr_t address)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no stack lies at address 0 */
    return *(const uintptr_t *)address;
}

#endif
