/* Merges the call trees of the processes into the run's. */
#include "analysis/demangle.h"
#include "analysis/frames.h"
#include "analysis/loader.h"
#include "base/alloc.h"
#include "record/format_function.h"
#include "record/format_openmp.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Why a record's node has no node of its own: the library whose hidden frames end in it. */
struct sonde_hiding {
    uint32_t module;
    enum sonde_frame_role role; /* SONDE_FRAME_SHOWN if it has one */
};

/* How far a path has come. */
struct position {
    uint32_t node;
    struct sonde_hiding hiding;
    uint32_t walked; /* the chain of all frames since the last region, hidden ones included */
    uint32_t own;    /* that region's own frames, for as long as `walked` follows them */
};

/* A record's modules and regions in the run's terms, by its own ids. */
struct definitions {
    uint32_t *modules;
    struct sonde_node *regions; /* all but their parents */
    struct position *positions; /* after each node */
    size_t module_count, region_count;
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
    node.path = node.own_frame ? parent->path
                               : path_id(run, (struct sonde_path){parent->path, node.function});
    node.enclosing = sonde_node_is_region(run, node.parent) ? node.parent : parent->enclosing;
    if (!node.own_frame)
        node.location.function = run->functions[node.function].name;
    run->nodes = sonde_grow(run->nodes, run->node_count++, sizeof node);
    run->nodes[id] = node;
    return id;
}

static uint32_t mark_node(struct sonde_run *run, struct sonde_node node, const char *name,
                          uint8_t node_kind)
{
    node.function = function_id(run, (struct sonde_function){.name = name, .node_kind = node_kind});
    return node_id(run, node, node.module);
}

uint32_t sonde_mark_node(struct sonde_run *run, uint32_t parent, const char *name,
                         uint8_t node_kind)
{
    return mark_node(run, (struct sonde_node){.parent = parent}, name, node_kind);
}

uint32_t sonde_sampled_node(struct sonde_run *run, const struct sonde_id_map *map, uint32_t local)
{
    static const char *const names[] = {
        [SONDE_FRAME_START] = "[C library]",       [SONDE_FRAME_SYSTEM] = "[C library]",
        [SONDE_FRAME_SONDE] = "[sonde]",           [SONDE_FRAME_MPI] = "[MPI library]",
        [SONDE_FRAME_OPENMP] = "[OpenMP runtime]", [SONDE_FRAME_DEVICE] = "[device runtime]",
        [SONDE_FRAME_KOKKOS] = "[Kokkos]"};
    struct sonde_hiding hiding = map->hidings[local];
    if (local && hiding.role == SONDE_FRAME_SHOWN)
        return map->nodes[local];
    struct sonde_node node = {.parent = map->nodes[local], .module = hiding.module};
    return mark_node(run, node, names[local ? hiding.role : SONDE_FRAME_SONDE], SONDE_NODE_LIBRARY);
}

/* Whether a frame in this role is left out at the position, which then takes note of it. */
static bool hide(struct position *at, enum sonde_frame_role role, uint32_t module)
{
    bool in_library = at->hiding.role >= SONDE_FRAME_MPI;
    if (role == SONDE_FRAME_SHOWN || (role == SONDE_FRAME_SUPPORT && !in_library) ||
        (role == SONDE_FRAME_SYSTEM && !in_library && at->node))
        return false;
    if (role == SONDE_FRAME_START)
        *at = (struct position){.walked = at->walked};
    if (!in_library)
        at->hiding = (struct sonde_hiding){module, role};
    return true;
}

/* Adds a frame to the position's walk, and tells whether it is one of the region's own. */
static bool walk(struct sonde_run *run, struct position *at, const char *name)
{
    struct sonde_loader *loader = run->loader;
    at->walked =
        sonde_chain_extend(&loader->walks, at->walked, sonde_pool_text(&loader->pool, name));
    if (!sonde_chain_starts_with(&loader->walks, at->own, at->walked))
        at->own = 0;
    return at->own;
}

/* Only the innermost of a region's own frames matters, so each takes the place of the one before.
 */
