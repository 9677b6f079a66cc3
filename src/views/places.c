#include "views/places.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum {
    CALLERS_IN_TEXT = 3
};

void sonde_put_line(struct sonde_table *table, const struct sonde_location *location)
{
    bool known = location && location->file;
    sonde_put_text(table, known ? location->file : NULL);
    sonde_put_integer(table, known ? location->line : 0)->set = known && location->line;
}

void sonde_put_whole_path(const struct sonde_request *request, struct sonde_table *table,
                          uint32_t path)
{
    if (!request->for_text)
        sonde_put_integer(table, path)->set = path;
    else if (path)
        sonde_put_owned(table, sonde_path_text(request->run, path));
    else
        sonde_put_text(table, SONDE_NO_PATH);
}

char *sonde_place_text(const struct sonde_location *location)
{
    char *name = sonde_short_name(location->function ? location->function : "unknown code");
    if (!location->file)
        return name;
    char *text = sonde_format("%s (%s:%u)", name, basename(location->file), location->line);
    free(name);
    return text;
}

void sonde_callers_column(const struct sonde_request *request, struct sonde_table *table)
{
    const struct sonde_column column = {"path", "called by",
                                        request->for_text ? SONDE_TEXT : SONDE_PATH, true};
    sonde_table_columns(table, &column, 1);
}

void sonde_put_callers(const struct sonde_request *request, struct sonde_table *table,
                       uint32_t path, uint32_t shown_in_text)
{
    const struct sonde_run *run = request->run;
    if (!request->for_text) {
        sonde_put_integer(table, path)->set = path;
        return;
    }
    char *text = NULL;
    for (size_t count = 0; shown_in_text && count < CALLERS_IN_TEXT; count++) {
        sonde_join(&text, " < ",
                   sonde_short_name(run->functions[run->paths[shown_in_text].function].name));
        shown_in_text = run->paths[shown_in_text].parent;
    }
    sonde_put_owned(table, text);
}
