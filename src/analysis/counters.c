#include "analysis/counter_index.h"

#include "base/alloc.h"
#include "record/format_user.h"
#include "record/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What one total is made of. */
struct part {
    struct sonde_counter_total total;
    bool failed, is_of_ranks;
    double area, span;
    uint64_t last_end;
};

struct reading {
    struct sonde_counters *counters;
    struct part *parts;
    size_t part_count;
};

static bool split_texts(const struct sonde_rec_counter *entry, const char **texts)
{
    const char *end = (const char *)entry + sonde_entry_size(&entry->entry);
    const char *text = entry->texts;
    for (size_t i = 0; i < SONDE_COUNTER_TEXTS; i++) {
        const char *nul = text < end ? memchr(text, 0, (size_t)(end - text)) : NULL;
        if (!nul)
            return false;
        texts[i] = text;
        text = nul + 1;
    }
    return entry->scope <= SONDE_SCOPE_HOST && isfinite(entry->scale) && isfinite(entry->value) &&
           isfinite(entry->min) && isfinite(entry->max);
}

static uint32_t define(struct sonde_counters *counters, const struct sonde_rec_counter *entry)
{
    struct sonde_counter_index *index = counters->index;
    const char *texts[SONDE_COUNTER_TEXTS];
    if (!split_texts(entry, texts))
        return 0;
    /* The unit is no part of the identity: a rank that lacks the counter does not know it. */
    uint64_t key = 0;
    for (size_t i = 0; i < SONDE_COUNTER_TEXTS; i++) {
        texts[i] =
            *texts[i] || i <= SONDE_COUNTER_NAME ? sonde_pool_text(&index->pool, texts[i]) : NULL;
        key = sonde_hash_add(key, i == SONDE_COUNTER_UNIT ? 0 : (uintptr_t)texts[i]);
    }
    uint32_t id = sonde_map_number(&index->texts, key, 0);
    bool is_new = id == counters->counter_count;
    if (is_new)
        counters->counters =
            sonde_grow(counters->counters, counters->counter_count++, sizeof *counters->counters);
    struct sonde_run_counter *counter = &counters->counters[id];
    uint32_t flags = counter->flags;
    if (is_new || !(flags & SONDE_COUNTER_MEASURED))
        *counter = (struct sonde_run_counter){
            .source = texts[SONDE_COUNTER_SOURCE],
            .name = texts[SONDE_COUNTER_NAME],
            .unit = texts[SONDE_COUNTER_UNIT] ? texts[SONDE_COUNTER_UNIT] : "count",
            .device = texts[SONDE_COUNTER_DEVICE],
            .transport = texts[SONDE_COUNTER_TRANSPORT],
            .object = texts[SONDE_COUNTER_OBJECT],
            .scope = entry->scope,
            .whole = !(entry->flags & SONDE_COUNTER_REAL) && entry->scale == floor(entry->scale)};
    counter->flags = flags | entry->flags;
    return id;
}

static double charged_amount(const struct sonde_local_counter *local,
                             const struct sonde_rec_charge *charge)
{
    double raw =
        local->flags & SONDE_COUNTER_REAL ? charge->amount.real : (double)charge->amount.integer;
    return isfinite(raw) ? raw * local->scale : 0;
}

static struct part *part_for(struct reading *reading, const struct sonde_process *process,
                             const struct sonde_local_counter *local)
{
    struct sonde_counter_index *index = reading->counters->index;
    const struct sonde_rank *rank = process->rank;
    bool is_of_host = local->entry->scope == SONDE_SCOPE_HOST;
    bool is_of_ranks = is_of_host && (local->flags & SONDE_COUNTER_OF_RANKS);
    if (is_of_ranks)
        sonde_map_set(&index->read_by_ranks, rank->host, 0, 1);
    uint64_t place = is_of_host ? sonde_pair(1 + is_of_ranks, rank->host) : rank->number;
    uint32_t number = sonde_map_number(&index->totals, local->counter, place);
    if (number > reading->part_count) {
        reading->parts = sonde_grow(reading->parts, reading->part_count, sizeof *reading->parts);
        reading->parts[reading->part_count++] =
            (struct part){.total = {.counter = local->counter,
                                    .host = rank->host,
                                    .rank = is_of_host ? NULL : rank},
                          .is_of_ranks = is_of_ranks};
    }
    return &reading->parts[number - 1];
}

