/* Fills a database, one table at a time or several at once. Private to this folder. After the first
 * failure, which is kept in `error`, every call does nothing. */
#ifndef SONDE_EXPORT_SQLITE_DATABASE_H
#define SONDE_EXPORT_SQLITE_DATABASE_H

#include "export/export.h"

#include <sqlite3.h>

struct sonde_database {
    sqlite3 *handle;
    struct sonde_error *error;
    bool failed;
};

/* Takes the cells of a table, row after row. */
struct sonde_rows {
    struct sonde_database *database;
    sqlite3_stmt *insert;
    int width, filled;
};

/* Notes a failure unless `status` is one of success. */
void sonde_database_check(struct sonde_database *database, int status);
void sonde_database_run(struct sonde_database *database, const char *statements);

/* `columns` is as in CREATE TABLE, with no commas but those between columns. */
struct sonde_rows sonde_rows_open(struct sonde_database *database, const char *table,
                                  const char *columns);
void sonde_rows_close(struct sonde_rows *rows);

/* A NULL text and a NAN are null. */
void sonde_rows_null(struct sonde_rows *rows);
void sonde_rows_text(struct sonde_rows *rows, const char *text);
void sonde_rows_integer(struct sonde_rows *rows, uint64_t value);
void sonde_rows_real(struct sonde_rows *rows, double value);

/* Null for 0. */
void sonde_rows_id(struct sonde_rows *rows, uint64_t id);

/* views.c and trace.c */
void sonde_database_add_views(struct sonde_database *database, struct sonde_run *run);
void sonde_database_add_trace(struct sonde_database *database, struct sonde_run *run);

#endif
