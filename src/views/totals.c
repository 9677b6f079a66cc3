#include "views/totals.h"

#include "analysis/devices.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

static void widen(uint64_t *least, uint64_t *most, uint64_t value)
{
    *least = value < *least ? value : *least;
    *most = value > *most ? value : *most;
}

static void widen_time(double *least, double *most, double value)
{
    *least = value < *least ? value : *least;
    *most = value > *most ? value : *most;
}

static void close_rank(struct sonde_total *row)
{
    if (!row->ranks++)
        row->least = row->pending;
    widen_time(&row->least.time, &row->most.time, row->pending.time);
    widen_time(&row->least.self, &row->most.self, row->pending.self);
    widen(&row->least.calls, &row->most.calls, row->pending.calls);
    row->pending = (struct sonde_calls){0};
}

/* Without --by, the key alone tells the rows apart. */
size_t sonde_totals_row(struct sonde_totals *totals, const struct sonde_tally *tally, uint64_t a,
                        uint64_t b)
{
    unsigned by = totals->request->by;
    uint32_t number = tally->process->rank->number;
    uint32_t rank = by & (SONDE_BY_RANK | SONDE_BY_THREAD) ? number : 0;
    uint32_t thread = by & SONDE_BY_THREAD ? tally->thread : 0;
    uint32_t key = sonde_map_number(&totals->keys, a, b);
    size_t index =
        (by ? sonde_map_number(&totals->numbers, key, sonde_pair(rank, thread)) : key) - 1;
    if (index == totals->count) {
        totals->rows = sonde_grow(totals->rows, totals->count++, sizeof *totals->rows);
        totals->rows[index] = (struct sonde_total){.a = a,
                                                   .b = b,
                                                   .rank = rank,
                                                   .thread = thread,
                                                   .node = tally->node,
                                                   .pending_rank = number};
    }
    return index;
}

void sonde_total_add(struct sonde_total *row, uint32_t rank, const struct sonde_calls *calls)
{
    if (row->pending_rank != rank)
        close_rank(row);
    row->pending_rank = rank;
    sonde_calls_add(&row->pending, calls);
    sonde_calls_add(&row->sum, calls);
}

struct sonde_total *sonde_totals_add(struct sonde_totals *totals, const struct sonde_tally *tally,
                                     uint64_t a, uint64_t b, const struct sonde_calls *calls)
{
    size_t index = sonde_totals_row(totals, tally, a, b);
    sonde_total_add(&totals->rows[index], tally->process->rank->number, calls);
    return &totals->rows[index];
}

static void take_rank(void *context, const struct sonde_rank_data *data)
{
    struct sonde_totals *totals = context;
    if (totals->take_rank)
        totals->take_rank(totals, data);
    for (size_t i = 0; totals->take && i < data->tally_count; i++)
        totals->take(totals, &data->tallies[i]);
}

static int by_importance(const void *left, const void *right, void *totals)
{
    const struct sonde_total *x = left;
    const struct sonde_total *y = right;
    int order = SONDE_COMPARE(sonde_pair(x->rank, x->thread), sonde_pair(y->rank, y->thread));
    if (!order && ((const struct sonde_totals *)totals)->by_self)
        order = SONDE_COMPARE(y->sum.self, x->sum.self);
    order = order ? order : SONDE_COMPARE(y->sum.time, x->sum.time);
    order = order ? order : SONDE_COMPARE(y->sum.bytes_sent, x->sum.bytes_sent);
    order = order ? order : SONDE_COMPARE(x->a, y->a);
    return order ? order : SONDE_COMPARE(x->b, y->b);
}

void sonde_totals_finish(struct sonde_totals *totals)
{
    sonde_map_free(&totals->keys);
    sonde_map_free(&totals->numbers);
    for (size_t i = 0; i < totals->count; i++) {
        close_rank(&totals->rows[i]);
        if (totals->rows[i].ranks < totals->rank_count)
            totals->rows[i].least = (struct sonde_calls){0};
    }
    if (totals->count)
        qsort_r(totals->rows, totals->count, sizeof *totals->rows, by_importance, totals);
}

bool sonde_totals_collect(struct sonde_totals *totals, struct sonde_error *error)
{
    const struct sonde_request *request = totals->request;
    totals->rank_count = sonde_request_rank_count(request);
    bool read = (totals->type && !sonde_run_has(request->run, totals->type)) ||
                sonde_request_visit(request, false, take_rank, totals, error);
    sonde_totals_finish(totals);
    return read;
}

void sonde_part_columns(const struct sonde_request *request, struct sonde_table *table)
{
    static const struct sonde_column columns[] = {{"rank", "rank", SONDE_ID, false},
                                                  {"thread", "thread", SONDE_ID, false}};
    sonde_table_columns(table, columns, request->by == SONDE_BY_THREAD ? 2 : request->by != 0);
}

void sonde_put_part(const struct sonde_request *request, struct sonde_table *table,
                    const struct sonde_total *row)
{
    if (request->by)
        sonde_put_integer(table, row->rank);
    if (request->by == SONDE_BY_THREAD)
        sonde_put_integer(table, row->thread);
}

void sonde_spread_columns(const struct sonde_request *request, struct sonde_table *table)
{
    static const struct sonde_column columns[] = {
        {"time_rank_min_s", "min rank", SONDE_SECONDS, true},
        {"time_rank_mean_s", NULL, SONDE_SECONDS, true},
        {"time_rank_max_s", "max rank", SONDE_SECONDS, true},
        {"calls_rank_min", NULL, SONDE_COUNT, true},
        {"calls_rank_mean", NULL, SONDE_REAL, true},
        {"calls_rank_max", NULL, SONDE_COUNT, true},
    };
    if (!request->by)
        sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
}

void sonde_put_spread(const struct sonde_totals *totals, struct sonde_table *table,
                      const struct sonde_total *row)
{
    if (totals->request->by)
        return;
    bool timed = row->sum.timed || !sonde_node_is_on_device(totals->request->run, row->node);
    bool spread = timed && (!totals->request->for_text || totals->rank_count > 1);
    bool counted = row->sum.calls;
    sonde_put_real(table, spread ? row->least.time : NAN);
    sonde_put_real(table, timed ? row->sum.time / (double)totals->rank_count : NAN);
    sonde_put_real(table, spread ? row->most.time : NAN);
    sonde_put_integer(table, row->least.calls)->set = counted;
    sonde_put_real(table, counted ? (double)row->sum.calls / (double)totals->rank_count : NAN);
    sonde_put_integer(table, row->most.calls)->set = counted;
}
