/* Merges the call trees of the processes into the run's.
 *
 * Three maps remember what earlier records led to, so that a further one costs a look-up for each
 * entry: `meanings` has modules and regions by their contents, `moves` the position that a node's
 * entry leads to from its parent's, and `marks` the marks below nodes. */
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

struct sonde_tree_position {
    struct position at;
    uint64_t move, address; /* its key in `moves` */
    uint32_t sampled;       /* the node for samples that fall here, once one has */
};

/* A record's modules and regions in the run's terms, by its own ids. */
struct definitions {
    uint32_t *modules;
    uint32_t *regions; /* indexes into the loader's */
    size_t module_count, region_count;
};

/* Asks for leave to add to the run. */
static bool may_add(struct sonde_translation *translation)
{
    translation->missed |= translation->shared;
    return !translation->shared;
}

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

uint32_t sonde_mark_node(struct sonde_translation *translation, uint32_t parent, const char *name,
                         uint8_t node_kind)
{
    struct sonde_map *marks = &translation->run->loader->marks;
    uint32_t node = (uint32_t)sonde_map_get(marks, parent, (uintptr_t)name);
    if (!node && may_add(translation)) {
        node = mark_node(translation->run, (struct sonde_node){.parent = parent}, name, node_kind);
        sonde_map_set(marks, parent, (uintptr_t)name, node);
    }
    return node;
}

