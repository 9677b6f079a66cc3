#include "export/sqlite/database.h"

#include "base/alloc.h"
#include "base/printable.h"

#include <stdlib.h>
#include <string.h>

void sonde_database_check(struct sonde_database *database, int status)
{
    if (status == SQLITE_OK || status == SQLITE_DONE || database->failed)
        return;
    sonde_fail(database->error, "cannot make the database: %s%s", sqlite3_errmsg(database->handle),
               status == SQLITE_FULL || status == SQLITE_IOERR ? "; its draft is in TMPDIR or /tmp"
                                                               : "");
    database->failed = true;
}

void sonde_database_run(struct sonde_database *database, const char *statements)
{
    if (!database->failed)
        sonde_database_check(database,
                             sqlite3_exec(database->handle, statements, NULL, NULL, NULL));
}

struct sonde_rows sonde_rows_open(struct sonde_database *database, const char *table,
                                  const char *columns)
{
    struct sonde_rows rows = {.database = database, .width = 1};
    char *text = sonde_format("CREATE TABLE \"%s\" (%s)", table, columns);
    sonde_database_run(database, text);
    free(text);

    sqlite3_str *insert = sqlite3_str_new(database->handle);
    sqlite3_str_appendf(insert, "INSERT INTO \"%w\" VALUES (?", table);
    for (const char *comma = columns; (comma = strchr(comma, ',')); comma++, rows.width++)
        sqlite3_str_appendall(insert, ", ?");
    sqlite3_str_appendall(insert, ")");
    text = sqlite3_str_finish(insert);
    if (!text)
        sonde_out_of_memory();
    if (!database->failed)
        sonde_database_check(database,
                             sqlite3_prepare_v2(database->handle, text, -1, &rows.insert, NULL));
    sqlite3_free(text);
    return rows;
}

void sonde_rows_close(struct sonde_rows *rows)
{
    sqlite3_finalize(rows->insert);
}

/* `status` is that of binding the cell. */
static void advance(struct sonde_rows *rows, int status)
{
    sonde_database_check(rows->database, status);
    if (++rows->filled < rows->width)
        return;
    rows->filled = 0;
    sonde_database_check(rows->database, sqlite3_step(rows->insert));
    sqlite3_reset(rows->insert);
}

void sonde_rows_null(struct sonde_rows *rows)
{
    if (!rows->database->failed)
        advance(rows, sqlite3_bind_null(rows->insert, rows->filled + 1));
}

/* SQLite's shell prints text as it is, and Python refuses any that is not UTF-8. */
void sonde_rows_text(struct sonde_rows *rows, const char *text)
{
    if (!rows->database->failed)
        advance(rows, sqlite3_bind_text(rows->insert, rows->filled + 1,
                                        text ? sonde_printable(text) : NULL, -1, free));
}

void sonde_rows_real(struct sonde_rows *rows, double value)
{
    if (!rows->database->failed)
        advance(rows, sqlite3_bind_double(rows->insert, rows->filled + 1, value));
}

void sonde_rows_integer(struct sonde_rows *rows, uint64_t value)
{
    if (value > INT64_MAX)
        sonde_rows_real(rows, (double)value);
    else if (!rows->database->failed)
        advance(rows, sqlite3_bind_int64(rows->insert, rows->filled + 1, (int64_t)value));
}

void sonde_rows_id(struct sonde_rows *rows, uint64_t id)
{
    if (id)
        sonde_rows_integer(rows, id);
    else
        sonde_rows_null(rows);
}
