#include "analysis/position.h"

#include "analysis/loader.h"
#include "analysis/nodes.h"

/* Whether a frame in this role is left out at the position, which then takes note of it. */
static bool hide(struct sonde_path_position *at, enum sonde_frame_role role, uint32_t module)
{
    bool in_library = at->hiding.role >= SONDE_FRAME_MPI;
    if (role == SONDE_FRAME_SHOWN || (role == SONDE_FRAME_SUPPORT && !in_library) ||
        (role == SONDE_FRAME_SYSTEM && !in_library && at->node))
        return false;
    if (role == SONDE_FRAME_START)
        *at = (struct sonde_path_position){.walked = at->walked};
    if (!in_library)
        at->hiding = (struct sonde_hiding){module, role};
    return true;
}

/* Adds a frame to the position's walk, and tells whether it is one of the region's own. */
static bool walk(struct sonde_run *run, struct sonde_path_position *at, const char *name)
{
    struct sonde_loader *loader = run->loader;
    at->walked =
        sonde_chain_extend(&loader->walks, at->walked, sonde_pool_text(&loader->pool, name));
    if (!sonde_chain_starts_with(&loader->walks, at->own, at->walked))
        at->own = 0;
    return at->own;
}

/* Only the innermost of a region's own frames matters, so each replaces the one before. */
static void enter_own_frame(struct sonde_run *run, struct sonde_path_position *at,
                            struct sonde_node frame, enum sonde_frame_role role, uint64_t place)
{
    at->hiding = (struct sonde_hiding){frame.module, role};
    if (role != SONDE_FRAME_SHOWN)
        return;
    const struct sonde_node *before = &run->nodes[at->node];
    frame.parent = before->own_frame ? before->parent : at->node;
    frame.function = before->function;
    frame.own_frame = true;
    frame.location.function = sonde_pool_text(&run->loader->pool, frame.location.function);
    at->node = sonde_node_id(run, frame, place);
}

/* Adds a node for each function at the address that is to be shown. */
static struct sonde_path_position after_frame(struct sonde_run *run, struct sonde_path_position at,
                                              uint32_t module, uint64_t address)
{
    const struct sonde_location *locations = NULL;
    size_t count = sonde_symbols_resolve(run->symbols, module, address, &locations);
    const char *module_path = module ? sonde_symbols_module_path(run->symbols, module) : "";
    uint32_t place = sonde_map_number(&run->loader->frames, module, address);
    /* Such a binary gets no lines, but the names that an older run has saved may have some. */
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
            node.function = sonde_function_id(
                run, (struct sonde_function){locations[i].function, SONDE_NODE_FRAME, 0, 0, false});
            node.inlined = inlined;
            at = (struct sonde_path_position){.node = sonde_node_id(run, node, place),
                                              .walked = at.walked};
        }
        inlined |= at.hiding.role == SONDE_FRAME_SHOWN;
    }
    return at;
}

static struct sonde_path_position after_region(struct sonde_run *run, struct sonde_path_position at,
                                               struct sonde_node region)
{
    region.parent = at.node;
    /* With _FORTIFY_SOURCE, the C library's headers put a function of the same name in between. */
    if (run->functions[region.function].kind == SONDE_KIND_IO && run->nodes[at.node].inlined &&
        sonde_node_function(run, at.node)->name == run->functions[region.function].name)
        region.parent = run->nodes[at.node].parent;
    struct sonde_path_position next = {.node = sonde_node_id(run, region, 0)};
    const struct sonde_function *function = &run->functions[region.function];
    /* Where callbacks tell of a device's calls, those are measured as stretches. */
    if (sonde_kind_is_stretch(function->kind) || function->kind == SONDE_KIND_DEVICE_API)
        next.own = at.walked ? at.walked : at.own;
    else if (function->kind == SONDE_KIND_FUNCTION || function->kind == SONDE_KIND_LIBRARY)
        next.own = sonde_chain_extend(&run->loader->walks, 0, function->name);
    return next;
}

struct sonde_path_position sonde_position_after(struct sonde_run *run,
                                                struct sonde_path_position at,
                                                const struct sonde_rec_node *entry, uint32_t ref)
{
    if (entry->kind == SONDE_NODE_FRAME)
        return after_frame(run, at, ref, entry->address);
    if (entry->kind == SONDE_NODE_REGION)
        return after_region(run, at, run->loader->regions[ref]);
    const char *name = entry->kind == SONDE_NODE_CUT ? "[cut]" : "[broken]";
    if (walk(run, &at, name))
        return at;
    return (struct sonde_path_position){
        .node = sonde_mark_id(run, (struct sonde_node){.parent = at.node}, name, entry->kind),
        .walked = at.walked};
}
