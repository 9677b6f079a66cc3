/* Counters over time: a row for each point. */
#include "views/counters.h"

#include "base/alloc.h"
#include "views/counters_rows.h"

#include <math.h>
#include <stdlib.h>

struct point {
    struct sonde_counter_place place;
    uint32_t counter;
    int32_t pid; /* 0 for a host's counter, whose readers make one series together */
    double time, value;
    double span, step; /* since the process's previous point; NAN for its first */
};

struct points {
    struct sonde_counter_rows rows;
    double start; /* of the run's first process */
    struct point *all;
    size_t count;
};

static void add_series(void *context, const struct sonde_series *series)
{
    struct points *points = context;
    const struct sonde_process *process = series->process;
    const struct sonde_rank *rank = process->rank;
    bool is_of_host = points->rows.counters->counters[series->counter].scope == SONDE_SCOPE_HOST;
    struct sonde_counter_total whose = {.host = rank->host, .rank = is_of_host ? NULL : rank};
    if (!sonde_counter_total_is_selected(&points->rows, &whose))
        return;
    for (size_t i = 0; i < series->count; i++) {
        const struct sonde_rec_point *point = &series->points[i];
        points->all = sonde_grow(points->all, points->count, sizeof *points->all);
        points->all[points->count++] = (struct point){
            .place = {.rank = is_of_host ? 0 : rank->number + 1, .host = rank->host + 1},
            .counter = series->counter,
            .pid = is_of_host ? 0 : process->header.pid,
            .time = sonde_process_realtime(process, point->ticks) - points->start,
            .value = point->value,
            .span = i ? (double)(point->ticks - point[-1].ticks) * process->header.seconds_per_tick
                      : NAN,
            .step = point->value - (i ? point[-1].value : 0)};
    }
}

static void add_rank(void *context, const struct sonde_rank_data *data)
{
    const struct points *points = context;
    sonde_counters_visit_series(points->rows.counters, data, add_series, context);
}

/* Any rank of a host may have read that host's counters. */
static bool visit_hosts(struct points *points, const struct sonde_request *request,
                        struct sonde_error *error)
{
    struct sonde_run *run = request->run;
    bool *wanted = sonde_calloc(run->rank_count, sizeof *wanted);
    for (size_t i = 0; i < run->rank_count; i++)
        wanted[i] = sonde_counter_total_is_selected(
            &points->rows, &(struct sonde_counter_total){.host = run->ranks[i].host});
    bool read = sonde_run_visit_some(run, wanted, add_rank, points, error);
    free(wanted);
    return read;
}

static int compare_series(const struct point *a, const struct point *b)
{
    if (a->counter != b->counter)
        return SONDE_COMPARE(a->counter, b->counter);
    if (a->place.rank != b->place.rank)
        return SONDE_COMPARE(a->place.rank, b->place.rank);
    return a->pid != b->pid ? SONDE_COMPARE(a->pid, b->pid)
                            : SONDE_COMPARE(a->place.host, b->place.host);
}

static int compare_points(const void *left, const void *right)
{
    const struct point *a = left;
    const struct point *b = right;
    int order = compare_series(a, b);
    return order ? order : SONDE_COMPARE(a->time, b->time);
}

static void put_points(const struct points *points, struct sonde_table *table)
{
    static const struct sonde_column columns[] = {{"pid", NULL, SONDE_ID, false},
                                                  {"time_s", "time", SONDE_SECONDS, false}};
    const struct sonde_counter_rows *rows = &points->rows;
    sonde_counter_columns(table, SONDE_BY_RANK);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    sonde_amount_column(rows->request, table, "value", "value", false);
    sonde_amount_column(rows->request, table, "rate", "per second", false);
    double total = 0;
    for (size_t i = 0; i < points->count; i++) {
        const struct point *point = &points->all[i];
        struct sonde_counter_row row = {.place = point->place, .counter = point->counter};
        bool is_gauge = rows->counters->counters[point->counter].flags & SONDE_COUNTER_GAUGE;
        total = point->step + (i && compare_series(point, point - 1) == 0 ? total : 0);
        sonde_put_counter(rows, table, SONDE_BY_RANK, &row);
        sonde_put_integer(table, (uint32_t)point->pid)->set = point->pid;
        sonde_put_real(table, fmax(point->time, 0));
        sonde_put_amount(rows, table, &row, is_gauge ? point->value : total);
        sonde_put_amount(rows, table, &row, is_gauge ? NAN : point->step / point->span);
    }
}

bool sonde_build_counter_series(const struct sonde_request *request, struct sonde_table *table,
                                struct sonde_error *error)
{
    struct sonde_run *run = request->run;
    struct points points = {.start = INFINITY};
    for (size_t i = 0; i < run->rank_count; i++) {
        const struct sonde_process *process = run->ranks[i].process;
        points.start =
            fmin(points.start, sonde_process_realtime(process, process->header.start_ticks));
    }
    bool read = sonde_counter_rows_open(&points.rows, request, error) &&
                visit_hosts(&points, request, error);
    if (read && points.count)
        qsort(points.all, points.count, sizeof *points.all, compare_points);
    if (read)
        put_points(&points, table);
    free(points.all);
    sonde_counter_rows_free(&points.rows);
    return read;
}
