#include "export/timeline.h"

#include "analysis/store.h"
#include "analysis/values.h"
#include "base/alloc.h"
#include "base/printable.h"

#include <math.h>
#include <stdlib.h>

static int64_t nanoseconds(double seconds)
{
    return seconds < 1e9 ? llround(seconds * 1e9) : INT64_MAX;
}

bool sonde_timeline_has_rank(const struct sonde_timeline *timeline, uint32_t rank)
{
    return !timeline->ranks->count || sonde_rank_list_has(timeline->ranks, rank);
}

static bool selects_something(const struct sonde_timeline *timeline, struct sonde_error *error)
{
    const struct sonde_trace_files *trace = sonde_replay_trace(timeline->replay);
    int64_t last = -1;
    for (size_t i = 0; i < trace->stream_count; i++) {
        const struct sonde_process *process = trace->streams[i].process;
        int64_t end = sonde_replay_time(timeline->replay, process, process->end_ticks);
        if (sonde_timeline_has_rank(timeline, process->rank->number) && end > last)
            last = end;
    }
    if (last < 0)
        return sonde_fail(error, "--ranks names no rank of the trace; the run has ranks 0 to %u",
                          timeline->run->size - 1);
    if (timeline->from > last)
        return sonde_fail(error, "--window begins after the trace ends, at %.6f s",
                          (double)last * 1e-9);
    return true;
}

bool sonde_timeline_open(struct sonde_timeline *timeline, const struct sonde_export_job *job,
                         struct sonde_error *error)
{
    const struct sonde_export_options *options = &job->options;
    struct sonde_team *team = job->run->team;
    *timeline = (struct sonde_timeline){
        .run = job->run,
        .team = team,
        .replay = sonde_replay_open(job->run, error),
        .ranks = &options->ranks,
        .from = nanoseconds(options->window_start),
        .to = options->window_end > 0 ? nanoseconds(options->window_end) : INT64_MAX};
    if (!timeline->replay)
        return false;
    if ((sonde_team_assists(team) || selects_something(timeline, error)) &&
        sonde_devices_read(job->run, &timeline->devices, error))
        timeline->counters = sonde_counters_read(job->run, error);
    if (timeline->counters)
        return true;
    sonde_devices_free(&timeline->devices);
    sonde_replay_close(timeline->replay);
    return false;
}

void sonde_timeline_close(struct sonde_timeline *timeline)
{
    sonde_counters_free(timeline->counters);
    sonde_devices_free(&timeline->devices);
    sonde_map_free(&timeline->launches);
    sonde_replay_close(timeline->replay);
}

struct collector {
    const struct sonde_timeline *timeline;
    void (*visit)(void *context, const struct sonde_counter_step *reading);
    void *context;
    struct sonde_counter_step *readings;
    size_t count;
};

static void collect_series(void *context, const struct sonde_series *series)
{
    struct collector *collector = context;
    for (size_t i = 0; i < series->count; i++) {
        int64_t time = sonde_replay_time(collector->timeline->replay, series->process,
                                         series->points[i].ticks);
        if (!sonde_timeline_has_time(collector->timeline, time))
            continue;
        collector->readings =
            sonde_grow(collector->readings, collector->count, sizeof *collector->readings);
        collector->readings[collector->count++] = (struct sonde_counter_step){
            series->process, series->counter, time, series->points[i].value};
    }
}

/* The trace has every value of the program's metrics, where their series have only some. */
static void collect_unless_metric(void *context, const struct sonde_series *series)
{
    const struct collector *collector = context;
    if (!sonde_counter_is_metric(&collector->timeline->counters->counters[series->counter]))
        collect_series(context, series);
}

static int by_time(const void *left, const void *right)
{
    const struct sonde_counter_step *a = left, *b = right;
    return a->time != b->time ? SONDE_COMPARE(a->time, b->time)
                              : SONDE_COMPARE(a->counter, b->counter);
}

static void collect_rank(void *context, const struct sonde_rank_data *data)
{
    struct collector rank = *(struct collector *)context;
    const struct sonde_timeline *timeline = rank.timeline;
    if (!sonde_timeline_has_rank(timeline, data->rank->number))
        return;
    sonde_counters_visit_series(timeline->counters, data, collect_unless_metric, &rank);
    sonde_values_visit(timeline->counters,
                       (struct sonde_trace_files *)sonde_replay_trace(timeline->replay), data,
                       collect_series, &rank);
    if (rank.count)
        qsort(rank.readings, rank.count, sizeof *rank.readings, by_time);
    for (size_t i = 0; i < rank.count; i++)
        rank.visit(rank.context, &rank.readings[i]);
    free(rank.readings);
}

bool sonde_timeline_readings(struct sonde_timeline *timeline,
                             void (*visit)(void *context, const struct sonde_counter_step *reading),
                             void *context, struct sonde_error *error)
{
    struct collector collector = {.timeline = timeline, .visit = visit, .context = context};
    return sonde_run_visit(timeline->run, collect_rank, &collector, error);
}

static char *made_printable(char *text)
{
    char *printable = sonde_printable(text);
    free(text);
    return printable;
}

char *sonde_slice_name(const struct sonde_run *run, struct sonde_slice slice)
{
    return made_printable(sonde_format(slice.kind == SONDE_SLICE_POLLS ? "polling with %s" : "%s",
                                       sonde_node_function(run, slice.node)->name));
}

char *sonde_counter_label(const struct sonde_run_counter *counter)
{
    char *label = sonde_format("%s:%s", counter->source, counter->name);
    const char *details[] = {counter->device, counter->transport, counter->object};
    for (size_t i = 0; i < SONDE_COUNT_OF(details); i++) {
        if (!details[i])
            continue;
        char *longer = sonde_format("%s %s", label, details[i]);
        free(label);
        label = longer;
    }
    return made_printable(label);
}
