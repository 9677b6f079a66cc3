/* A table for each view of `sonde report`, in its finest rows. */
#include "analysis/waits/waits.h"
#include "base/alloc.h"
#include "export/sqlite/database.h"
#include "views/view.h"

#include <stdlib.h>
#include <string.h>

static bool is_real(enum sonde_type type)
{
    return type == SONDE_SECONDS || type == SONDE_REAL || type == SONDE_SHARE;
}

static bool is_text(enum sonde_type type)
{
    return type < SONDE_PATH || type == SONDE_AMOUNT;
}

static const char *declaration_of(enum sonde_type type)
{
    if (type == SONDE_PATH)
        return "INTEGER REFERENCES call_paths";
    if (is_text(type))
        return "TEXT";
    return is_real(type) ? "REAL" : "INTEGER";
}

static char *columns_of(const struct sonde_table *table)
{
    char *text = sonde_strdup("");
    for (size_t i = 0; i < table->column_count; i++) {
        const struct sonde_column *column = &table->columns[i];
        char *longer =
            sonde_format("%s%s\"%s%s\" %s", text, i ? ", " : "", column->name,
                         column->type == SONDE_PATH ? "_id" : "", declaration_of(column->type));
        free(text);
        text = longer;
    }
    return text;
}

static void add_cell(struct sonde_rows *rows, enum sonde_type type, const struct sonde_cell *cell)
{
    if (!cell->set)
        sonde_rows_null(rows);
    else if (is_text(type))
        sonde_rows_text(rows, cell->text);
    else if (is_real(type))
        sonde_rows_real(rows, cell->real);
    else if (type == SONDE_PATH)
        sonde_rows_id(rows, cell->integer);
    else
        sonde_rows_integer(rows, cell->integer);
}

static void add_table(struct sonde_database *database, const char *name,
                      const struct sonde_table *table)
{
    char *columns = columns_of(table);
    struct sonde_rows rows = sonde_rows_open(database, name, columns);
    for (size_t i = 0; i < table->cell_count; i++)
        add_cell(&rows, table->columns[i % table->column_count].type, &table->cells[i]);
    sonde_rows_close(&rows);
    free(columns);
}

static void add_view(struct sonde_database *database, struct sonde_run *run,
                     const struct sonde_view *view, bool series)
{
    unsigned by = view->by & SONDE_BY_THREAD ? SONDE_BY_THREAD : view->by & SONDE_BY_RANK;
    struct sonde_request request = {.run = run, .by = by, .top = SIZE_MAX, .series = series};
    struct sonde_table table = {.view = view->name, .run = run};
    char *name = sonde_format("%s%s", view->name, series ? "_series" : "");
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    size_t warnings = run->warning_count;
    database->failed = database->failed || !view->build(&request, &table, database->error);
    /* All that an empty view has to say is what would fill it. */
    if (!table.cell_count)
        run->warning_count = warnings;
    if (table.column_count)
        add_table(database, name, &table);
    free(name);
    sonde_table_free(&table);
}

void sonde_database_add_views(struct sonde_database *database, struct sonde_run *run)
{
    for (const struct sonde_view *view = sonde_views; view->name; view++) {
        if (view->options & SONDE_TAKES_FUNCTION ||
            (strcmp(view->name, "critical-path") == 0 && !sonde_trace_size(run)))
            continue;
        add_view(database, run, view, false);
        if (view->options & SONDE_TAKES_SERIES)
            add_view(database, run, view, true);
    }
}
