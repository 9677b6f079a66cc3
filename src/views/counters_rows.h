/* What the views of counters share: sums by counter and place, the ratios between them, and their
 * cells. */
#ifndef SONDE_VIEWS_COUNTERS_ROWS_H
#define SONDE_VIEWS_COUNTERS_ROWS_H

#include "analysis/counters.h"
#include "views/view.h"

/* Each is 0 unless the view tells them apart. */
struct sonde_counter_place {
    uint32_t rank; /* its number + 1 */
    uint32_t host; /* its index + 1 */
    uint32_t thread;
    uint32_t path;
};

struct sonde_counter_row {
    struct sonde_counter_place place;
    uint32_t counter;                /* of a ratio, its numerator */
    const struct sonde_ratio *ratio; /* or NULL */
    double value, inclusive;         /* NAN if a part is unknown */
    bool saturated;
    bool sampled; /* a part was given to its path by a sample, and not measured there */

    /* Over the ranks, or the hosts, that were added. */
    uint32_t parts;
    double least, most, sum;
    double sum_of_means; /* over time, of a gauge */
};

struct sonde_counter_rows {
    const struct sonde_request *request;
    struct sonde_counters *counters;
    struct sonde_counter_row *rows;
    size_t count;
    struct sonde_map places, numbers;
    bool *has_host; /* --ranks selects a rank there */
};

/* Reads the run's counters. Free the rows whatever the result. */
bool sonde_counter_rows_open(struct sonde_counter_rows *rows, const struct sonde_request *request,
                             struct sonde_error *error);
void sonde_counter_rows_free(struct sonde_counter_rows *rows);

/* Made if need be. For use until the next call. */
struct sonde_counter_row *sonde_counter_row(struct sonde_counter_rows *rows,
                                            struct sonde_counter_place place, uint32_t counter);

bool sonde_counter_total_is_selected(const struct sonde_counter_rows *rows,
                                     const struct sonde_counter_total *total);

/* Where --by puts a rank's numbers. */
struct sonde_counter_place sonde_counter_place_of(const struct sonde_request *request,
                                                  const struct sonde_rank *rank, uint32_t thread);

/* Adds the totals of the selected ranks and their hosts: a gauge's highest, otherwise their sum. */
void sonde_counter_rows_add_totals(struct sonde_counter_rows *rows);

/* Adds each ratio whose two counters one place has, and sorts: by counter, then by rank, host and
 * thread, then by falling value. No row can be looked up afterwards. */
void sonde_counter_rows_finish(struct sonde_counter_rows *rows);

/* The columns that say whose and which counter it is, and their cells. */
void sonde_counter_columns(struct sonde_table *table, unsigned by);
void sonde_put_counter(const struct sonde_counter_rows *rows, struct sonde_table *table,
                       unsigned by, const struct sonde_counter_row *row);

/* A column of amounts in the rows' own units, and its cell. */
void sonde_amount_column(const struct sonde_request *request, struct sonde_table *table,
                         const char *name, const char *title, bool optional);
void sonde_put_amount(const struct sonde_counter_rows *rows, struct sonde_table *table,
                      const struct sonde_counter_row *row, double amount);

struct sonde_reading sonde_read_amount(const struct sonde_run_counter *counter, double amount);

#endif
