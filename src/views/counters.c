/* Counters' totals, and what was charged to threads and call paths. */
#include "views/counters.h"

#include "analysis/ucx.h"
#include "views/counters_rows.h"
#include "views/places.h"

#include <math.h>
#include <stdlib.h>

enum {
    PATHS_IN_TEXT = 10 /* for each counter */
};

struct charging {
    struct sonde_counter_rows *rows;
    struct sonde_counter_rows *rank_sums;
    bool by_path;
};

static void add_charge(const struct charging *charging, struct sonde_counter_place place,
                       struct sonde_charge charge)
{
    const struct sonde_run *run = charging->rows->request->run;
    sonde_counter_row(charging->rows, place, charge.counter)->value += charge.amount;
    bool sampled = place.path && !run->functions[run->paths[place.path].function].kind;
    do {
        struct sonde_counter_row *row = sonde_counter_row(charging->rows, place, charge.counter);
        row->inclusive += charge.amount;
        row->sampled |= sampled;
        place.path = run->paths[place.path].parent;
    } while (place.path);
}

static void charge_rank(void *context, const struct sonde_rank_data *data)
{
    const struct charging *charging = context;
    const struct sonde_request *request = charging->rows->request;
    for (const struct sonde_tally *tally = data->tallies; tally < data->tallies + data->tally_count;
         tally++) {
        struct sonde_charge charge;
        if (!sonde_tally_charge(charging->rows->counters, tally, &charge))
            continue;
        struct sonde_counter_place place =
            sonde_counter_place_of(request, data->rank, tally->thread);
        place.path = charging->by_path ? data->run->nodes[tally->node].path : 0;
        add_charge(charging, place, charge);
        sonde_counter_row(charging->rank_sums,
                          (struct sonde_counter_place){.rank = data->rank->number}, charge.counter)
            ->value += charge.amount;
    }
}

/* So that the rows add up to the totals, the rest goes to no path and no thread. */
static void add_uncharged(const struct charging *charging, const struct sonde_counter_total *total)
{
    struct sonde_counter_rows *rows = charging->rows;
    if (!total->rank || rows->counters->counters[total->counter].scope != SONDE_SCOPE_THREAD ||
        (rows->counters->counters[total->counter].flags & SONDE_COUNTER_GAUGE) ||
        !sonde_counter_total_is_selected(rows, total))
        return;
    struct sonde_counter_place rank = {.rank = total->rank->number};
    double rest =
        total->value - sonde_counter_row(charging->rank_sums, rank, total->counter)->value;
    if (!total->measured || rest > total->value * 1e-12)
        add_charge(charging, sonde_counter_place_of(rows->request, total->rank, UINT32_MAX),
                   (struct sonde_charge){total->counter, total->measured ? rest : NAN});
}

static bool add_charges(struct sonde_counter_rows *rows, bool by_path, struct sonde_error *error)
{
    struct sonde_counter_rows rank_sums = {0};
    struct charging charging = {rows, &rank_sums, by_path};
    bool read = !sonde_run_has(rows->request->run, SONDE_REC_CHARGE) ||
                sonde_request_visit(rows->request, false, charge_rank, &charging, error);
    for (size_t i = 0; read && i < rows->counters->total_count; i++)
        add_uncharged(&charging, &rows->counters->totals[i]);
    sonde_counter_rows_free(&rank_sums);
    return read;
}

static void add_columns(const struct sonde_request *request, struct sonde_table *table)
{
    static const struct sonde_column facts[] = {
        {"kind", NULL, SONDE_TEXT, false},
        {"scope", NULL, SONDE_TEXT, false},
        {"saturated", NULL, SONDE_BOOL, false},
        {"estimated", NULL, SONDE_BOOL, false},
    };
    sonde_counter_columns(table, request->by);
    sonde_amount_column(request, table, "value", "value", false);
    sonde_amount_column(request, table, "mean_over_time", "over time", true);
    if (!request->by) {
        sonde_table_columns(table, &(struct sonde_column){"per", "per", SONDE_TEXT, true}, 1);
        sonde_amount_column(request, table, "min", "min", true);
        sonde_amount_column(request, table, "mean", "mean", true);
        sonde_amount_column(request, table, "max", "max", true);
    }
    sonde_table_columns(table, facts, SONDE_COUNT_OF(facts));
}

/* A rank that never defined a counter of events, such as one of a transport, had none of them. */
static void put_spread(const struct sonde_counter_rows *rows, struct sonde_table *table,
                       const struct sonde_counter_row *row)
{
    const struct sonde_run_counter *counter = &rows->counters->counters[row->counter];
    bool counts_events =
        counter->scope == SONDE_SCOPE_THREAD && !(counter->flags & SONDE_COUNTER_GAUGE);
    size_t parts = counts_events ? sonde_request_rank_count(rows->request) : row->parts;
    bool is_shown = !row->ratio && !isnan(row->value) && (parts > 1 || !rows->request->for_text);
    const char *per = counter->scope == SONDE_SCOPE_HOST ? "host" : "rank";
    sonde_put_text(table, is_shown ? per : NULL);
    double least = row->parts < parts ? 0 : row->least;
    sonde_put_amount(rows, table, row, is_shown ? least : NAN);
    sonde_put_amount(rows, table, row, is_shown ? row->sum / (double)parts : NAN);
    sonde_put_amount(rows, table, row, is_shown ? row->most : NAN);
}

