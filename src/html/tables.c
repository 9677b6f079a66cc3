/* Any table as data, and the page that is a list of tables. */
#include "base/alloc.h"
#include "html/data.h"
#include "html/html.h"

#include <stdlib.h>
#include <string.h>

static const char *type_name(enum sonde_type type)
{
    static const char *const names[] = {
        [SONDE_TEXT] = "text",     [SONDE_CODE] = "code",       [SONDE_FILE] = "file",
        [SONDE_SOURCE] = "source", [SONDE_PATH] = "path",       [SONDE_BOOL] = "bool",
        [SONDE_ID] = "id",         [SONDE_COUNT] = "count",     [SONDE_BYTES] = "bytes",
        [SONDE_REAL] = "real",     [SONDE_SECONDS] = "seconds", [SONDE_SHARE] = "share",
        [SONDE_AMOUNT] = "amount"};
    return type < SONDE_COUNT_OF(names) ? names[type] : "real";
}

const struct sonde_cell *sonde_cell_named(const struct sonde_table *table, size_t row,
                                          const char *column)
{
    static const struct sonde_cell null;
    for (size_t i = 0; i < table->column_count; i++) {
        if (strcmp(table->columns[i].name, column) == 0)
            return &table->cells[row * table->column_count + i];
    }
    return &null;
}

static void write_value(struct sonde_data *data, const struct sonde_table *table,
                        enum sonde_type type, const struct sonde_cell *cell)
{
    if (type == SONDE_CODE) {
        sonde_data_name(data, cell->text);
    } else if (type == SONDE_PATH) {
        sonde_data_path(data, table->run, (uint32_t)cell->integer);
    } else if (type < SONDE_PATH || type == SONDE_AMOUNT) {
        char *indented = sonde_format("%*s%s", (int)cell->indent, "", cell->text);
        sonde_data_text(data, indented);
        free(indented);
    } else if (type <= SONDE_BYTES) {
        sonde_data_integer(data, cell->integer);
    } else {
        sonde_data_real(data, cell->real);
    }
}

static void write_cell(struct sonde_data *data, const struct sonde_table *table,
                       enum sonde_type type, const struct sonde_cell *cell)
{
    if (!cell->set) {
        sonde_data_text(data, NULL);
    } else if (cell->estimated || cell->lower_bound) {
        sonde_data_open(data, '[');
        write_value(data, table, type, cell);
        sonde_data_text(data, cell->estimated ? "~" : "≥");
        sonde_data_close(data, ']');
    } else {
        write_value(data, table, type, cell);
    }
}

static bool is_chosen(const char *const *names, const struct sonde_column *column)
{
    while (names && *names && strcmp(*names, column->name) != 0)
        names++;
    return !names || *names;
}

void sonde_data_table(struct sonde_data *data, const struct sonde_table *table,
                      struct sonde_data_choice choice)
{
    const struct sonde_column *columns = table->columns;
    sonde_data_open(sonde_data_key(data, "columns"), '[');
    for (size_t c = 0; c < table->column_count; c++) {
        const char *texts[] = {columns[c].name, columns[c].title, type_name(columns[c].type)};
        if (is_chosen(choice.columns, &columns[c]))
            sonde_data_texts(data, texts, SONDE_COUNT_OF(texts));
    }
    sonde_data_close(data, ']');
    size_t omitted = table->omitted;
    sonde_data_open(sonde_data_key(data, "rows"), '[');
    for (size_t row = 0; row < sonde_table_rows(table); row++) {
        if (choice.rows && !choice.rows[row]) {
            omitted++;
            continue;
        }
        sonde_data_open(data, '[');
        for (size_t c = 0; c < table->column_count; c++) {
            if (is_chosen(choice.columns, &columns[c]))
                write_cell(data, table, columns[c].type,
                           &table->cells[row * table->column_count + c]);
        }
        sonde_data_close(data, ']');
    }
    sonde_data_close(data, ']');
    sonde_data_integer(sonde_data_key(data, "omitted"), omitted);
    sonde_data_text(sonde_data_key(data, "heading"), table->heading);
    sonde_data_text(sonde_data_key(data, "note"), table->note);
}

void sonde_html_write_tables(const struct sonde_html_tables *page, FILE *out)
{
    struct sonde_data data = sonde_data_begin(out);
    sonde_data_text(sonde_data_key(&data, "title"), page->title);
    sonde_data_texts(sonde_data_key(&data, "warnings"), page->warnings, page->warning_count);
    sonde_data_open(sonde_data_key(&data, "tables"), '[');
    for (size_t i = 0; i < page->section_count; i++) {
        sonde_data_open(&data, '{');
        sonde_data_text(sonde_data_key(&data, "title"), page->sections[i].title);
        sonde_data_table(&data, page->sections[i].table, (struct sonde_data_choice){0});
        sonde_data_close(&data, '}');
    }
    sonde_data_close(&data, ']');
    sonde_data_end(&data);
}
