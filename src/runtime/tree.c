#include "runtime/tree.h"

#include "base/lock.h"
#include "base/map.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <string.h>

/* Bounds the memory of a program whose recursion makes ever new paths. */
enum {
    MAX_NODES = 60000
};

static struct tree {
    struct sonde_lock lock;
    struct sonde_map regions; /* by address */
    struct sonde_map nodes;   /* by parent, kind, ref and address */
} tree;

void sonde_tree_forget(void)
{
    tree = (struct tree){0};
}

static uint32_t define_region(const struct sonde_region *region)
{
    uint32_t id = 0;
    size_t length = strlen(region->name);
    struct sonde_rec_region *entry =
        sonde_store_begin(SONDE_REC_REGION, sizeof *entry + length + 1, &id);
    if (!entry)
        return 0;
    entry->id = id;
    entry->kind = region->kind;
    entry->call_class = region->call_class;
    memcpy(entry->name, region->name, length);
    sonde_store_commit();
    sonde_map_put(&tree.regions, (uintptr_t)region, 0, id);
    return id;
}

uint32_t sonde_tree_region(const struct sonde_region *region)
{
    sonde_lock(&tree.lock);
    uint32_t id = sonde_map_get(&tree.regions, (uintptr_t)region, 0);
    if (!id)
        id = define_region(region);
    sonde_unlock(&tree.lock);
    return id;
}

static uint64_t key_of(struct sonde_rec_node node)
{
    return (uint64_t)node.parent << 32 | (uint64_t)node.kind << 28 | node.ref;
}

static uint32_t child(struct sonde_rec_node node, bool may_add)
{
    node.id = sonde_map_get(&tree.nodes, key_of(node), node.address);
    if (node.id || !may_add)
        return node.id;
    struct sonde_rec_node *entry = sonde_store_begin(SONDE_REC_NODE, sizeof *entry, &node.id);
    if (!entry)
        return 0;
    node.entry = entry->entry;
    *entry = node;
    sonde_store_commit();
    sonde_map_put(&tree.nodes, key_of(node), node.address, node.id);
    return node.id;
}

static uint32_t frame_child(uint32_t parent, struct sonde_stack_frame frame, bool may_add)
{
    struct sonde_rec_node node = {
        .parent = parent, .kind = SONDE_NODE_FRAME, .ref = frame.module, .address = frame.address};
    return child(node, may_add);
}

static uint32_t marker_child(uint32_t parent, enum sonde_node_kind kind)
{
    return child((struct sonde_rec_node){.parent = parent, .kind = kind}, true);
}

uint32_t sonde_tree_call(uint32_t parent, const struct sonde_region *region)
{
    uint32_t ref = sonde_tree_region(region);
    if (!ref)
        return 0;
    sonde_lock(&tree.lock);
    uint32_t node = child(
        (struct sonde_rec_node){.parent = parent, .kind = SONDE_NODE_REGION, .ref = ref}, true);
    sonde_unlock(&tree.lock);
    return node;
}

/* The record's last quarter is kept for totals, which matter more than whole paths. */
static bool has_room_for_paths(void)
{
    return tree.nodes.count < MAX_NODES &&
           __atomic_load_n(&sonde_store_header()->size, __ATOMIC_RELAXED) <
               sonde_process_options()->record_limit / 4 * 3;
}

static uint32_t whole_stack(uint32_t node, const struct sonde_stack *stack)
{
    if (stack->end == SONDE_STACK_CUT || stack->end == SONDE_STACK_BROKEN) {
        node =
            marker_child(node, stack->end == SONDE_STACK_CUT ? SONDE_NODE_CUT : SONDE_NODE_BROKEN);
        if (!node)
            return 0;
    }
    bool may_add = has_room_for_paths();
    for (size_t i = stack->depth; i-- > 0;) {
        node = frame_child(node, stack->frames[i], may_add);
        if (!node)
            return 0;
    }
    return node;
}

uint32_t sonde_tree_stack(uint32_t parent, const struct sonde_stack *stack)
{
    sonde_lock(&tree.lock);
    uint32_t node = whole_stack(parent, stack);
    bool cut = !node && stack->depth;
    if (cut && (node = marker_child(parent, SONDE_NODE_CUT)))
        node = frame_child(node, stack->frames[0], true);
    sonde_unlock(&tree.lock);
    if (cut)
        sonde_store_flag(SONDE_PROCESS_PATHS_CUT);
    return node;
}
