/* A typed table: what a view builds and a renderer prints. A zeroed struct is an empty table. */
#ifndef SONDE_VIEWS_TABLE_H
#define SONDE_VIEWS_TABLE_H

#include "analysis/rank_list.h"
#include "analysis/run.h"
#include "analysis/store.h"

#include <stdio.h>

enum sonde_type {
    SONDE_TEXT,
    SONDE_CODE,   /* a function's name, which text may shorten */
    SONDE_FILE,   /* text shows only its last part */
    SONDE_SOURCE, /* a line of code, of which text may show only the start */
    SONDE_PATH,   /* an id among the run's paths */
    SONDE_BOOL,
    SONDE_ID, /* an integer that is not an amount */
    SONDE_COUNT,
    SONDE_BYTES,
    SONDE_SECONDS,
    SONDE_REAL,
    SONDE_SHARE,  /* a fraction, which text shows as a percentage */
    SONDE_AMOUNT, /* for text only: a number that the view has worded, with its unit */
};

struct sonde_column {
    const char *name;
    const char *title; /* NULL for a column that text leaves out */
    enum sonde_type type;
    bool optional; /* text leaves it out where it does not fit */
};

/* A zeroed cell is null. */
struct sonde_cell {
    bool set;
    bool estimated;
    bool lower_bound; /* of a count */
    uint32_t indent;  /* in text */
    union {
        const char *text;
        uint64_t integer;
        double real;
    };
};

struct sonde_table {
    const char *view;
    const struct sonde_run *run;
    struct sonde_column *columns;
    size_t column_count;
    struct sonde_cell *cells; /* row after row */
    size_t cell_count;
    size_t omitted;      /* rows beyond --top */
    const char *heading; /* for above the text; may be NULL */
    const char *note;    /* for below the text; may be NULL */
    bool whole_names;    /* text gives up every optional column before it shortens a name */
    struct sonde_pool pool;
};

void sonde_table_columns(struct sonde_table *table, const struct sonde_column *columns,
                         size_t count);

/* Changes the title of the column called `name`. */
void sonde_table_retitle(struct sonde_table *table, const char *name, const char *title);

/* Each appends the next cell, and returns it for use until the one after. NULL and NAN are null. */
struct sonde_cell *sonde_put_null(struct sonde_table *table);
struct sonde_cell *sonde_put_text(struct sonde_table *table, const char *text);
struct sonde_cell *sonde_put_integer(struct sonde_table *table, uint64_t value);
struct sonde_cell *sonde_put_real(struct sonde_table *table, double value);

/* As sonde_put_text, and frees `text`. */
struct sonde_cell *sonde_put_owned(struct sonde_table *table, char *text);

/* At most `most` of the list's ranges, as in "0-3,8". An empty list is null. */
struct sonde_cell *sonde_put_ranks(struct sonde_table *table, const struct sonde_rank_list *ranks,
                                   size_t most);

/* A count of the function's calls, marked if it is a lower bound. */
struct sonde_cell *sonde_put_calls(struct sonde_table *table, const struct sonde_function *function,
                                   uint64_t calls);

size_t sonde_table_rows(const struct sonde_table *table);

/* Keeps the first `rows` rows. */
void sonde_table_cut(struct sonde_table *table, size_t rows);

void sonde_table_free(struct sonde_table *table);

/* The names along a path, joined by " > ". Free the result with free. */
char *sonde_path_text(const struct sonde_run *run, uint32_t path);

#endif
