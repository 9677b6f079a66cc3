/* Lists of names, each kept once, so that a number stands for a whole list. 0 is the empty one. */
#ifndef SONDE_ANALYSIS_CHAINS_H
#define SONDE_ANALYSIS_CHAINS_H

#include "analysis/store.h"

/* A zeroed struct holds only the empty list. */
struct sonde_chains {
    struct sonde_map ids;
    uint32_t *shorter; /* chain N without its last name is element N - 1 */
};

/* Names are compared by their addresses. */
uint32_t sonde_chain_extend(struct sonde_chains *chains, uint32_t chain, const char *name);

bool sonde_chain_starts_with(const struct sonde_chains *chains, uint32_t chain, uint32_t start);

void sonde_chains_free(struct sonde_chains *chains);

#endif
