/* Writes a page's data, which is one JSON object; web/types.d.ts describes it. Functions' names and
 * call paths are written once, in lists at the end, and are numbers everywhere else. */
#ifndef SONDE_HTML_DATA_H
#define SONDE_HTML_DATA_H

#include "views/table.h"

struct sonde_data {
    FILE *out;
    bool needs_comma;
    struct sonde_pool pool;
    struct sonde_map name_ids, path_ids;
    const char **names;
    struct sonde_data_path *paths;
};

/* These two write all of the page that is around the data. */
struct sonde_data sonde_data_begin(FILE *out);
void sonde_data_end(struct sonde_data *data);

/* Starts a member of an object. Returns `data`, for the call that writes the value. */
struct sonde_data *sonde_data_key(struct sonde_data *data, const char *key);

/* `bracket` is one of [ { and of ] }. */
void sonde_data_open(struct sonde_data *data, char bracket);
void sonde_data_close(struct sonde_data *data, char bracket);

/* NULL and NAN are null. */
void sonde_data_text(struct sonde_data *data, const char *text);
void sonde_data_texts(struct sonde_data *data, const char *const *texts, size_t count);
void sonde_data_real(struct sonde_data *data, double value);
void sonde_data_integer(struct sonde_data *data, uint64_t value);
void sonde_data_name(struct sonde_data *data, const char *name);
void sonde_data_path(struct sonde_data *data, const struct sonde_run *run, uint32_t path);

/* What to write of a table. A zeroed struct means all of it. */
struct sonde_data_choice {
    const char *const *columns; /* by name, ended by NULL */
    const bool *rows;
};

/* Adds the members columns, rows, omitted, heading and note to the open object. */
void sonde_data_table(struct sonde_data *data, const struct sonde_table *table,
                      struct sonde_data_choice choice);

/* A null cell if the table has no such column. */
const struct sonde_cell *sonde_cell_named(const struct sonde_table *table, size_t row,
                                          const char *column);

#endif
