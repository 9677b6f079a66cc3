#include "analysis/nodes.h"

#include "analysis/demangle.h"
#include "analysis/loader.h"
#include "base/alloc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

uint32_t sonde_function_id(struct sonde_run *run, struct sonde_function function)
{
    function.name = sonde_pool_text(&run->loader->pool, function.name);
    uint64_t sort = sonde_pair(function.node_kind, function.kind << 8U | function.call_class);
    uint32_t id = sonde_map_number(&run->loader->functions, (uintptr_t)function.name, sort);
    if (id == run->function_count) {
        run->functions = sonde_grow(run->functions, run->function_count++, sizeof function);
        run->functions[id] = function;
    }
    return id;
}

static uint32_t path_id(struct sonde_run *run, struct sonde_path path)
{
    uint32_t id = sonde_map_number(&run->loader->paths, path.parent, path.function);
    if (id == run->path_count) {
        run->paths = sonde_grow(run->paths, run->path_count++, sizeof path);
        run->paths[id] = path;
    }
    return id;
}

uint32_t sonde_node_id(struct sonde_run *run, struct sonde_node node, uint64_t place)
{
    uint32_t id =
        sonde_map_number(&run->loader->nodes, sonde_pair(node.parent, node.function), place);
    if (id < run->node_count)
        return id;
    const struct sonde_node *parent = &run->nodes[node.parent];
    node.path = node.own_frame ? parent->path
                               : path_id(run, (struct sonde_path){parent->path, node.function});
    node.enclosing = sonde_node_is_region(run, node.parent) ? node.parent : parent->enclosing;
    if (!node.own_frame)
        node.location.function = run->functions[node.function].name;
    run->nodes = sonde_grow(run->nodes, run->node_count++, sizeof node);
    run->nodes[id] = node;
    return id;
}

uint32_t sonde_mark_id(struct sonde_run *run, struct sonde_node node, const char *name,
                       uint8_t node_kind)
{
    node.function =
        sonde_function_id(run, (struct sonde_function){.name = name, .node_kind = node_kind});
    return sonde_node_id(run, node, node.module);
}

struct sonde_node sonde_function_at(struct sonde_run *run, uint32_t unnamed, uint32_t module,
                                    uint64_t address)
{
    const struct sonde_location *locations = NULL;
    sonde_symbols_resolve(run->symbols, module, address, &locations);
    struct sonde_function function = run->functions[unnamed];
    function.name = locations->function;
    return (struct sonde_node){.function = sonde_function_id(run, function),
                               .module = module,
                               .address = address,
                               .location = *locations};
}

struct sonde_node sonde_construct_at(struct sonde_run *run, uint32_t unnamed, uint32_t module,
                                     uint64_t address)
{
    const struct sonde_location *locations = NULL;
    size_t count = sonde_symbols_resolve(run->symbols, module, address, &locations);
    const struct sonde_location *place = &locations[count - 1];
    struct sonde_function function = run->functions[unnamed];
    const char *owner =
        place->named ? place->function : basename(sonde_symbols_module_path(run->symbols, module));
    char *name = place->file
                     ? sonde_format("%s @ %s:%u", function.name, basename(place->file), place->line)
                     : sonde_format("%s @ %s+0x%" PRIx64, function.name, owner, address);
    function.name = name;
    struct sonde_node region = {.function = sonde_function_id(run, function),
                                .module = module,
                                .address = address,
                                .location = *place};
    free(name);
    return region;
}

static bool is_mangled(const struct sonde_rec_region *region)
{
    return (region->kind == SONDE_KIND_DEVICE || region->kind == SONDE_KIND_LIBRARY) &&
           strncmp(region->name, "_Z", 2) == 0;
}

static const char *region_name(struct sonde_run *run, const struct sonde_rec_region *region)
{
    if (!is_mangled(region))
        return region->name;
    char *demangled = sonde_demangle(region->name, false);
    const char *name = sonde_pool_text(&run->loader->pool, demangled);
    free(demangled);
    return name;
}

struct sonde_node sonde_region_node(struct sonde_run *run, const struct sonde_rec_region *region)
{
    struct sonde_function function = {region_name(run, region), SONDE_NODE_REGION, region->kind,
                                      region->call_class, false};
    struct sonde_node node = {.function = sonde_function_id(run, function)};
    if (region->kind == SONDE_KIND_LIBRARY && is_mangled(region))
        node.location.linkage_name = sonde_pool_text(&run->loader->pool, region->name);
    return node;
}

bool sonde_node_is_within(const struct sonde_run *run, uint32_t node, enum sonde_region_kind kind)
{
    while ((node = run->nodes[node].enclosing)) {
        if (sonde_node_function(run, node)->kind == kind)
            return true;
    }
    return false;
}

const char **sonde_path_names(const struct sonde_run *run, uint32_t path)
{
    size_t depth = 0;
    for (uint32_t step = path; step; step = run->paths[step].parent)
        depth++;
    const char **names = sonde_calloc(depth + 1, sizeof *names);
    for (uint32_t step = path; step; step = run->paths[step].parent)
        names[--depth] = run->functions[run->paths[step].function].name;
    return names;
}
