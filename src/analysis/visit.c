/* Hands out the records of a run, rank by rank, with their ids translated. */
#include "analysis/loader.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

struct visit {
    struct sonde_run *run;
    sonde_rank_visitor *visit;
    void *context;
    bool *visited; /* by index of rank */
};

static void add_open_call(struct sonde_rank_data *data, const struct sonde_id_map *map,
                          const struct sonde_rec_thread *thread)
{
    const struct sonde_process *process = map->process;
    const struct sonde_rec_header *header = &process->header;
    /* A live thread can be inside a node that was added after the record was copied. */
    uint32_t node = thread->inside < map->node_count ? map->nodes[thread->inside] : 0;
    if (!sonde_node_is_region(data->run, node))
        return;
    uint64_t begin = sonde_rec_active_ticks(header, thread->entered);
    uint64_t end = sonde_rec_active_ticks(header, process->end_ticks);
    if (begin < header->reset_at)
        begin = header->reset_at;
    data->open_calls =
        sonde_grow(data->open_calls, data->open_call_count, sizeof *data->open_calls);
    data->open_calls[data->open_call_count++] = (struct sonde_open_call){
        .node = node,
        .thread = process->first_thread + thread->id - 1,
        .time =
            thread->entered && end > begin ? (double)(end - begin) * header->seconds_per_tick : 0};
}

static void add_tally(struct sonde_run *run, struct sonde_rank_data *data,
                      const struct sonde_id_map *map, const struct sonde_rec_tally *entry)
{
    bool credits_another = entry->entry.type == SONDE_REC_CALLS && entry->key;
    uint32_t thread = credits_another ? (uint32_t)entry->key : entry->thread;
    bool is_work = entry->entry.type == SONDE_REC_SAMPLES && entry->key == SONDE_SAMPLE_WORK;
    uint32_t node = is_work ? sonde_sampled_node(run, map, entry->node) : map->nodes[entry->node];
    data->tallies = sonde_grow(data->tallies, data->tally_count, sizeof *data->tallies);
    data->tallies[data->tally_count++] =
        (struct sonde_tally){entry, map->process, node, map->process->first_thread + thread - 1};
}

static void add_process(struct sonde_run *run, struct sonde_rank_data *data,
                        const struct sonde_process *process, const struct sonde_rec_header *header)
{
    struct sonde_record record = {.header = header, .file = process->file};
    struct sonde_id_map map = sonde_merge_tree(run, &record);
    map.process = process;
    data->maps = sonde_grow(data->maps, data->map_count, sizeof map);
    data->maps[data->map_count++] = map;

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
                add_tally(run, data, &map, tally);
        }
    }
    free(current);
}

/* Visits the rank if all of its records are in memory. */
static bool try_rank(struct visit *visit, const struct sonde_rank *rank)
{
    for (const struct sonde_process *process = rank->process; process; process = process->next) {
        if (!process->copy)
            return false;
    }
    struct sonde_rank_data data = {.run = visit->run, .rank = rank};
    for (const struct sonde_process *process = rank->process; process; process = process->next)
        add_process(visit->run, &data, process, process->copy);
    visit->visit(visit->context, &data);
    visit->visited[rank - visit->run->ranks] = true;
    for (size_t i = 0; i < data.map_count; i++) {
        free(data.maps[i].nodes);
        free(data.maps[i].hidings);
    }
    free(data.maps);
    free(data.tallies);
    free(data.open_calls);
    return true;
}

static bool take_record(void *context, const struct sonde_record *record, struct sonde_error *error)
{
    (void)error;
    struct visit *visit = context;
    const struct sonde_rec_header *header = record->header;
    struct sonde_process *process =
        sonde_map_get_pointer(&visit->run->loader->process_by_id, header->id, header->size);
    if (!process || !process->rank || process->copy ||
        visit->visited[process->rank - visit->run->ranks] ||
        process->digest != sonde_record_digest(record))
        return true;
    process->copy = memcpy(sonde_calloc(1, header->size), header, header->size);
    if (!try_rank(visit, process->rank))
        return true;
    for (process = process->rank->process; process; process = process->next) {
        if (!process->kept) {
            free(process->copy);
            process->copy = NULL;
        }
    }
    return true;
}

/* The first reading has reported it. */
static void ignore_damage(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static bool visit_from_files(struct visit *visit, struct sonde_error *error)
{
    const struct sonde_run *run = visit->run;
    struct sonde_record_visitor visitor = {
        .record = take_record, .damage = ignore_damage, .context = visit};
    if (!sonde_records_read(run->directory, &visitor, error))
        return false;
    for (size_t i = 0; i < run->rank_count; i++) {
        if (!visit->visited[i])
            return sonde_fail(error, "%s changed while it was being read; try again",
                              run->ranks[i].process->file);
    }
    return true;
}

bool sonde_run_visit(struct sonde_run *run, sonde_rank_visitor *visit, void *context,
                     struct sonde_error *error)
{
    struct visit state = {run, visit, context, sonde_calloc(run->rank_count, sizeof(bool))};
    bool done = true;
    for (size_t i = 0; i < run->rank_count; i++)
        done &= try_rank(&state, &run->ranks[i]);
    done = done || visit_from_files(&state, error);
    free(state.visited);
    return done;
}

uint64_t sonde_record_digest(const struct sonde_record *record)
{
    const uint64_t *words = (const void *)record->header;
    uint64_t digest = 0;
    for (size_t i = 0; i < record->header->size / sizeof *words; i++)
        digest = sonde_hash_spread(digest ^ (digest >> 32)) + words[i];
    return digest;
}
