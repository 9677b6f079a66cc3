/* The tables of `sonde diff`. */
#ifndef SONDE_VIEWS_DIFF_TABLES_H
#define SONDE_VIEWS_DIFF_TABLES_H

#include "views/diff/comparison.h"
#include "views/table.h"

struct sonde_diff_request {
    const struct sonde_comparison *comparison;
    bool for_reading; /* by a person: changes are worded, and noise is left out */
};

/* Adds the columns, the rows, a heading and perhaps a note. The table's run is that of `names`. */
typedef void sonde_diff_builder(const struct sonde_diff_request *request,
                                struct sonde_table *table);

sonde_diff_builder sonde_diff_runs, sonde_diff_settings, sonde_diff_functions, sonde_diff_paths;

/* A column for a fraction with a sign, as in "+12.5%", and its cell. */
struct sonde_column sonde_change_column(const struct sonde_diff_request *request, const char *name,
                                        const char *title);
void sonde_put_change(const struct sonde_diff_request *request, struct sonde_table *table,
                      double fraction);

#endif
