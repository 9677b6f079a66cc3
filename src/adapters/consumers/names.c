#include "adapters/consumers/names.h"

#include "base/lock.h"
#include "record/reader.h"
#include "runtime/store.h"

static struct names {
    struct sonde_lock lock;
    const struct sonde_rec_entry *last_read;
    struct sonde_map regions; /* by SONDE_REC_REGION or SONDE_REC_NODE, and the id */
} names;

static void read_new_entries(void)
{
    const struct sonde_record record = {.header = sonde_store_header()};
    const struct sonde_rec_entry *entry;
    while ((entry = sonde_record_next(&record, names.last_read))) {
        atomic_thread_fence(memory_order_acquire);
        const struct sonde_rec_region *region = (const struct sonde_rec_region *)entry;
        const struct sonde_rec_node *node = (const struct sonde_rec_node *)entry;
        uint64_t of_node = entry->type == SONDE_REC_NODE && node->kind == SONDE_NODE_REGION
                               ? sonde_map_get(&names.regions, SONDE_REC_REGION, node->ref)
                               : 0;
        if (of_node)
            sonde_map_put(&names.regions, SONDE_REC_NODE, node->id, of_node);
        else if (entry->type == SONDE_REC_REGION)
            sonde_map_put(&names.regions, SONDE_REC_REGION, region->id, (uintptr_t)region);
        names.last_read = entry;
    }
}

const struct sonde_rec_region *sonde_consumers_region(struct sonde_thread *thread, uint32_t node)
{
    uint64_t region = sonde_map_get(&thread->memo, (uintptr_t)&names, node);
    if (!region) {
        sonde_lock(&names.lock);
        read_new_entries();
        region = sonde_map_get(&names.regions, SONDE_REC_NODE, node);
        sonde_unlock(&names.lock);
        if (region)
            sonde_thread_remember(thread, (uintptr_t)&names, node, region);
    }
    return (const struct sonde_rec_region *)region;
}

void sonde_consumers_forget_names(void)
{
    names = (struct names){0};
}
