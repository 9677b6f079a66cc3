#include "export/spread.h"

#include <math.h>

/* Welford's method. */
void sonde_rank_spread_add(struct sonde_rank_spread *spread, uint32_t rank, double value)
{
    if (!spread->count || value < spread->min) {
        spread->min = value;
        spread->min_rank = rank;
    }
    if (!spread->count || value > spread->max) {
        spread->max = value;
        spread->max_rank = rank;
    }
    double distance = value - spread->mean;
    spread->mean += distance / (double)++spread->count;
    spread->squares += distance * (value - spread->mean);
}

double sonde_rank_variance(const struct sonde_rank_spread *spread)
{
    return spread->count ? spread->squares / (double)spread->count : 0;
}

double sonde_rank_deviation(const struct sonde_rank_spread *spread)
{
    return spread->count > 1 ? sqrt(spread->squares / (double)(spread->count - 1)) : 0;
}