/* A host's readers follow one another in time, while a rank's processes stand side by side. */
static void add_levels(struct part *part, const struct sonde_rec_counter *entry,
                       const struct sonde_process *process)
{
    struct sonde_counter_total *total = &part->total;
    if (total->measured && total->rank && entry->max <= total->value)
        return;
    if (!total->measured || total->rank) {
        total->min = entry->min;
        total->value = entry->max;
        part->area = part->span = 0;
        part->last_end = 0;
    }
    total->min = fmin(total->min, entry->min);
    total->value = fmax(total->value, entry->max);
    if (process->end_ticks >= part->last_end) {
        part->last_end = process->end_ticks;
        total->last = entry->value;
    }
    part->area += entry->area;
    part->span += entry->span;
    total->mean = part->span > 0 ? part->area / part->span : total->last;
}

static void add_local(struct reading *reading, const struct sonde_process *process,
                      const struct sonde_local_counter *local, double charged)
{
    struct part *part = part_for(reading, process, local);
    part->failed |= (local->flags & SONDE_COUNTER_FAILED) != 0;
    part->total.saturated |= (local->flags & SONDE_COUNTER_SATURATED) != 0;
    if (!(local->flags & SONDE_COUNTER_MEASURED))
        return;
    if (local->flags & SONDE_COUNTER_GAUGE)
        add_levels(part, local->entry, process);
    else if (strcmp(local->entry->texts, SONDE_USER_SOURCE) == 0)
        part->total.value += charged; /* which may have fallen since the last reading */
    else
        part->total.value += charged > 0 ? fmax(charged, local->entry->value) : local->entry->value;
    part->total.measured = true;
}

/* Returns the number of the process's counters. */
static uint32_t define_all(struct sonde_counters *counters, const struct sonde_process *process)
{
    struct sonde_counter_index *index = counters->index;
    struct sonde_record record = {.header = process->copy};
    uint32_t count = 0;
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(&record, entry));) {
        if (entry->type != SONDE_REC_COUNTER)
            continue;
        const struct sonde_rec_counter *counter = (const void *)entry;
        bool is_whole = sonde_entry_size(entry) >= sizeof *counter && counter->id == count + 1;
        uint32_t id = is_whole ? define(counters, counter) : 0;
        count++;
        if (!id) {
            sonde_run_warn(index->run, "a damaged counter of %s was left out", process->file);
            continue;
        }
        struct sonde_local_counter *local = sonde_pool_alloc(&index->pool, 1, sizeof *local);
        *local = (struct sonde_local_counter){counter, id, counter->scale, counter->flags};
        sonde_map_set_pointer(&index->locals, (uintptr_t)process, count, local);
    }
    return count;
}

static void read_process(struct reading *reading, const struct sonde_process *process,
                         const struct sonde_tally *tallies, size_t tally_count)
{
    uint32_t count = define_all(reading->counters, process);
    double *charged = sonde_calloc(count + 1, sizeof *charged);
    for (size_t i = 0; i < tally_count; i++) {
        const struct sonde_rec_charge *charge =
            sonde_tally_as(&tallies[i], SONDE_REC_CHARGE, sizeof *charge);
        const struct sonde_local_counter *local =
            charge ? sonde_counter_of(reading->counters, process, charge->tally.key) : NULL;
        if (local)
            charged[charge->tally.key] += charged_amount(local, charge);
    }
    for (uint32_t id = 1; id <= count; id++) {
        struct sonde_local_counter *local = sonde_counter_of(reading->counters, process, id);
        if (local) {
            add_local(reading, process, local, charged[id]);
            local->entry = NULL;
        }
    }
    free(charged);
}

/* The tallies come process by process, in the order of the maps. */
static void read_rank(void *context, const struct sonde_rank_data *data)
{
    for (size_t i = 0, end = 0; i < data->map_count; i++) {
        size_t first = end;
        while (end < data->tally_count && data->tallies[end].process == data->maps[i].process)
            end++;
        read_process(context, data->maps[i].process, end > first ? &data->tallies[first] : NULL,
                     end - first);
    }
}

static int compare_labels(const char *a, const char *b)
{
    return strverscmp(a ? a : "", b ? b : "");
}