static void enter_own_frame(struct sonde_run *run, struct position *at, struct sonde_node frame,
                            enum sonde_frame_role role, uint64_t place)
{
    at->hiding = (struct sonde_hiding){frame.module, role};
    if (role != SONDE_FRAME_SHOWN)
        return;
    const struct sonde_node *before = &run->nodes[at->node];
    frame.parent = before->own_frame ? before->parent : at->node;
    frame.function = before->function;
    frame.own_frame = true;
    frame.location.function = sonde_pool_text(&run->loader->pool, frame.location.function);
    at->node = node_id(run, frame, place);
}

/* Adds a node for each function at the address that is to be shown. */
static struct position expand_frame(struct sonde_run *run, struct position at, uint32_t module,
                                    uint64_t address)
{
    const struct sonde_location *locations = NULL;
    size_t count = sonde_symbols_resolve(run->symbols, module, address, &locations);
    const char *module_path = module ? sonde_symbols_module_path(run->symbols, module) : "";
    uint32_t place = sonde_map_number(&run->loader->frames, module, address);
    if (sonde_module_is_opaque(module_path))
        count = 1;
    bool inlined = false;
    for (size_t i = 0; i < count; i++) {
        enum sonde_frame_role role = sonde_frame_role(module_path, &locations[i]);
        struct sonde_node node = {.module = module, .address = address, .location = locations[i]};
        if (walk(run, &at, locations[i].function)) {
            enter_own_frame(run, &at, node, role, sonde_pair(i + 1, place));
        } else if (!hide(&at, role, module)) {
            node.parent = at.node;
            node.function = function_id(
                run, (struct sonde_function){locations[i].function, SONDE_NODE_FRAME, 0, 0, false});
            node.inlined = inlined;
            at = (struct position){.node = node_id(run, node, place), .walked = at.walked};
        }
        inlined |= at.hiding.role == SONDE_FRAME_SHOWN;
    }
    return at;
}

/* Most ranks have the same frames, so each is expanded once. */
static struct position after_frame(struct sonde_run *run, struct position at, uint32_t module,
                                   uint64_t address)
{
    struct sonde_loader *loader = run->loader;
    uint64_t from = sonde_pair(at.node, sonde_map_number(&loader->frames, module, address));
    uint64_t state =
        sonde_map_number(&loader->frame_states, sonde_pair(at.hiding.module, at.hiding.role),
                         sonde_pair(at.walked, at.own));
    struct position *next = sonde_map_get_pointer(&loader->frame_nodes, from, state);
    if (!next) {
        next = sonde_pool_alloc(&loader->pool, 1, sizeof *next);
        *next = expand_frame(run, at, module, address);
        sonde_map_set_pointer(&loader->frame_nodes, from, state, next);
    }
    return *next;
}

static struct position after_region(struct sonde_run *run, struct position at,
                                    struct sonde_node region)
{
    region.parent = at.node;
    /* With _FORTIFY_SOURCE, the C library's headers put a function of the same name in between. */
    if (run->functions[region.function].kind == SONDE_KIND_IO && run->nodes[at.node].inlined &&
        sonde_node_function(run, at.node)->name == run->functions[region.function].name)
        region.parent = run->nodes[at.node].parent;
    struct position next = {.node = node_id(run, region, 0)};
    const struct sonde_function *function = &run->functions[region.function];
    /* Where callbacks tell of a device's calls, those are measured as stretches. */
    if (sonde_kind_is_stretch(function->kind) || function->kind == SONDE_KIND_DEVICE_API)
        next.own = at.walked ? at.walked : at.own;
    else if (function->kind == SONDE_KIND_FUNCTION || function->kind == SONDE_KIND_LIBRARY)
        next.own = sonde_chain_extend(&run->loader->walks, 0, function->name);
    return next;
}

static struct position after_node(struct sonde_run *run, const struct definitions *defined,
                                  struct position at, const struct sonde_rec_node *entry)
{
    if (entry->kind == SONDE_NODE_FRAME)
        return after_frame(run, at, defined->modules[entry->ref], entry->address);
    if (entry->kind == SONDE_NODE_REGION)
        return after_region(run, at, defined->regions[entry->ref]);
    const char *name = entry->kind == SONDE_NODE_CUT ? "[cut]" : "[broken]";
    if (walk(run, &at, name))
        return at;
    return (struct position){.node = sonde_mark_node(run, at.node, name, entry->kind),
                             .walked = at.walked};
}

