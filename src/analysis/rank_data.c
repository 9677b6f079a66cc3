/* Translates the records of one rank into the run's terms. */
#include "analysis/loader.h"

#include "analysis/active_time.h"
#include "base/alloc.h"

#include <stdlib.h>

static void add_open_call(struct sonde_rank_data *data, const struct sonde_id_map *map,
                          const struct sonde_rec_thread *thread)
{
    const struct sonde_process *process = map->process;
    /* A live thread can be inside a node that was added after the record was copied. */
    uint32_t node = thread->inside < map->node_count ? map->nodes[thread->inside] : 0;
    if (!sonde_node_is_region(data->run, node))
        return;
    uint64_t begin = sonde_rec_active_ticks(&process->header, thread->entered);
    data->open_calls =
        sonde_grow(data->open_calls, data->open_call_count, sizeof *data->open_calls);
    data->open_calls[data->open_call_count++] = (struct sonde_open_call){
        .node = node,
        .thread = process->first_thread + thread->id - 1,
        .time =
            thread->entered ? sonde_active_seconds(process, begin, sonde_active_end(process)) : 0};
}

static void add_tally(struct sonde_translation *translation, const struct sonde_id_map *map,
                      const struct sonde_rec_tally *entry)
{
    struct sonde_rank_data *data = &translation->data;
    bool credits_another = entry->entry.type == SONDE_REC_CALLS && entry->key;
    uint32_t thread = credits_another ? (uint32_t)entry->key : entry->thread;
    bool is_work = entry->entry.type == SONDE_REC_SAMPLES && entry->key == SONDE_SAMPLE_WORK;
    uint32_t node =
        is_work ? sonde_sampled_node(translation, map, entry->node) : map->nodes[entry->node];
    data->tallies[data->tally_count++] =
        (struct sonde_tally){entry, map->process, node, map->process->first_thread + thread - 1};
}

static void add_process(struct sonde_translation *translation, const struct sonde_process *process)
{
    struct sonde_rank_data *data = &translation->data;
    const struct sonde_rec_header *header = process->copy;
    struct sonde_record record = {.header = header, .file = process->file};
    struct sonde_id_map map = sonde_merge_tree(translation, &record);
    map.process = process;
    data->maps = sonde_grow(data->maps, data->map_count, sizeof map);
    data->maps[data->map_count++] = map;
    if (translation->missed)
        return;

    bool *current = sonde_calloc(process->thread_count + 1, sizeof *current);
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(&record, entry));) {
        const void *body = entry;
        if (entry->type == SONDE_REC_THREAD) {
            const struct sonde_rec_thread *thread = body;
            current[thread->id] = thread->generation == header->generation;
            add_open_call(data, &map, thread);
        } else if (entry->type >= SONDE_REC_FIRST_TALLY) {
            const struct sonde_rec_tally *tally = body;
            if (current[tally->thread])
                add_tally(translation, &map, tally);
        }
    }
    free(current);
}

void sonde_translate_rank(struct sonde_translation *translation)
{
    struct sonde_rank_data *data = &translation->data;
    size_t bytes = 0;
    for (const struct sonde_process *process = data->rank->process; process;
         process = process->next)
        bytes += process->header.size;
    data->translation = translation;
    data->tallies = sonde_allocate(bytes / sizeof(struct sonde_rec_tally), sizeof *data->tallies);
    for (const struct sonde_process *process = data->rank->process; process && !translation->missed;
         process = process->next)
        add_process(translation, process);
}

void sonde_translation_clear(struct sonde_translation *translation)
{
    struct sonde_rank_data *data = &translation->data;
    for (size_t i = 0; i < data->map_count; i++) {
        free(data->maps[i].nodes);
        free(data->maps[i].positions);
    }
    free(data->maps);
    free(data->tallies);
    free(data->open_calls);
    free(translation->profile.steps);
    *translation = (struct sonde_translation){.run = translation->run,
                                              .data = {.run = data->run, .rank = data->rank}};
}
