/* JSON and CSV. Integers are printed in full, which JSON libraries do not do for all 64 bits. */
#include "views/render.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool is_text(enum sonde_type type)
{
    return type < SONDE_PATH;
}

static void print_scalar(FILE *out, enum sonde_type type, const struct sonde_cell *cell)
{
    if (type == SONDE_BOOL)
        fputs(cell->integer ? "true" : "false", out);
    else if (type == SONDE_SECONDS || type == SONDE_REAL || type == SONDE_SHARE)
        fprintf(out, "%.15g", cell->real);
    else
        fprintf(out, "%" PRIu64, cell->integer);
}

static void json_text(FILE *out, const char *text)
{
    fputc('"', out);
    while (*text) {
        size_t length = sonde_utf8_length(text);
        const unsigned char *bytes = (const unsigned char *)text;
        if (!length)
            fputs("\\ufffd", out);
        else if (bytes[0] < ' ' || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0))
            fprintf(out, "\\u%04x", bytes[length - 1]);
        else
            fprintf(out, "%s%.*s", strchr("\"\\", *text) ? "\\" : "", (int)length, text);
        text += length ? length : 1;
    }
    fputc('"', out);
}

static void json_list(FILE *out, const char *const *texts, size_t most)
{
    fputc('[', out);
    for (size_t i = 0; i < most && texts[i]; i++) {
        fputs(i ? ", " : "", out);
        json_text(out, texts[i]);
    }
    fputc(']', out);
}

static void json_cell(FILE *out, const struct sonde_table *table, enum sonde_type type,
                      const struct sonde_cell *cell)
{
    if (!cell->set) {
        fputs("null", out);
    } else if (is_text(type)) {
        json_text(out, cell->text);
    } else if (type == SONDE_PATH) {
        const char **names = sonde_path_names(table->run, (uint32_t)cell->integer);
        json_list(out, names, SIZE_MAX);
        free(names);
    } else {
        print_scalar(out, type, cell);
    }
}

void sonde_render_json(const struct sonde_table *table, const struct sonde_page *page)
{
    FILE *out = page->out;
    fprintf(out, "{\"view\": \"%s\", \"rows\": [", table->view);
    for (size_t i = 0; i < table->cell_count; i++) {
        const struct sonde_column *column = &table->columns[i % table->column_count];
        const char *row_start = i ? "},\n  {" : "\n  {";
        fprintf(out, "%s\"%s\": ", column == table->columns ? row_start : ", ", column->name);
        json_cell(out, table, column->type, &table->cells[i]);
    }
    fprintf(out, "%s], \"warnings\": ", table->cell_count ? "}\n" : "");
    json_list(out, table->run->warnings, table->run->warning_count);
    fputs("}\n", out);
}

/* An apostrophe keeps a spreadsheet from taking the text for a formula. */
static void csv_text(FILE *out, const char *text)
{
    char *clean = sonde_printable(text);
    const char *quote = strpbrk(clean, "\",;") ? "\"" : "";
    char first = clean[strspn(clean, " ")];
    fprintf(out, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
    for (const char *at = clean; *at; at++) {
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    fputs(quote, out);
    free(clean);
}

void sonde_render_csv(const struct sonde_table *table, const struct sonde_page *page)
{
    size_t count = table->column_count;
    for (size_t i = 0; i < count; i++)
        fprintf(page->out, "%s%c", table->columns[i].name, i + 1 < count ? ',' : '\n');
    for (size_t i = 0; count && i < table->cell_count; i++) {
        const struct sonde_cell *cell = &table->cells[i];
        enum sonde_type type = table->columns[i % count].type;
        if (cell->set && is_text(type)) {
            csv_text(page->out, cell->text);
        } else if (cell->set && type == SONDE_PATH) {
            char *path = sonde_path_text(table->run, (uint32_t)cell->integer);
            csv_text(page->out, path);
            free(path);
        } else if (cell->set) {
            print_scalar(page->out, type, cell);
        }
        fputc((i + 1) % count ? ',' : '\n', page->out);
    }
}
