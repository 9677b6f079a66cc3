#include "views/openmp.h"

#include "analysis/openmp_binding.h"
#include "base/alloc.h"
#include "views/places.h"
#include "views/totals.h"

#include <math.h>
#include <stdlib.h>

/* The figures of a row: those of enum sonde_openmp_use, and these. */
enum {
    IMBALANCE = SONDE_OPENMP_USES,
    IDLE,
    ELAPSED,
    FIGURES
};

struct row {
    uint32_t function, node;
    const struct sonde_rank *rank; /* with --by */
    uint32_t thread;
    uint64_t calls;
    uint32_t threads, width, members;
    double busiest; /* thread's work, within one rank */
    double sum[FIGURES], least[FIGURES], most[FIGURES];
    size_t ranks;
};

struct rows {
    const struct sonde_request *request;
    struct row *rows;
    size_t count;
    struct sonde_map numbers;
};

static struct row *row_for(struct rows *rows, struct row key)
{
    uint32_t number =
        sonde_map_number(&rows->numbers, sonde_pair(key.function, key.thread), (uintptr_t)key.rank);
    if (number > rows->count) {
        rows->rows = sonde_grow(rows->rows, rows->count, sizeof key);
        rows->rows[rows->count++] = key;
    }
    return &rows->rows[number - 1];
}

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static void add_share(struct rows *parts, const struct sonde_openmp_share *share)
{
    bool by_thread = parts->request->by == SONDE_BY_THREAD;
    struct row *part = row_for(parts, (struct row){.function = share->function,
                                                   .node = share->node,
                                                   .thread = by_thread ? share->thread : 0});
    part->calls += by_thread ? share->shares : share->teams;
    part->threads = larger(part->threads, share->largest_team);
    part->width = larger(part->width, share->width);
    part->members++;
    part->busiest = fmax(part->busiest, share->time[SONDE_OPENMP_WORK]);
    part->sum[ELAPSED] += share->elapsed;
    for (size_t use = 0; use < SONDE_OPENMP_USES; use++)
        part->sum[use] += share->time[use];
}

/* What the threads fall short of the busiest one, as far as they were there to work. Unknown where
 * threads took over each other's places. */
static double imbalance(const struct row *part)
{
    const double *sum = part->sum;
    if (part->members > part->width)
        return NAN;
    double shortfall = part->width * part->busiest - sum[SONDE_OPENMP_WORK];
    return fmin(fmax(shortfall, 0), sum[SONDE_OPENMP_WAIT] + sum[SONDE_OPENMP_MPI]);
}

static void add_part(struct rows *rows, const struct sonde_rank *rank, const struct row *part)
{
    struct row *row = row_for(rows, (struct row){.function = part->function,
                                                 .node = part->node,
                                                 .rank = rows->request->by ? rank : NULL,
                                                 .thread = part->thread});
    row->calls += part->calls;
    row->threads = larger(row->threads, part->threads);
    for (size_t i = 0; i < FIGURES; i++) {
        row->sum[i] += part->sum[i];
        row->least[i] = row->ranks ? fmin(row->least[i], part->sum[i]) : part->sum[i];
        row->most[i] = fmax(row->most[i], part->sum[i]);
    }
    row->ranks++;
}

static void add_rank(void *context, const struct sonde_rank_data *data)
{
    struct rows *rows = context;
    sonde_binding_restore(data);
    struct sonde_openmp_rank account = sonde_openmp_account(data);
    struct rows parts = {.request = rows->request};
    for (size_t i = 0; i < account.share_count; i++)
        add_share(&parts, &account.shares[i]);
    for (size_t i = 0; i < parts.count; i++) {
        struct row *part = &parts.rows[i];
        if (part->function)
            part->sum[IMBALANCE] = imbalance(part);
        else
            part->sum[IDLE] = account.idle;
        add_part(rows, data->rank, part);
    }
    free(parts.rows);
    sonde_map_free(&parts.numbers);
    sonde_openmp_rank_free(&account);
}

static double thread_time(const struct row *row)
{
    double time = row->sum[IDLE];
    for (size_t use = 0; use < SONDE_OPENMP_USES; use++)
        time += row->sum[use];
    return time;
}

static int compare_rows(const void *a, const void *b)
{
    const struct row *first = a, *second = b;
    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    if (first->thread != second->thread)
        return first->thread < second->thread ? -1 : 1;
    double difference = thread_time(second) - thread_time(first);
    return (difference > 0) - (difference < 0);
}

static void put_name(struct sonde_table *table, const struct row *row)
{
    const struct sonde_run *run = table->run;
    const struct sonde_node *node = &run->nodes[row->node];
    sonde_put_text(table, row->function ? run->functions[row->function].name : "[serial code]");
    sonde_put_text(table, node->parent ? run->nodes[node->parent].location.function : NULL);
    sonde_put_line(table, &node->location);
    sonde_put_integer(table, row->calls)->set = row->function;
    for (size_t use = 0; use < SONDE_OPENMP_USES; use++) {
        bool applies =
            use == SONDE_OPENMP_MPI ? run->uses_mpi : use != SONDE_OPENMP_OVERHEAD || row->function;
        sonde_put_real(table, applies ? row->sum[use] : NAN);
    }
}

