/* How a value varies over ranks. */
#ifndef SONDE_EXPORT_SPREAD_H
#define SONDE_EXPORT_SPREAD_H

#include <stddef.h>
#include <stdint.h>

/* A zeroed struct is empty. Of equal extremes, the first stays. */
struct sonde_rank_spread {
    size_t count;
    double mean, squares; /* the sum of the squared deviations */
    double min, max;
    uint32_t min_rank, max_rank;
};

void sonde_rank_spread_add(struct sonde_rank_spread *spread, uint32_t rank, double value);

/* That of the population; 0 for no rank. */
double sonde_rank_variance(const struct sonde_rank_spread *spread);

/* That of a sample; 0 for one rank. */
double sonde_rank_deviation(const struct sonde_rank_spread *spread);

#endif
