#include "analysis/annotations.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

static int compare_metadata(const void *left, const void *right)
{
    const struct sonde_metadatum *a = left;
    const struct sonde_metadatum *b = right;
    int order = strcmp(a->name, b->name);
    order = order ? order : strverscmp(a->value, b->value);
    return order ? order : SONDE_COMPARE(a->rank->number, b->rank->number);
}

struct metadata {
    struct sonde_metadatum *list;
    size_t count;
    struct sonde_map taken; /* by rank and name */
};

static void add_metadata(struct metadata *metadata, const struct sonde_process *process)
{
    size_t prefix = strlen(SONDE_METADATA_PREFIX);
    for (size_t i = process->property_count; i-- > 0;) {
        const struct sonde_property *property = &process->properties[i];
        if (strncmp(property->name, SONDE_METADATA_PREFIX, prefix) != 0)
            continue;
        uint64_t name = sonde_hash_bytes(0, property->name, strlen(property->name));
        if (sonde_map_number(&metadata->taken, process->rank->number, name) <= metadata->count)
            continue;
        metadata->list = sonde_grow(metadata->list, metadata->count, sizeof *metadata->list);
        metadata->list[metadata->count++] =
            (struct sonde_metadatum){property->name + prefix, property->value, process->rank};
    }
}

struct sonde_metadatum *sonde_metadata_read(const struct sonde_run *run, size_t *count)
{
    struct metadata metadata = {0};
    for (size_t i = 0; i < run->rank_count; i++) {
        for (const struct sonde_process *process = run->ranks[i].process; process;
             process = process->next)
            add_metadata(&metadata, process);
    }
    sonde_map_free(&metadata.taken);
    if (metadata.count)
        qsort(metadata.list, metadata.count, sizeof *metadata.list, compare_metadata);
    *count = metadata.count;
    return metadata.list;
}