uint32_t sonde_sampled_node(struct sonde_translation *translation, const struct sonde_id_map *map,
                            uint32_t local)
{
    static const char *const names[] = {
        [SONDE_FRAME_START] = "[C library]",       [SONDE_FRAME_SYSTEM] = "[C library]",
        [SONDE_FRAME_SONDE] = "[sonde]",           [SONDE_FRAME_MPI] = "[MPI library]",
        [SONDE_FRAME_OPENMP] = "[OpenMP runtime]", [SONDE_FRAME_DEVICE] = "[device runtime]",
        [SONDE_FRAME_KOKKOS] = "[Kokkos]"};
    struct sonde_tree_position *position =
        &translation->run->loader->positions[map->positions[local]];
    struct sonde_hiding hiding = position->at.hiding;
    if (local && hiding.role == SONDE_FRAME_SHOWN)
        return map->nodes[local];
    if (!position->sampled && may_add(translation)) {
        struct sonde_node node = {.parent = map->nodes[local], .module = hiding.module};
        position->sampled =
            mark_node(translation->run, node, names[local ? hiding.role : SONDE_FRAME_SONDE],
                      SONDE_NODE_LIBRARY);
    }
    return position->sampled;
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
static struct position after_frame(struct sonde_run *run, struct position at, uint32_t module,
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

/* `ref` is in the run's terms. */
static struct position after_node(struct sonde_run *run, struct position at,
                                  const struct sonde_rec_node *entry, uint32_t ref)
{
    if (entry->kind == SONDE_NODE_FRAME)
        return after_frame(run, at, ref, entry->address);
    if (entry->kind == SONDE_NODE_REGION)
        return after_region(run, at, run->loader->regions[ref]);
    const char *name = entry->kind == SONDE_NODE_CUT ? "[cut]" : "[broken]";
    if (walk(run, &at, name))
        return at;
    return (struct position){
        .node = mark_node(run, (struct sonde_node){.parent = at.node}, name, entry->kind),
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

static uint32_t new_region(struct sonde_loader *loader, struct sonde_node region)
{
    loader->regions = sonde_grow(loader->regions, loader->region_count, sizeof region);
    loader->regions[loader->region_count] = region;
    return (uint32_t)loader->region_count++;
}

static uint32_t new_position(struct sonde_loader *loader, struct position at)
{
    loader->positions =
        sonde_grow(loader->positions, loader->position_count, sizeof *loader->positions);
    loader->positions[loader->position_count].at = at;
    return (uint32_t)loader->position_count++;
}

void sonde_start_tree(struct sonde_run *run)
{
    run->functions = sonde_grow(NULL, run->function_count++, sizeof *run->functions);
    run->nodes = sonde_grow(NULL, run->node_count++, sizeof *run->nodes);
    run->paths = sonde_grow(NULL, run->path_count++, sizeof *run->paths);
    new_region(run->loader, (struct sonde_node){0});
    new_position(run->loader, (struct position){0});
}

static uint32_t define(struct sonde_run *run, const struct sonde_rec_entry *entry)
{
    if (entry->type == SONDE_REC_MODULE)
        return sonde_symbols_module(run->symbols, (const void *)entry);
    const struct sonde_rec_region *region = (const void *)entry;
    struct sonde_function function = {region_name(run, region), SONDE_NODE_REGION, region->kind,
                                      region->call_class, false};
    struct sonde_node node = {.function = function_id(run, function)};
    if (region->kind == SONDE_KIND_LIBRARY && is_mangled(region))
        node.location.linkage_name = sonde_pool_text(&run->loader->pool, region->name);
    return new_region(run->loader, node);
}

/* Of a module or a region, whose first word holds its type, size and id. */
static void add_definition(struct sonde_translation *translation, uint32_t **ids, size_t *count,
                           const struct sonde_rec_entry *entry)
{
    struct sonde_map *meanings = &translation->run->loader->meanings;
    uint64_t contents = 0;
    for (size_t i = 1; i < entry->words; i++)
        contents = sonde_hash_add(contents, ((const uint64_t *)(const void *)entry)[i]);
    uint32_t id = (uint32_t)sonde_map_get(meanings, entry->type, contents);
    if (!id && may_add(translation)) {
        id = define(translation->run, entry);
        sonde_map_set(meanings, entry->type, contents, id);
    }
    *ids = sonde_grow(*ids, *count, sizeof id);
    (*ids)[(*count)++] = id;
}

/* What either type of entry says about a region's place. */
struct site {
    uint32_t region, module;
    uint64_t address;
    bool is_construct, calls_missed;
};

static void add_site(struct sonde_translation *translation, struct definitions *defined,
                     struct site site)
{
    struct sonde_run *run = translation->run;
    uint32_t module = defined->modules[site.module];
    uint64_t subject = sonde_pair(defined->regions[site.region], module);
    uint64_t place = sonde_hash_add(site.address, sonde_pair(site.is_construct, site.calls_missed));
    uint32_t id = (uint32_t)sonde_map_get(&run->loader->meanings, subject, place);
    if (!id && may_add(translation)) {
        struct sonde_node region = run->loader->regions[defined->regions[site.region]];
        (site.is_construct ? place_region : name_region)(run, &region, module, site.address);
        run->functions[region.function].calls_missed |= site.calls_missed;
        id = new_region(run->loader, region);
        sonde_map_set(&run->loader->meanings, subject, place, id);
    }
    defined->regions[site.region] = id;
}

static void add_node(struct sonde_translation *translation, const struct definitions *defined,
                     struct sonde_id_map *map, const struct sonde_rec_node *entry)
{
    struct sonde_loader *loader = translation->run->loader;
    bool is_frame = entry->kind == SONDE_NODE_FRAME;
    uint32_t ref = is_frame                           ? defined->modules[entry->ref]
                   : entry->kind == SONDE_NODE_REGION ? defined->regions[entry->ref]
                                                      : 0;
    uint32_t from = map->positions[entry->parent];
    uint64_t move = sonde_pair(from, ref << 4U | entry->kind);
    uint64_t address = is_frame ? entry->address : 0;
    /* Ranks mostly meet their paths in the same order, and this guess spares a cache miss. */
    uint32_t to = map->positions[map->node_count - 1] + 1;
    if (to == loader->position_count || loader->positions[to].move != move ||
        loader->positions[to].address != address)
        to = (uint32_t)sonde_map_get(&loader->moves, move, address);
    if (!to && may_add(translation)) {
        to = new_position(loader,
                          after_node(translation->run, loader->positions[from].at, entry, ref));
        loader->positions[to].move = move;
        loader->positions[to].address = address;
        sonde_map_set(&loader->moves, move, address, to);
    }
    map->positions[map->node_count] = to;
    map->nodes[map->node_count++] = loader->positions[to].at.node;
}

static void add_entry(struct sonde_translation *translation, struct definitions *defined,
                      struct sonde_id_map *map, const struct sonde_rec_entry *entry)
{
    if (entry->type == SONDE_REC_NODE) {
        add_node(translation, defined, map, (const void *)entry);
    } else if (entry->type == SONDE_REC_MODULE) {
        add_definition(translation, &defined->modules, &defined->module_count, entry);
    } else if (entry->type == SONDE_REC_REGION) {
        add_definition(translation, &defined->regions, &defined->region_count, entry);
    } else if (entry->type == SONDE_REC_OPENMP_SITE) {
        const struct sonde_rec_openmp_site *site = (const void *)entry;
        add_site(translation, defined,
                 (struct site){site->region, site->module, site->address, true, false});
    } else if (entry->type == SONDE_REC_FUNCTION_SITE) {
        const struct sonde_rec_function_site *site = (const void *)entry;
        add_site(translation, defined,
                 (struct site){site->region, site->module, site->address, false,
                               site->flags & SONDE_FUNCTION_CALLS_MISSED});
    }
}

struct sonde_id_map sonde_merge_tree(struct sonde_translation *translation,
                                     const struct sonde_record *record)
{
    struct definitions defined = {sonde_grow(NULL, 0, sizeof(uint32_t)),
                                  sonde_grow(NULL, 0, sizeof(uint32_t)), 1, 1};
    size_t most_nodes = 1 + record->header->size / sizeof(struct sonde_rec_node);
    struct sonde_id_map map = {.nodes = sonde_allocate(most_nodes, sizeof *map.nodes),
                               .positions = sonde_allocate(most_nodes, sizeof *map.positions),
                               .node_count = 1};
    map.nodes[0] = map.positions[0] = 0;
    for (const struct sonde_rec_entry *entry = NULL;
         !translation->missed && (entry = sonde_record_next(record, entry));)
        add_entry(translation, &defined, &map, entry);
    free(defined.modules);
    free(defined.regions);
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
