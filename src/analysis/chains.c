#include "analysis/chains.h"

#include "base/alloc.h"

#include <stdlib.h>

uint32_t sonde_chain_extend(struct sonde_chains *chains, uint32_t chain, const char *name)
{
    size_t known = chains->ids.count;
    uint32_t id = sonde_map_number(&chains->ids, (uintptr_t)name, chain);
    if (id > known) {
        chains->shorter = sonde_grow(chains->shorter, known, sizeof *chains->shorter);
        chains->shorter[known] = chain;
    }
    return id;
}

bool sonde_chain_starts_with(const struct sonde_chains *chains, uint32_t chain, uint32_t start)
{
    while (chain > start)
        chain = chains->shorter[chain - 1];
    return chain == start;
}

void sonde_chains_free(struct sonde_chains *chains)
{
    sonde_map_free(&chains->ids);
    free(chains->shorter);
}