/* Names a region after the function at an address. */
static void name_region(struct sonde_run *run, struct sonde_node *region, uint32_t module,
                        uint64_t address)
{
    const struct sonde_location *locations = NULL;
    sonde_symbols_resolve(run->symbols, module, address, &locations);
    struct sonde_function function = run->functions[region->function];
    function.name = locations->function;
    *region = (struct sonde_node){.function = function_id(run, function),
                                  .module = module,
                                  .address = address,
                                  .location = *locations};
}

/* Names an OpenMP construct after its place, as in "omp parallel @ heat.c:42". */
static void place_region(struct sonde_run *run, struct sonde_node *region, uint32_t module,
                         uint64_t address)
{
    const struct sonde_location *locations = NULL;
    size_t count = sonde_symbols_resolve(run->symbols, module, address, &locations);
    const struct sonde_location *place = &locations[count - 1];
    struct sonde_function function = run->functions[region->function];
    const char *owner =
        place->named ? place->function : basename(sonde_symbols_module_path(run->symbols, module));
    char *name = place->file
                     ? sonde_format("%s @ %s:%u", function.name, basename(place->file), place->line)
                     : sonde_format("%s @ %s+0x%" PRIx64, function.name, owner, address);
    function.name = name;
    *region = (struct sonde_node){.function = function_id(run, function),
                                  .module = module,
                                  .address = address,
                                  .location = *place};
    free(name);
}

static const char *region_name(struct sonde_run *run, const struct sonde_rec_region *region)
{
    if (region->kind != SONDE_KIND_DEVICE || strncmp(region->name, "_Z", 2) != 0)
        return region->name;
    char *demangled = sonde_demangle(region->name, false);
    const char *name = sonde_pool_text(&run->loader->pool, demangled);
    free(demangled);
    return name;
}

static void add_module(struct definitions *defined, uint32_t module)
{
    defined->modules = sonde_grow(defined->modules, defined->module_count, sizeof module);
    defined->modules[defined->module_count++] = module;
}

static void add_region(struct definitions *defined, uint32_t function)
{
    defined->regions =
        sonde_grow(defined->regions, defined->region_count, sizeof *defined->regions);
    defined->regions[defined->region_count++].function = function;
}

static void add_position(struct definitions *defined, struct sonde_id_map *map, struct position at)
{
    defined->positions = sonde_grow(defined->positions, map->node_count, sizeof at);
    defined->positions[map->node_count] = at;
    map->nodes = sonde_grow(map->nodes, map->node_count, sizeof *map->nodes);
    map->hidings = sonde_grow(map->hidings, map->node_count, sizeof *map->hidings);
    map->nodes[map->node_count] = at.node;
    map->hidings[map->node_count++] = at.hiding;
}

struct sonde_id_map sonde_merge_tree(struct sonde_run *run, const struct sonde_record *record)
{
    struct definitions defined = {0};
    struct sonde_id_map map = {0};
    add_module(&defined, 0);
    add_region(&defined, 0);
    add_position(&defined, &map, (struct position){0});
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(record, entry));) {
        if (entry->type == SONDE_REC_MODULE) {
            add_module(&defined, sonde_symbols_module(run->symbols, (const void *)entry));
        } else if (entry->type == SONDE_REC_REGION) {
            const struct sonde_rec_region *region = (const void *)entry;
            struct sonde_function function = {region_name(run, region), SONDE_NODE_REGION,
                                              region->kind, region->call_class, false};
            add_region(&defined, function_id(run, function));
        } else if (entry->type == SONDE_REC_OPENMP_SITE) {
            const struct sonde_rec_openmp_site *site = (const void *)entry;
            place_region(run, &defined.regions[site->region], defined.modules[site->module],
                         site->address);
        } else if (entry->type == SONDE_REC_FUNCTION_SITE) {
            const struct sonde_rec_function_site *site = (const void *)entry;
            name_region(run, &defined.regions[site->region], defined.modules[site->module],
                        site->address);
            if (site->flags & SONDE_FUNCTION_CALLS_MISSED)
                run->functions[defined.regions[site->region].function].calls_missed = true;
        } else if (entry->type == SONDE_REC_NODE) {
            const struct sonde_rec_node *node = (const void *)entry;
            add_position(&defined, &map,
                         after_node(run, &defined, defined.positions[node->parent], node));
        }
    }
    free(defined.modules);
    free(defined.regions);
    free(defined.positions);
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
