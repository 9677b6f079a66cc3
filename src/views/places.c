#include "views/places.h"

#include "base/alloc.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum {
    CALLERS_IN_TEXT = 3
};

static bool is_foreign(const struct sonde_run *run, const struct sonde_node *node)
{
    static const char *const libraries[] = {"*/lib[cm][.-]*", "*/ld-*.so*", "*/libstdc++.*",
                                            "*/libc++.*", "*/libgfortran.*"};
    if (sonde_node_is_region(run, (uint32_t)(node - run->nodes)))
        return !node->location.file &&
               !sonde_class_holds_work(run->functions[node->function].call_class);
    const char *module = node->module ? sonde_symbols_module_path(run->symbols, node->module) : "";
    for (size_t i = 0; i < SONDE_COUNT_OF(libraries); i++) {
        if (fnmatch(libraries[i], module, 0) == 0)
            return true;
    }
    if (node->location.file)
        return fnmatch("*/include/c++/*", node->location.file, 0) == 0;
    char *name = sonde_short_name(run->functions[node->function].name);
    bool is_standard = fnmatch("std::*", name, 0) == 0;
    free(name);
    return is_standard;
}

const struct sonde_node *sonde_program_frame(const struct sonde_run *run, uint32_t node)
{
    const struct sonde_node *frame = &run->nodes[node];
    while (frame->parent && is_foreign(run, frame))
        frame = &run->nodes[frame->parent];
    return frame;
}

void sonde_put_line(struct sonde_table *table, const struct sonde_location *location)
{
    bool known = location && location->file;
    sonde_put_text(table, known ? location->file : NULL);
    sonde_put_integer(table, known ? location->line : 0)->set = known && location->line;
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
        char *name = sonde_short_name(run->functions[run->paths[shown_in_text].function].name);
        char *longer = sonde_format("%s%s%s", text ? text : "", text ? " < " : "", name);
        free(name);
        free(text);
        text = longer;
        shown_in_text = run->paths[shown_in_text].parent;
    }
    sonde_put_text(table, text);
    free(text);
}
