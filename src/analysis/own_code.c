#include "analysis/own_code.h"

#include "analysis/demangle.h"

#include <fnmatch.h>
#include <stdlib.h>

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

uint32_t sonde_answerable_node(const struct sonde_run *run, uint32_t node)
{
    while (node && !sonde_node_is_frame(run, node) && !sonde_node_is_region(run, node))
        node = run->nodes[node].parent;
    return node ? (uint32_t)(sonde_program_frame(run, node) - run->nodes) : 0;
}
