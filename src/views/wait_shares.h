/* Time that is kept by key and rank, and summed over the ranks. */
#ifndef SONDE_VIEWS_WAIT_SHARES_H
#define SONDE_VIEWS_WAIT_SHARES_H

#include "analysis/rank_list.h"

#include <stdbool.h>

/* The time of one key: at first on one rank, and after summing on all. */
struct sonde_share {
    uint64_t key;
    uint32_t rank; /* of a sum, the one with the most */
    double time;
    uint64_t count;
    double least, most;              /* of a sum: the time of the ranks that have any */
    uint32_t rank_count;             /* likewise */
    struct sonde_rank_list notables; /* likewise: those with a tenth of `most` or more */
};

/* A zeroed struct is an empty list. */
struct sonde_shares {
    struct sonde_share *items;
    size_t count;
    double total;
};

void sonde_shares_add(struct sonde_shares *shares, struct sonde_share share);

/* Leaves one share for each key, or for each key and rank, by falling time within any rank. */
void sonde_shares_sum(struct sonde_shares *shares, bool by_rank);
void sonde_shares_free(struct sonde_shares *shares);

#endif
