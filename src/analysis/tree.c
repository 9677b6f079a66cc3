/* Merges the call trees of the processes into the run's.
 *
 * Three maps remember what earlier records led to, so that a further one costs a look-up for each
 * entry: `meanings` has modules and regions by their contents, `moves` the position and the node
 * that a node's entry leads to from its parent's, and `marks` the marks below nodes. */
#include "analysis/loader.h"
#include "analysis/nodes.h"
#include "analysis/position.h"
#include "base/alloc.h"
#include "record/format_function.h"
#include "record/format_openmp.h"

#include <stdlib.h>

struct sonde_tree_position {
    struct sonde_path_position at;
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

uint32_t sonde_mark_node(struct sonde_translation *translation, uint32_t parent, const char *name,
                         uint8_t node_kind)
{
    struct sonde_map *marks = &translation->run->loader->marks;
    uint32_t node = (uint32_t)sonde_map_get(marks, parent, (uintptr_t)name);
    if (!node && may_add(translation)) {
        node =
            sonde_mark_id(translation->run, (struct sonde_node){.parent = parent}, name, node_kind);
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
            sonde_mark_id(translation->run, node, names[local ? hiding.role : SONDE_FRAME_SONDE],
                          SONDE_NODE_LIBRARY);
    }
    return position->sampled;
}

static uint32_t new_region(struct sonde_loader *loader, struct sonde_node region)
{
    loader->regions = sonde_grow(loader->regions, loader->region_count, sizeof region);
    loader->regions[loader->region_count] = region;
    return (uint32_t)loader->region_count++;
}

static uint32_t new_position(struct sonde_loader *loader, struct sonde_tree_position position)
{
    loader->positions =
        sonde_grow(loader->positions, loader->position_count, sizeof *loader->positions);
    loader->positions[loader->position_count] = position;
    return (uint32_t)loader->position_count++;
}

void sonde_start_tree(struct sonde_run *run)
{
    run->functions = sonde_grow(NULL, run->function_count++, sizeof *run->functions);
    run->nodes = sonde_grow(NULL, run->node_count++, sizeof *run->nodes);
    run->paths = sonde_grow(NULL, run->path_count++, sizeof *run->paths);
    new_region(run->loader, (struct sonde_node){0});
    new_position(run->loader, (struct sonde_tree_position){0});
}

static uint32_t define(struct sonde_run *run, const struct sonde_rec_entry *entry)
{
    if (entry->type == SONDE_REC_MODULE)
        return sonde_symbols_module(run->symbols, (const void *)entry);
    return new_region(run->loader, sonde_region_node(run, (const void *)entry));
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
        region = (site.is_construct ? sonde_construct_at : sonde_function_at)(run, region.function,
                                                                              module, site.address);
        run->functions[region.function].calls_missed |= site.calls_missed;
        id = new_region(run->loader, region);
        sonde_map_set(&run->loader->meanings, subject, place, id);
    }
    defined->regions[site.region] = id;
}

/* The position and the node that a move leads to, or 0. For long stretches, ranks meet their paths
 * in the order in which the first rank did, and then no search is needed. */
static uint64_t known_move(const struct sonde_loader *loader, const struct sonde_id_map *map,
                           uint64_t move, uint64_t address)
{
    const uint32_t *latest = &map->positions[map->node_count - 1];
    uint32_t next = *latest + 1;
    if (map->node_count > 1 && latest[-1] + 1 == *latest && next < loader->position_count) {
        const struct sonde_tree_position *guess = &loader->positions[next];
        if (guess->move == move && guess->address == address)
            return sonde_pair(next, guess->at.node);
    }
    return sonde_map_get(&loader->moves, move, address);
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
    uint64_t reached = known_move(loader, map, move, address);
    if (!reached && may_add(translation)) {
        struct sonde_path_position at =
            sonde_position_after(translation->run, loader->positions[from].at, entry, ref);
        uint32_t to = new_position(loader, (struct sonde_tree_position){at, move, address, 0});
        reached = sonde_pair(to, at.node);
        sonde_map_set(&loader->moves, move, address, reached);
    }
    map->positions[map->node_count] = (uint32_t)(reached >> 32);
    map->nodes[map->node_count++] = (uint32_t)reached;
    /* The rank's samples and its profile will want these, and a large tree is not in the cache. */
    __builtin_prefetch(&loader->positions[reached >> 32]);
    __builtin_prefetch(&translation->run->nodes[(uint32_t)reached]);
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
