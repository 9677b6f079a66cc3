/* Says in a table where in the program something happened. */
#ifndef SONDE_VIEWS_PLACES_H
#define SONDE_VIEWS_PLACES_H

#include "analysis/own_code.h"
#include "views/view.h"

/* The cells of the columns `file` and `line`. NULL makes both null. */
void sonde_put_line(struct sonde_table *table, const struct sonde_location *location);

#define SONDE_NO_PATH "(no known path)"

/* The cell of a column that is SONDE_CODE in text, and otherwise SONDE_PATH. */
void sonde_put_whole_path(const struct sonde_request *request, struct sonde_table *table,
                          uint32_t path);

/* "function (file.c:12)". Free the result with free. */
char *sonde_place_text(const struct sonde_location *location);

/* The column `path` and its cell. Text shows the last steps of another path, innermost first. */
void sonde_callers_column(const struct sonde_request *request, struct sonde_table *table);
void sonde_put_callers(const struct sonde_request *request, struct sonde_table *table,
                       uint32_t path, uint32_t shown_in_text);

#endif
