/* Self-contained pages for a browser. This side writes the data; web/ has the code that shows it.
 * Whatever bytes a name or a title holds, they stay text. The caller checks for write errors. */
#ifndef SONDE_HTML_HTML_H
#define SONDE_HTML_HTML_H

#include "views/view.h"

/* As in text, the page shows the table's heading, its note and the columns that have a title. The
 * table's `run` is needed only for a column of SONDE_PATH. */
struct sonde_html_section {
    const char *title;
    const struct sonde_table *table;
};

struct sonde_html_tables {
    const char *title;
    const char *const *warnings; /* stand above everything */
    size_t warning_count;
    const struct sonde_html_section *sections;
    size_t section_count;
};

/* A page of tables, one below the other, which the reader can sort and filter. */
void sonde_html_write_tables(const struct sonde_html_tables *page, FILE *out);

/* The page of a whole run, opened at `view`. If the request is for something that this page lacks,
 * such as rows by rank, the page is that one table. Writes nothing if it fails. */
bool sonde_html_write_run(const struct sonde_view *view, const struct sonde_request *request,
                          FILE *out, struct sonde_error *error);

#endif
