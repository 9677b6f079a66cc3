/* Merges the call trees of the processes into the run's. */
#include "analysis/frames.h"
#include "analysis/loader.h"
#include "base/alloc.h"

#include <stdlib.h>

/* The run-wide ids of a record's modules and regions, by its own. */
struct definitions {
    uint32_t *modules, *functions;
    size_t module_count, function_count;
};

static uint32_t function_id(struct sonde_run *run, struct sonde_function function)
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

/* `place` tells apart the nodes of one function below one parent. */
static uint32_t node_id(struct sonde_run *run, struct sonde_node node, uint64_t place)
{
    uint32_t id =
        sonde_map_number(&run->loader->nodes, sonde_pair(node.parent, node.function), place);
    if (id < run->node_count)
        return id;
    const struct sonde_node *parent = &run->nodes[node.parent];
    node.path = path_id(run, (struct sonde_path){parent->path, node.function});
    node.enclosing = run->functions[parent->function].kind ? node.parent : parent->enclosing;
    node.location.function = run->functions[node.function].name;
    run->nodes = sonde_grow(run->nodes, run->node_count++, sizeof node);
    run->nodes[id] = node;
    return id;
}

/* Adds a node for each function at the address that is to be shown, and returns the innermost. */
static uint32_t expand_frame(struct sonde_run *run, uint32_t parent, uint32_t module,
                             uint64_t address)
{
    const struct sonde_location *locations = NULL;
    size_t count = sonde_symbols_resolve(run->symbols, module, address, &locations);
    const char *module_path = module ? sonde_symbols_module_path(run->symbols, module) : "";
    uint32_t place = sonde_map_number(&run->loader->frames, module, address);
    bool inlined = false;
    for (size_t i = 0; i < count; i++) {
        enum sonde_frame_role role = sonde_frame_role(module_path, &locations[i]);
        if (role == SONDE_FRAME_START)
            parent = 0;
        if (role != SONDE_FRAME_SHOWN && !(role == SONDE_FRAME_SYSTEM && parent))
            continue;
        struct sonde_function function = {locations[i].function, SONDE_NODE_FRAME, 0, 0};
        struct sonde_node node = {.parent = parent,
                                  .function = function_id(run, function),
                                  .module = module,
                                  .inlined = inlined,
                                  .address = address,
                                  .location = locations[i]};
        parent = node_id(run, node, place);
        inlined = true;
    }
    return parent;
}

/* Most ranks have the same frames, so each is expanded once. */
static uint32_t frame_node(struct sonde_run *run, uint32_t parent, uint32_t module,
                           uint64_t address)
{
    struct sonde_map *known = &run->loader->frame_nodes;
    uint64_t successor = sonde_map_get(known, sonde_pair(parent, module), address);
    if (!successor) {
        successor = (uint64_t)expand_frame(run, parent, module, address) + 1;
        sonde_map_set(known, sonde_pair(parent, module), address, successor);
    }
    return (uint32_t)(successor - 1);
}

static uint32_t merge_node(struct sonde_run *run, const struct definitions *defined,
                           uint32_t parent, const struct sonde_rec_node *entry)
{
    if (entry->kind == SONDE_NODE_FRAME)
        return frame_node(run, parent, defined->modules[entry->ref], entry->address);
    struct sonde_function mark = {.name = entry->kind == SONDE_NODE_CUT ? "[cut]" : "[broken]",
                                  .node_kind = entry->kind};
    uint32_t function =
        entry->kind == SONDE_NODE_REGION ? defined->functions[entry->ref] : function_id(run, mark);
    return node_id(run, (struct sonde_node){.parent = parent, .function = function}, 0);
}

static void append(uint32_t **ids, size_t *count, uint32_t id)
{
    *ids = sonde_grow(*ids, *count, sizeof **ids);
    (*ids)[(*count)++] = id;
}

struct sonde_id_map sonde_merge_tree(struct sonde_run *run, const struct sonde_record *record)
{
    struct definitions defined = {0};
    struct sonde_id_map map = {0};
    append(&defined.modules, &defined.module_count, 0);
    append(&defined.functions, &defined.function_count, 0);
    append(&map.nodes, &map.node_count, 0);
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(record, entry));) {
        if (entry->type == SONDE_REC_MODULE) {
            append(&defined.modules, &defined.module_count,
                   sonde_symbols_module(run->symbols, (const void *)entry));
        } else if (entry->type == SONDE_REC_REGION) {
            const struct sonde_rec_region *region = (const void *)entry;
            struct sonde_function function = {region->name, SONDE_NODE_REGION, region->kind,
                                              region->call_class};
            append(&defined.functions, &defined.function_count, function_id(run, function));
        } else if (entry->type == SONDE_REC_NODE) {
            const struct sonde_rec_node *node = (const void *)entry;
            append(&map.nodes, &map.node_count,
                   merge_node(run, &defined, map.nodes[node->parent], node));
        }
    }
    free(defined.modules);
    free(defined.functions);
    return map;
}

bool sonde_node_is_within(const struct sonde_run *run, uint32_t node, enum sonde_region_kind kind)
{
    while ((node = run->nodes[node].enclosing)) {
        if (sonde_node_function(run, node)->kind == kind)
            return true;
    }
    return false;
}