static int compare_counters(const void *left, const void *right, void *context)
{
    const struct sonde_run_counter *counters = context;
    const struct sonde_run_counter *a = &counters[*(const uint32_t *)left];
    const struct sonde_run_counter *b = &counters[*(const uint32_t *)right];
    int order = compare_labels(a->source, b->source);
    order = order ? order : compare_labels(a->transport, b->transport);
    order = order ? order : compare_labels(a->device, b->device);
    order = order ? order : compare_labels(a->object, b->object);
    return order ? order : compare_labels(a->name, b->name);
}

/* Ranks are visited in no particular order, and ids must not depend on it. */
static void sort_counters(struct sonde_counters *counters)
{
    size_t count = counters->counter_count;
    uint32_t *order = sonde_calloc(count, sizeof *order);
    struct sonde_run_counter *sorted = sonde_calloc(count, sizeof *sorted);
    counters->index->final_ids = sonde_pool_alloc(&counters->index->pool, count, sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order + 1, count - 1, sizeof *order, compare_counters, counters->counters);
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = counters->counters[order[i]];
        counters->index->final_ids[order[i]] = i;
    }
    free(counters->counters);
    counters->counters = sorted;
    free(order);
}

static int compare_totals(const void *left, const void *right)
{
    const struct sonde_counter_total *a = left;
    const struct sonde_counter_total *b = right;
    if (a->counter != b->counter)
        return SONDE_COMPARE(a->counter, b->counter);
    uint64_t a_place = a->rank ? a->rank->number : sonde_pair(1, a->host);
    uint64_t b_place = b->rank ? b->rank->number : sonde_pair(1, b->host);
    return SONDE_COMPARE(a_place, b_place);
}

static void keep_totals(struct sonde_counters *counters, const struct reading *reading)
{
    counters->totals = sonde_calloc(reading->part_count + 1, sizeof *counters->totals);
    for (size_t i = 0; i < reading->part_count; i++) {
        const struct part *part = &reading->parts[i];
        if (!part->total.rank &&
            sonde_is_second_reader(counters, part->total.host, part->is_of_ranks))
            continue;
        struct sonde_counter_total *total = &counters->totals[counters->total_count++];
        *total = part->total;
        total->counter = counters->index->final_ids[total->counter];
        total->measured &= !part->failed;
    }
    qsort(counters->totals, counters->total_count, sizeof *counters->totals, compare_totals);
}

struct sonde_counters *sonde_counters_read(struct sonde_run *run, struct sonde_error *error)
{
    struct sonde_counters *counters = sonde_calloc(1, sizeof *counters);
    counters->index = sonde_calloc(1, sizeof *counters->index);
    counters->index->run = run;
    counters->counters = sonde_grow(NULL, counters->counter_count++, sizeof *counters->counters);
    struct reading reading = {.counters = counters};
    if (sonde_run_visit_counters(run, read_rank, &reading, error)) {
        sort_counters(counters);
        keep_totals(counters, &reading);
    } else {
        sonde_counters_free(counters);
        counters = NULL;
    }
    free(reading.parts);
    return counters;
}

void sonde_counters_free(struct sonde_counters *counters)
{
    if (!counters)
        return;
    struct sonde_counter_index *index = counters->index;
    sonde_map_free(&index->texts);
    sonde_map_free(&index->locals);
    sonde_map_free(&index->totals);
    sonde_map_free(&index->read_by_ranks);
    sonde_pool_free(&index->pool);
    free(index);
    free(counters->counters);
    free(counters->totals);
    free(counters);
}

uint32_t sonde_counters_find(const struct sonde_counters *counters, const char *source,
                             const char *name)
{
    for (uint32_t id = 1; id < counters->counter_count; id++) {
        const struct sonde_run_counter *counter = &counters->counters[id];
        if (strcmp(counter->source, source) == 0 && strcmp(counter->name, name) == 0)
            return id;
    }
    return 0;
}

bool sonde_tally_charge(const struct sonde_counters *counters, const struct sonde_tally *tally,
                        struct sonde_charge *charge)
{
    const struct sonde_rec_charge *entry = sonde_tally_as(tally, SONDE_REC_CHARGE, sizeof *entry);
    const struct sonde_local_counter *local =
        entry ? sonde_counter_of(counters, tally->process, entry->tally.key) : NULL;
    if (!local || (local->flags & SONDE_COUNTER_FAILED))
        return false;
    *charge = (struct sonde_charge){counters->index->final_ids[local->counter],
                                    charged_amount(local, entry)};
    return charge->amount != 0;
}