static void put_cpus(struct sonde_table *table, const struct row *row)
{
    const uint64_t *cpus = sonde_thread_cpus(row->rank, row->thread);
    sonde_put_owned(table, cpus ? sonde_cpus_text(cpus) : NULL);
}

static void put_team(struct sonde_table *table, const struct row *row)
{
    sonde_put_real(table, row->function ? row->sum[IMBALANCE] : NAN);
    sonde_put_real(table, row->function ? NAN : row->sum[IDLE]);
    sonde_put_integer(table, row->threads)->set = row->threads;
    sonde_put_real(table, row->sum[ELAPSED]);
}

static void put_spreads(struct sonde_table *table, const struct row *row, size_t ranks)
{
    static const size_t figures[] = {SONDE_OPENMP_WORK, SONDE_OPENMP_WAIT, IMBALANCE};
    for (size_t i = 0; i < SONDE_COUNT_OF(figures); i++) {
        size_t figure = figures[i];
        double applies =
            figure != IMBALANCE || (row->function && !isnan(row->sum[figure])) ? 1 : NAN;
        sonde_put_real(table, applies * (row->ranks < ranks ? 0 : row->least[figure]));
        sonde_put_real(table, applies * row->sum[figure] / (double)ranks);
        sonde_put_real(table, applies * row->most[figure]);
    }
}

static void add_columns(const struct sonde_request *request, struct sonde_table *table,
                        size_t ranks)
{
    static const struct sonde_column common[] = {
        {"name", "region", SONDE_TEXT, false},       {"caller", "in", SONDE_CODE, false},
        {"file", NULL, SONDE_FILE, false},           {"line", NULL, SONDE_ID, false},
        {"calls", "calls", SONDE_COUNT, false},      {"work_s", "work", SONDE_SECONDS, false},
        {"wait_s", "waiting", SONDE_SECONDS, false}, {"mpi_s", "MPI", SONDE_SECONDS, true},
        {"overhead_s", "fork", SONDE_SECONDS, true}};
    static const struct sonde_column team[] = {{"imbalance_s", "imbalance", SONDE_SECONDS, false},
                                               {"idle_s", "idle", SONDE_SECONDS, false},
                                               {"threads", "threads", SONDE_COUNT, true},
                                               {"time_s", "elapsed", SONDE_SECONDS, true}};
    const struct sonde_column spreads[] = {
        {"work_rank_min_s", ranks > 1 ? "min work" : NULL, SONDE_SECONDS, true},
        {"work_rank_mean_s", NULL, SONDE_SECONDS, true},
        {"work_rank_max_s", ranks > 1 ? "max work" : NULL, SONDE_SECONDS, true},
        {"wait_rank_min_s", NULL, SONDE_SECONDS, true},
        {"wait_rank_mean_s", NULL, SONDE_SECONDS, true},
        {"wait_rank_max_s", NULL, SONDE_SECONDS, true},
        {"imbalance_rank_min_s", NULL, SONDE_SECONDS, true},
        {"imbalance_rank_mean_s", NULL, SONDE_SECONDS, true},
        {"imbalance_rank_max_s", NULL, SONDE_SECONDS, true}};
    sonde_part_columns(request, table);
    sonde_table_columns(table, common, SONDE_COUNT_OF(common));
    if (request->by == SONDE_BY_THREAD)
        sonde_table_columns(table, &(struct sonde_column){"cpus", "CPUs", SONDE_TEXT, false}, 1);
    else
        sonde_table_columns(table, team, SONDE_COUNT_OF(team));
    if (!request->by)
        sonde_table_columns(table, spreads, SONDE_COUNT_OF(spreads));
}

bool sonde_build_openmp(const struct sonde_request *request, struct sonde_table *table,
                        struct sonde_error *error)
{
    struct rows rows = {.request = request};
    size_t ranks = sonde_request_rank_count(request);
    bool read = !sonde_run_has_openmp(request->run) ||
                sonde_request_visit(request, false, add_rank, &rows, error);
    if (rows.count)
        qsort(rows.rows, rows.count, sizeof *rows.rows, compare_rows);
    add_columns(request, table, ranks);
    for (size_t i = 0; i < rows.count; i++) {
        const struct row *row = &rows.rows[i];
        sonde_put_part(request, table,
                       &(struct sonde_total){.rank = row->rank ? row->rank->number : 0,
                                             .thread = row->thread});
        put_name(table, row);
        if (request->by == SONDE_BY_THREAD)
            put_cpus(table, row);
        else
            put_team(table, row);
        if (!request->by)
            put_spreads(table, row, ranks);
    }
    free(rows.rows);
    sonde_map_free(&rows.numbers);
    return read;
}
