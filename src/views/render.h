/* The renderers, each of which prints any table. Whatever bytes a cell holds, they stay text. */
#ifndef SONDE_VIEWS_RENDER_H
#define SONDE_VIEWS_RENDER_H

#include "analysis/demangle.h"
#include "base/printable.h"
#include "views/table.h"

struct sonde_page {
    FILE *out;
    size_t width; /* for text; SIZE_MAX for no limit */
    bool colour;
};

/* The width is that of COLUMNS, else the terminal's, else 100. */
struct sonde_page sonde_page_for(FILE *out);

void sonde_render_text(const struct sonde_table *table, const struct sonde_page *page);
void sonde_render_json(const struct sonde_table *table, const struct sonde_page *page);
void sonde_render_csv(const struct sonde_table *table, const struct sonde_page *page);

enum sonde_style {
    SONDE_PLAIN = 0,
    SONDE_BOLD = 1,
    SONDE_FAINT = 2,
    SONDE_ALERT = 33,
};

/* Prints a line, broken at blanks where it is wider than the page. */
void sonde_page_line(const struct sonde_page *page, enum sonde_style style, const char *format, ...)
    SONDE_PRINTF(3, 4);

/* Three significant digits and a unit, as in "12.3 ms". */
struct sonde_reading {
    char text[32];
};

struct sonde_reading sonde_read_seconds(double seconds);
struct sonde_reading sonde_read_bytes(uint64_t bytes);
struct sonde_reading sonde_read_count(uint64_t count); /* exact, as in "1,017" */

#endif
