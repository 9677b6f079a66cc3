/* A table as text that fits the page. */
#include "base/alloc.h"
#include "views/render.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    GAP = 2,
    COMFORTABLE_NAME = 40,
    NARROWEST_NAME = 8
};

static char *raw_text(const struct sonde_table *table, enum sonde_type type,
                      const struct sonde_cell *cell)
{
    switch (type) {
    case SONDE_TEXT:
    case SONDE_SOURCE:
    case SONDE_AMOUNT:
        return sonde_strdup(cell->text);
    case SONDE_CODE:
        return sonde_short_name(cell->text);
    case SONDE_FILE:
        return sonde_strdup(basename(cell->text));
    case SONDE_PATH:
        return sonde_path_text(table->run, (uint32_t)cell->integer);
    case SONDE_BOOL:
        return sonde_strdup(cell->integer ? "yes" : "no");
    case SONDE_ID:
        return sonde_format("%" PRIu64, cell->integer);
    case SONDE_COUNT:
        return sonde_format("%s%s", cell->lower_bound ? ">=" : "",
                            sonde_read_count(cell->integer).text);
    case SONDE_BYTES:
        return sonde_strdup(sonde_read_bytes(cell->integer).text);
    case SONDE_SECONDS:
        return sonde_format("%s%s", cell->estimated ? "~" : "",
                            sonde_read_seconds(cell->real).text);
    case SONDE_SHARE:
        return sonde_format("%.1f%%", 100 * cell->real);
    default:
        return sonde_format("%.3g", cell->real);
    }
}

static uint64_t hash_of(const char *text)
{
    return sonde_hash_bytes(0, text, strlen(text));
}

/* The short names, by column, that stand for several functions: overloads, or a template's
 * instances. */
static struct sonde_map find_namesakes(const struct sonde_table *table)
{
    struct sonde_map full = {0}, shortened = {0}, namesakes = {0};
    for (size_t i = 0; i < table->cell_count; i++) {
        size_t c = i % table->column_count;
        const struct sonde_cell *cell = &table->cells[i];
        if (table->columns[c].type != SONDE_CODE || !cell->set ||
            sonde_map_get(&full, c, hash_of(cell->text)))
            continue;
        sonde_map_number(&full, c, hash_of(cell->text));
        char *name = sonde_short_name(cell->text);
        uint64_t hash = hash_of(name);
        sonde_map_number(sonde_map_get(&shortened, c, hash) ? &namesakes : &shortened, c, hash);
        free(name);
    }
    sonde_map_free(&full);
    sonde_map_free(&shortened);
    return namesakes;
}

static char *cell_text(const struct sonde_table *table, const struct sonde_map *namesakes,
                       size_t index)
{
    const struct sonde_cell *cell = &table->cells[index];
    if (!cell->set)
        return sonde_strdup("");
    size_t column = index % table->column_count;
    char *raw = raw_text(table, table->columns[column].type, cell);
    bool in_full = sonde_map_get(namesakes, column, hash_of(raw)) &&
                   sonde_text_width(cell->text) <= COMFORTABLE_NAME;
    char *clean = sonde_printable(in_full ? cell->text : raw);
    free(raw);
    return clean;
}

static bool is_name(const struct sonde_column *column)
{
    return column->type <= SONDE_PATH;
}

/* The table's width if no name took more than `limit`. A hidden column has width 0. */
static size_t total_width(const struct sonde_table *table, const size_t *widths, size_t limit)
{
    size_t total = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        if (widths[c])
            total += GAP + (is_name(&table->columns[c]) && widths[c] > limit ? limit : widths[c]);
    }
    return total;
}

/* Whether this is a column such as "min rank", and "max rank" is hidden. */
static bool lacks_maximum(const struct sonde_table *table, const size_t *widths, size_t column)
{
    const char *title = table->columns[column].title;
    if (!title || strncmp(title, "min ", strlen("min ")) != 0)
        return false;
    for (size_t c = column + 1; c < table->column_count; c++) {
        const char *other = table->columns[c].title;
        if (other && strncmp(other, "max ", strlen("max ")) == 0)
            return !widths[c];
    }
    return false;
}

