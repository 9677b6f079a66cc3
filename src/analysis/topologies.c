#include "analysis/annotations.h"

#include "base/alloc.h"
#include "record/reader.h"

#include <stdlib.h>
#include <string.h>

struct reading {
    struct sonde_run *run;
    struct sonde_topologies *topologies;
    struct sonde_map numbers; /* from 1, by name and axes */
    struct sonde_map locals;  /* those numbers, by process and id */
};

static bool is_whole(const struct sonde_rec_topology *entry)
{
    size_t size = sonde_entry_size(&entry->entry);
    if (size <= sizeof *entry || !memchr(entry->name, 0, size - sizeof *entry) ||
        !entry->axis_count || entry->axis_count > SONDE_MAX_AXES)
        return false;
    for (size_t i = 0; i < entry->axis_count; i++) {
        if (!entry->axes[i].size || entry->axes[i].name[SONDE_AXIS_NAME_SIZE - 1])
            return false;
    }
    return true;
}

static bool add_topology(struct reading *reading, const struct sonde_process *process,
                         const struct sonde_rec_topology *entry)
{
    if (!is_whole(entry))
        return false;
    struct sonde_topologies *topologies = reading->topologies;
    size_t axes_size = entry->axis_count * sizeof *entry->axes;
    const char *name = sonde_pool_text(&topologies->pool, entry->name);
    uint32_t number = sonde_map_number(&reading->numbers, (uintptr_t)name,
                                       sonde_hash_bytes(0, entry->axes, axes_size));
    if (number > topologies->count) {
        topologies->list =
            sonde_grow(topologies->list, topologies->count, sizeof *topologies->list);
        struct sonde_topology *topology = &topologies->list[topologies->count++];
        topology->name = name;
        topology->axis_count = entry->axis_count;
        memcpy(topology->axes, entry->axes, axes_size);
    }
    sonde_map_set(&reading->locals, (uintptr_t)process, entry->id, number);
    return true;
}

static bool add_position(struct reading *reading, const struct sonde_process *process,
                         const struct sonde_rec_position *entry)
{
    if (sonde_entry_size(&entry->entry) < sizeof *entry || !entry->thread ||
        entry->thread > process->thread_count)
        return false;
    uint64_t number = sonde_map_get(&reading->locals, (uintptr_t)process, entry->topology);
    if (!number)
        return false;
    struct sonde_topology *topology = &reading->topologies->list[number - 1];
    struct sonde_position position = {
        process->rank, process->first_thread + entry->thread - 1, {0}};
    for (size_t i = 0; i < topology->axis_count; i++) {
        if (entry->coordinates[i] >= topology->axes[i].size)
            return false;
        position.coordinates[i] = entry->coordinates[i];
    }
    topology->positions =
        sonde_grow(topology->positions, topology->position_count, sizeof position);
    topology->positions[topology->position_count++] = position;
    return true;
}

static void read_rank(void *context, const struct sonde_rank_data *data)
{
    struct reading *reading = context;
    for (size_t i = 0; i < data->map_count; i++) {
        const struct sonde_process *process = data->maps[i].process;
        struct sonde_record record = {.header = process->copy};
        for (const struct sonde_rec_entry *entry = NULL;
             (entry = sonde_record_next(&record, entry));) {
            const void *whole = entry;
            if ((entry->type == SONDE_REC_TOPOLOGY && !add_topology(reading, process, whole)) ||
                (entry->type == SONDE_REC_POSITION && !add_position(reading, process, whole)))
                sonde_run_warn(reading->run, "a damaged part of a topology of %s was left out",
                               process->file);
        }
    }
}

static int compare_positions(const void *left, const void *right)
{
    const struct sonde_position *a = left;
    const struct sonde_position *b = right;
    int order = SONDE_COMPARE(a->rank->number, b->rank->number);
    return order ? order : SONDE_COMPARE(a->thread, b->thread);
}

static int compare_topologies(const void *left, const void *right)
{
    const struct sonde_topology *a = left;
    const struct sonde_topology *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : memcmp(a->axes, b->axes, sizeof a->axes);
}

bool sonde_topologies_read(struct sonde_run *run, struct sonde_topologies *topologies,
                           struct sonde_error *error)
{
    struct reading reading = {.run = run, .topologies = topologies};
    bool read =
        (!sonde_run_has(run, SONDE_REC_TOPOLOGY) && !sonde_run_has(run, SONDE_REC_POSITION)) ||
        sonde_run_visit(run, read_rank, &reading, error);
    sonde_map_free(&reading.numbers);
    sonde_map_free(&reading.locals);
    for (size_t i = 0; i < topologies->count; i++) {
        struct sonde_topology *topology = &topologies->list[i];
        if (topology->position_count)
            qsort(topology->positions, topology->position_count, sizeof *topology->positions,
                  compare_positions);
    }
    if (topologies->count)
        qsort(topologies->list, topologies->count, sizeof *topologies->list, compare_topologies);
    return read;
}

void sonde_topologies_free(struct sonde_topologies *topologies)
{
    for (size_t i = 0; i < topologies->count; i++)
        free(topologies->list[i].positions);
    free(topologies->list);
    sonde_pool_free(&topologies->pool);
    *topologies = (struct sonde_topologies){0};
}
