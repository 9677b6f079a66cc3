/* Adds up tallies under keys that a view chooses, obeying --by and --ranks, and keeps the smallest
 * and largest rank of each key. */
#ifndef SONDE_VIEWS_TOTALS_H
#define SONDE_VIEWS_TOTALS_H

#include "views/view.h"

struct sonde_total {
    uint64_t a, b;         /* the key */
    uint32_t rank, thread; /* 0 unless --by tells them apart */
    uint32_t node;         /* the first that was added */
    struct sonde_calls sum;
    struct sonde_calls least, most; /* rank, in time, self and calls; an idle rank counts as 0 */
    struct sonde_calls pending;     /* of `pending_rank` */
    uint32_t pending_rank, ranks;
};

struct sonde_totals {
    const struct sonde_request *request;
    void (*take)(struct sonde_totals *totals, const struct sonde_tally *tally);
    /* It gets whole ranks. Either of the two may be NULL. */
    void (*take_rank)(struct sonde_totals *totals, const struct sonde_rank_data *data);
    void *context;
    unsigned type; /* if set, the only type of tally that matters; a run without it is not read */
    bool by_self;  /* sort by self time */
    struct sonde_total *rows; /* by rank, thread and falling time; free with free */
    size_t count;
    size_t rank_count;
    struct sonde_map keys, numbers;
};

/* Calls `take_rank` for each selected rank, and `take` for each of its tallies. */
bool sonde_totals_collect(struct sonde_totals *totals, struct sonde_error *error);

/* Sorts the rows, for a caller that has added them itself and set `rank_count`. */
void sonde_totals_finish(struct sonde_totals *totals);

/* For `take`. Returns the row, for use until the next call. */
struct sonde_total *sonde_totals_add(struct sonde_totals *totals, const struct sonde_tally *tally,
                                     uint64_t a, uint64_t b, const struct sonde_calls *calls);

/* The same in two steps, for a caller that remembers the row's index. */
size_t sonde_totals_row(struct sonde_totals *totals, const struct sonde_tally *tally, uint64_t a,
                        uint64_t b);
void sonde_total_add(struct sonde_total *row, uint32_t rank, const struct sonde_calls *calls);

/* The columns that --by adds, and their cells. */
void sonde_part_columns(const struct sonde_request *request, struct sonde_table *table);
void sonde_put_part(const struct sonde_request *request, struct sonde_table *table,
                    const struct sonde_total *row);

/* The smallest, mean and largest rank, which --by leaves out, and their cells. */
void sonde_spread_columns(const struct sonde_request *request, struct sonde_table *table);
void sonde_put_spread(const struct sonde_totals *totals, struct sonde_table *table,
                      const struct sonde_total *row);

#endif