static void put_row(const struct sonde_counter_rows *rows, struct sonde_table *table,
                    const struct sonde_counter_row *row)
{
    static const char *const scopes[] = {"process", "thread", "host"};
    const struct sonde_run_counter *counter = &rows->counters->counters[row->counter];
    bool is_gauge = counter->flags & SONDE_COUNTER_GAUGE;
    bool has_mean = is_gauge && !(counter->flags & SONDE_COUNTER_PEAK) && !isnan(row->value);
    sonde_put_counter(rows, table, rows->request->by, row);
    if (rows->request->for_text && isnan(row->value))
        sonde_put_text(table, "not measured");
    else
        sonde_put_amount(rows, table, row, row->value);
    sonde_put_amount(rows, table, row, has_mean ? row->sum_of_means / row->parts : NAN);
    if (!rows->request->by)
        put_spread(rows, table, row);
    const char *kind = is_gauge ? "gauge" : "total";
    sonde_put_text(table, row->ratio ? "ratio" : kind);
    sonde_put_text(table, scopes[counter->scope]);
    sonde_put_integer(table, row->saturated);
    sonde_put_integer(table, (counter->flags & SONDE_COUNTER_ESTIMATED) != 0);
}

/* A device has hundreds of counters, and most never move. Text puts those last. */
static bool is_idle(const struct sonde_counter_rows *rows, const struct sonde_counter_row *row)
{
    const struct sonde_run_counter *counter = &rows->counters->counters[row->counter];
    return rows->request->for_text && row->value == 0 && !row->saturated &&
           (counter->device || counter->object);
}

static void put_totals(const struct sonde_counter_rows *rows, struct sonde_table *table)
{
    add_columns(rows->request, table);
    for (size_t i = 0; i < rows->count; i++) {
        if (!is_idle(rows, &rows->rows[i]))
            put_row(rows, table, &rows->rows[i]);
    }
    if (table->cell_count && sonde_table_rows(table) < rows->count &&
        rows->request->top == SIZE_MAX) {
        table->note = "counters that stayed at 0 are left out; --top N or --format json has them";
        return;
    }
    for (size_t i = 0; i < rows->count; i++) {
        if (is_idle(rows, &rows->rows[i]))
            put_row(rows, table, &rows->rows[i]);
    }
}

static void warn_of_saturation(const struct sonde_counter_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->rows[i].saturated)
            sonde_run_warn(rows->request->run,
                           "some counters stuck at their limit, so their values are lower bounds");
    }
}

bool sonde_build_counters(const struct sonde_request *request, struct sonde_table *table,
                          struct sonde_error *error)
{
    if (request->series)
        return sonde_build_counter_series(request, table, error);
    struct sonde_counter_rows rows;
    bool read =
        sonde_counter_rows_open(&rows, request, error) && sonde_ucx_warn(request->run, error);
    if (read && request->by == SONDE_BY_THREAD)
        read = add_charges(&rows, false, error);
    else if (read)
        sonde_counter_rows_add_totals(&rows);
    if (read) {
        sonde_counter_rows_finish(&rows);
        warn_of_saturation(&rows);
        put_totals(&rows, table);
    }
    sonde_counter_rows_free(&rows);
    return read;
}

static void put_path(const struct sonde_counter_rows *rows, struct sonde_table *table,
                     const struct sonde_counter_row *row)
{
    const struct sonde_run *run = table->run;
    uint32_t path = row->place.path;
    if (row->sampled)
        table->note = "~ between calls, what a counter rose by goes to the path of the next sample";
    sonde_put_counter(rows, table, rows->request->by, row);
    sonde_put_amount(rows, table, row, row->value);
    sonde_put_amount(rows, table, row, row->inclusive);
    sonde_put_integer(table, row->sampled || (rows->counters->counters[row->counter].flags &
                                              SONDE_COUNTER_ESTIMATED));
    sonde_put_text(table, path ? run->functions[run->paths[path].function].name : NULL);
    sonde_put_whole_path(rows->request, table, path);
}

static bool is_same_group(const struct sonde_counter_row *a, const struct sonde_counter_row *b)
{
    return a->counter == b->counter && a->ratio == b->ratio && a->place.rank == b->place.rank &&
           a->place.host == b->place.host && a->place.thread == b->place.thread;
}

static void put_paths(const struct sonde_counter_rows *rows, struct sonde_table *table)
{
    const struct sonde_request *request = rows->request;
    const struct sonde_column columns[] = {
        {"estimated", NULL, SONDE_BOOL, false},
        {"function", NULL, SONDE_CODE, false},
        {"path", "path", request->for_text ? SONDE_CODE : SONDE_PATH, false}};
    sonde_counter_columns(table, request->by);
    sonde_amount_column(request, table, "value", "self", false);
    sonde_amount_column(request, table, "inclusive", "inclusive", true);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    bool is_brief = request->for_text && request->top == SIZE_MAX;
    for (size_t i = 0, first = 0; i < rows->count; i++) {
        const struct sonde_counter_row *row = &rows->rows[i];
        first = is_same_group(row, &rows->rows[first]) ? first : i;
        if (request->for_text && (row->value == 0 || isnan(row->value)))
            continue;
        if (is_brief && i - first >= PATHS_IN_TEXT)
            table->omitted++;
        else
            put_path(rows, table, row);
    }
}

bool sonde_build_counter_paths(const struct sonde_request *request, struct sonde_table *table,
                               struct sonde_error *error)
{
    struct sonde_counter_rows rows;
    bool read = sonde_counter_rows_open(&rows, request, error) && add_charges(&rows, true, error);
    if (read) {
        sonde_counter_rows_finish(&rows);
        put_paths(&rows, table);
    }
    sonde_counter_rows_free(&rows);
    return read;
}
