/* Puts allocations and frees back in order. CUPTI fills a buffer for each thread, and holds back
 * one that has unfinished work. A free that came late would make the peak too high. Any thread may
 * call these, with the guard busy. */
#ifndef SONDE_ADAPTERS_CUDA_MEMORY_H
#define SONDE_ADAPTERS_CUDA_MEMORY_H

#include "adapters/device/device.h"

struct sonde_cuda_change {
    uint64_t ns; /* when it happened */
    uint64_t address;
    uint32_t space;
    bool allocates; /* and only then the rest is set */
    uint64_t bytes;
    const char *label; /* lasting, or NULL */
    struct sonde_launch launch;
};

enum {
    SONDE_CUDA_MAX_CHANGES = 1 << 16 /* that wait; beyond that the oldest does not */
};

void sonde_cuda_memory_add(const struct sonde_cuda_change *change);

/* Tells the device model of the changes before `ns`, oldest first. */
void sonde_cuda_memory_settle(uint64_t ns);

#endif
