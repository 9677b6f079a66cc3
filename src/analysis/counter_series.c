/* Hands out the readings of counters over time. */
#include "analysis/counter_index.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

static void hand_out(const struct sonde_rec_series *entry, struct sonde_series series,
                     sonde_series_visitor *visit, void *context)
{
    size_t room = (sonde_entry_size(&entry->entry) - sizeof *entry) / sizeof *entry->points;
    size_t count = entry->count < room ? entry->count : room;
    struct sonde_rec_point *points = sonde_calloc(count + 1, sizeof *points);
    uint64_t latest = 0;
    for (size_t i = 0; i < count; i++) {
        if (entry->points[i].ticks > latest && isfinite(entry->points[i].value)) {
            points[series.count++] = entry->points[i];
            latest = entry->points[i].ticks;
        }
    }
    series.points = points;
    if (series.count)
        visit(context, &series);
    free(points);
}

static void visit_process(const struct sonde_counters *counters,
                          const struct sonde_process *process, sonde_series_visitor *visit,
                          void *context)
{
    struct sonde_record record = {.header = process->copy};
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(&record, entry));) {
        const struct sonde_rec_series *series = (const void *)entry;
        if (entry->type != SONDE_REC_SERIES || sonde_entry_size(entry) < sizeof *series)
            continue;
        const struct sonde_local_counter *local =
            sonde_counter_of(counters, process, series->counter);
        if (!local || (local->flags & SONDE_COUNTER_FAILED))
            continue;
        uint32_t id = counters->index->final_ids[local->counter];
        if (counters->counters[id].scope != SONDE_SCOPE_HOST ||
            !sonde_is_second_reader(counters, process->rank->host,
                                    local->flags & SONDE_COUNTER_OF_RANKS))
            hand_out(series, (struct sonde_series){id, process, NULL, 0}, visit, context);
    }
}

void sonde_counters_visit_series(const struct sonde_counters *counters,
                                 const struct sonde_rank_data *data, sonde_series_visitor *visit,
                                 void *context)
{
    for (size_t i = 0; i < data->map_count; i++)
        visit_process(counters, data->maps[i].process, visit, context);
}
