#include "views/table.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void sonde_table_columns(struct sonde_table *table, const struct sonde_column *columns,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        table->columns = sonde_grow(table->columns, table->column_count, sizeof *columns);
        table->columns[table->column_count++] = columns[i];
    }
}

void sonde_table_retitle(struct sonde_table *table, const char *name, const char *title)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (strcmp(table->columns[i].name, name) == 0)
            table->columns[i].title = title;
    }
}

static struct sonde_cell *put(struct sonde_table *table, struct sonde_cell cell)
{
    table->cells = sonde_grow(table->cells, table->cell_count, sizeof cell);
    table->cells[table->cell_count] = cell;
    return &table->cells[table->cell_count++];
}

struct sonde_cell *sonde_put_null(struct sonde_table *table)
{
    return put(table, (struct sonde_cell){0});
}

struct sonde_cell *sonde_put_text(struct sonde_table *table, const char *text)
{
    return put(table,
               (struct sonde_cell){.set = text, .text = sonde_pool_text(&table->pool, text)});
}

struct sonde_cell *sonde_put_integer(struct sonde_table *table, uint64_t value)
{
    return put(table, (struct sonde_cell){.set = true, .integer = value});
}

struct sonde_cell *sonde_put_real(struct sonde_table *table, double value)
{
    return put(table, (struct sonde_cell){.set = isfinite(value), .real = value});
}

struct sonde_cell *sonde_put_owned(struct sonde_table *table, char *text)
{
    struct sonde_cell *cell = sonde_put_text(table, text);
    free(text);
    return cell;
}

struct sonde_cell *sonde_put_ranks(struct sonde_table *table, const struct sonde_rank_list *ranks,
                                   size_t most)
{
    return sonde_put_owned(table, ranks->count ? sonde_rank_list_text(ranks, most) : NULL);
}

struct sonde_cell *sonde_put_calls(struct sonde_table *table, const struct sonde_function *function,
                                   uint64_t calls)
{
    struct sonde_cell *cell = sonde_put_integer(table, calls);
    cell->lower_bound = function->calls_missed;
    return cell;
}

size_t sonde_table_rows(const struct sonde_table *table)
{
    return table->column_count ? table->cell_count / table->column_count : 0;
}

void sonde_table_cut(struct sonde_table *table, size_t rows)
{
    if (sonde_table_rows(table) > rows) {
        table->omitted += sonde_table_rows(table) - rows;
        table->cell_count = rows * table->column_count;
    }
}

void sonde_table_free(struct sonde_table *table)
{
    free(table->columns);
    free(table->cells);
    sonde_pool_free(&table->pool);
}

char *sonde_path_text(const struct sonde_run *run, uint32_t path)
{
    const char **names = sonde_path_names(run, path);
    size_t size = 1;
    for (size_t i = 0; names[i]; i++)
        size += strlen(names[i]) + sizeof " > ";
    char *text = sonde_calloc(size, 1);
    char *end = text;
    for (size_t i = 0; names[i]; i++)
        end = stpcpy(stpcpy(end, i ? " > " : ""), names[i]);
    free(names);
    return text;
}