/* Hides empty columns, then optional ones from the right, then narrows the widest names. */
static void choose_widths(const struct sonde_table *table, const struct sonde_map *namesakes,
                          size_t page_width, size_t *widths, bool *cramped)
{
    size_t limit = 0;
    for (size_t i = 0; i < table->cell_count; i++) {
        size_t c = i % table->column_count;
        if (!table->columns[c].title || !table->cells[i].set)
            continue;
        char *text = cell_text(table, namesakes, i);
        size_t width = sonde_text_width(text) + table->cells[i].indent;
        size_t title = strlen(table->columns[c].title);
        width = width > title ? width : title;
        widths[c] = width > widths[c] ? width : widths[c];
        limit = width > limit ? width : limit;
        free(text);
    }
    size_t comfortable = table->whole_names ? SIZE_MAX : COMFORTABLE_NAME;
    for (size_t c = table->column_count; c-- > 0;) {
        if (table->columns[c].optional && (total_width(table, widths, comfortable) > page_width ||
                                           lacks_maximum(table, widths, c)))
            widths[c] = 0;
    }
    while (limit > NARROWEST_NAME && total_width(table, widths, limit) > page_width)
        limit--;
    for (size_t c = 0; c < table->column_count; c++) {
        if (is_name(&table->columns[c]) && widths[c] > limit) {
            widths[c] = limit;
            cramped[c] = table->columns[c].type == SONDE_CODE;
        }
    }
}

/* A name that is too long keeps its end. `owed` is the padding that has not been printed yet. */
static void print_cell(FILE *out, const char *text, size_t indent, size_t width, bool left,
                       size_t *owed)
{
    size_t length = sonde_text_width(text);
    if (indent + length > width && indent > width / 2)
        indent = width / 2;
    width -= indent;
    size_t spare = length < width ? width - length : 0;
    *owed += GAP + indent + (left ? 0 : spare);
    if (length) {
        fprintf(out, "%*s%s%s", (int)*owed, "", length > width ? ".." : "",
                length > width ? sonde_text_after(text, length - width + 2) : text);
        *owed = 0;
    }
    *owed += left ? spare : 0;
}

static void keep_start(char *text, size_t width)
{
    if (sonde_text_width(text) > width)
        memcpy(text + (sonde_text_after(text, width - 2) - text), "..", sizeof "..");
}

/* Keeps the class and the function. */
static void drop_namespaces(char *name)
{
    const char *start = name;
    for (const char *next; (next = strstr(start, "::")) && strstr(next + 2, "::") &&
                           !memchr(start, ' ', (size_t)(next - start));)
        start = next + 2;
    memmove(name, start, strlen(start) + 1);
}

static bool has_lower_bound(const struct sonde_table *table)
{
    for (size_t i = 0; i < table->cell_count; i++) {
        if (table->cells[i].lower_bound && table->cells[i].set)
            return true;
    }
    return false;
}

static void print_notes(const struct sonde_table *table, const struct sonde_page *page,
                        bool estimated)
{
    if (table->omitted)
        sonde_page_line(page, SONDE_FAINT, "  and %s more; --top N shows N rows",
                        sonde_read_count(table->omitted).text);
    if (estimated || table->note)
        sonde_page_line(page, SONDE_FAINT, "  %s%s%s",
                        estimated ? "~ is estimated from samples." : "",
                        estimated && table->note ? " " : "", table->note ? table->note : "");
    if (has_lower_bound(table))
        sonde_page_line(
            page, SONDE_FAINT,
            "  >= is a lower bound; sonde run --exact-counts switches off no function.");
}

void sonde_render_text(const struct sonde_table *table, const struct sonde_page *page)
{
    size_t count = table->column_count;
    size_t *widths = sonde_calloc(count, sizeof *widths);
    bool *cramped = sonde_calloc(count, sizeof *cramped);
    struct sonde_map namesakes = find_namesakes(table);
    choose_widths(table, &namesakes, page->width, widths, cramped);
    if (table->heading)
        sonde_page_line(page, SONDE_BOLD, "%s", table->heading);
    bool estimated = false;
    for (size_t row = 0; row <= sonde_table_rows(table); row++) {
        size_t owed = 0;
        sonde_page_style(page, row ? SONDE_PLAIN : SONDE_FAINT);
        for (size_t c = 0; c < count; c++) {
            if (!widths[c])
                continue;
            size_t index = row ? (row - 1) * count + c : 0;
            char *text =
                row ? cell_text(table, &namesakes, index) : sonde_strdup(table->columns[c].title);
            if (table->columns[c].type == SONDE_SOURCE)
                keep_start(text, widths[c]);
            if (row && cramped[c])
                drop_namespaces(text);
            print_cell(page->out, text, row ? table->cells[index].indent : 0, widths[c],
                       is_name(&table->columns[c]), &owed);
            estimated |= row && table->cells[index].estimated;
            free(text);
        }
        sonde_page_style(page, SONDE_PLAIN);
        fputc('\n', page->out);
    }
    free(widths);
    free(cramped);
    sonde_map_free(&namesakes);
    print_notes(table, page, estimated);
}
