#include "analysis/values.h"

#include "analysis/store.h"
#include "base/alloc.h"
#include "record/format_fpe.h"
#include "record/format_user.h"
#include "record/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One of a record's counters. `counter` is 0 unless it is a metric. */
struct metric {
    uint32_t counter;
    struct sonde_rec_point *points;
    size_t count;
};

struct metrics {
    struct metric *list; /* the record's counter N is element N - 1 */
    size_t count;
    bool has_any;
};

static bool traces_values(const char *source)
{
    return strcmp(source, SONDE_USER_SOURCE) == 0 || strcmp(source, SONDE_FPE_SOURCE) == 0;
}

bool sonde_counter_is_metric(const struct sonde_run_counter *counter)
{
    return traces_values(counter->source);
}

static uint32_t metric_of(const struct sonde_counters *counters,
                          const struct sonde_rec_counter *entry)
{
    size_t size = sonde_entry_size(&entry->entry);
    const char *end = (const char *)entry + size;
    const char *source = entry->texts;
    const char *gap = size > sizeof *entry ? memchr(source, 0, (size_t)(end - source)) : NULL;
    if (!gap || !traces_values(source) || !memchr(gap + 1, 0, (size_t)(end - gap - 1)))
        return 0;
    return sonde_counters_find(counters, source, gap + 1);
}

static struct metrics list_metrics(const struct sonde_counters *counters,
                                   const struct sonde_process *process)
{
    struct metrics metrics = {0};
    struct sonde_record record = {.header = process->copy};
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(&record, entry));) {
        if (entry->type != SONDE_REC_COUNTER)
            continue;
        uint32_t counter = metric_of(counters, (const void *)entry);
        metrics.list = sonde_grow(metrics.list, metrics.count, sizeof *metrics.list);
        metrics.list[metrics.count++].counter = counter;
        metrics.has_any |= counter != 0;
    }
    return metrics;
}

static void read_stream(struct metrics *metrics, struct sonde_trace_files *trace, size_t stream)
{
    struct sonde_cursor *cursor = sonde_cursor_open(trace, stream);
    for (struct sonde_event event; sonde_cursor_next(cursor, &event);) {
        union sonde_counter_raw raw = {(uint64_t)event.tag};
        if (event.type != SONDE_EVENT_VALUE || !event.comm || event.comm > metrics->count ||
            !isfinite(raw.real))
            continue;
        struct metric *metric = &metrics->list[event.comm - 1];
        metric->points = sonde_grow(metric->points, metric->count, sizeof *metric->points);
        metric->points[metric->count++] = (struct sonde_rec_point){event.ticks, raw.real};
    }
    sonde_cursor_close(cursor);
}

static int by_ticks(const void *left, const void *right)
{
    const struct sonde_rec_point *a = left;
    const struct sonde_rec_point *b = right;
    return SONDE_COMPARE(a->ticks, b->ticks);
}

/* Merges the threads' values into a series, which for a sum holds the sum so far. */
static void make_series(struct metric *metric, bool is_level)
{
    qsort(metric->points, metric->count, sizeof *metric->points, by_ticks);
    size_t last = 0;
    for (size_t i = 1; i < metric->count; i++) {
        struct sonde_rec_point point = metric->points[i];
        point.value += is_level ? 0 : metric->points[last].value;
        last += point.ticks > metric->points[last].ticks;
        metric->points[last] = point;
    }
    metric->count = last + 1;
}

void sonde_values_visit(const struct sonde_counters *counters, struct sonde_trace_files *trace,
                        const struct sonde_rank_data *data, sonde_series_visitor *visit,
                        void *context)
{
    for (size_t map = 0; map < data->map_count; map++) {
        const struct sonde_process *process = data->maps[map].process;
        struct metrics metrics = list_metrics(counters, process);
        for (size_t stream = 0; metrics.has_any && stream < trace->stream_count; stream++) {
            if (trace->streams[stream].process == process)
                read_stream(&metrics, trace, stream);
        }
        for (size_t i = 0; i < metrics.count; i++) {
            struct metric *metric = &metrics.list[i];
            if (metric->counter && metric->count) {
                make_series(metric,
                            counters->counters[metric->counter].flags & SONDE_COUNTER_GAUGE);
                visit(context, &(struct sonde_series){metric->counter, process, metric->points,
                                                      metric->count});
            }
            free(metric->points);
        }
        free(metrics.list);
    }
}
