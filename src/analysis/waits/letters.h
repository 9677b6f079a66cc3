/* A query and its result, as the members of a team send them to each other. */
#ifndef SONDE_ANALYSIS_WAITS_LETTERS_H
#define SONDE_ANALYSIS_WAITS_LETTERS_H

#include "analysis/waits/waits.h"

void sonde_put_query(struct sonde_letter *letter, const struct sonde_wait_query *query);

/* The query refers to `ranks`, which is empty at first. */
struct sonde_wait_query sonde_take_query(struct sonde_letter *letter, struct sonde_run *run,
                                         struct sonde_rank_list *ranks);

/* All but the counts and the route. The arrays keep their order. */
void sonde_put_waits(struct sonde_letter *letter, const struct sonde_waits *waits);
void sonde_take_waits(struct sonde_letter *letter, struct sonde_waits *waits);

#endif
