/* The table of the waits. */
#include "views/waits.h"

#include "views/activities.h"
#include "views/totals.h"

#include <math.h>

static void put_cause(struct sonde_table *table, const struct sonde_shares *causes)
{
    struct sonde_share none = {.most = NAN};
    const struct sonde_share *cause = causes->count ? sonde_main_cause(causes) : &none;
    sonde_put_integer(table, cause->rank)->set = causes->count;
    sonde_put_activity(table, sonde_activity_of(cause));
    sonde_put_real(table, cause->most);
}

static void put_wait(const struct sonde_request *request, struct sonde_table *table,
                     const struct sonde_wait_rows *rows, size_t index)
{
    const struct sonde_share *row = &rows->sites.items[index];
    struct sonde_wait_site site = sonde_site_of(row);
    if (request->by)
        sonde_put_integer(table, site.rank);
    sonde_put_text(table, sonde_patterns[site.pattern].name);
    sonde_put_text(table, sonde_path_end(request->run, site.path));
    sonde_put_integer(table, site.path);
    sonde_put_real(table, row->time)->estimated = rows->waits.estimated;
    sonde_put_integer(table, row->count)->set = !rows->waits.estimated;
    put_cause(table, &rows->causes[index]);
    sonde_put_integer(table, rows->waits.estimated);
}

static bool build(const struct sonde_request *request, struct sonde_table *table, bool ignore_trace,
                  struct sonde_error *error)
{
    static const struct sonde_column columns[] = {
        {"pattern", "pattern", SONDE_TEXT, false}, {"name", NULL, SONDE_CODE, false},
        {"path", "path", SONDE_PATH, false},       {"time_s", "time", SONDE_SECONDS, false},
        {"waits", "waits", SONDE_COUNT, true},     {"cause_rank", "cause", SONDE_ID, false},
        {"cause_path", "in", SONDE_PATH, false},   {"cause_kind", NULL, SONDE_TEXT, false},
        {"cause_before", NULL, SONDE_CODE, false}, {"cause_s", NULL, SONDE_SECONDS, false},
        {"estimated", NULL, SONDE_BOOL, false},
    };
    static const struct sonde_column spread[] = {
        {"time_rank_min_s", NULL, SONDE_SECONDS, true},
        {"time_rank_mean_s", NULL, SONDE_SECONDS, true},
        {"time_rank_max_s", NULL, SONDE_SECONDS, true},
    };
    struct sonde_wait_rows rows = {.ignore_trace = ignore_trace};
    bool found = sonde_wait_rows_collect(request, &rows, error);
    size_t ranks = sonde_request_rank_count(request);
    sonde_part_columns(request, table);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    sonde_table_columns(table, spread, request->by ? 0 : SONDE_COUNT_OF(spread));
    for (size_t i = 0; i < rows.sites.count; i++) {
        const struct sonde_share *row = &rows.sites.items[i];
        put_wait(request, table, &rows, i);
        if (!request->by) {
            sonde_put_real(table, row->rank_count < ranks ? 0 : row->least);
            sonde_put_real(table, row->time / (double)ranks);
            sonde_put_real(table, row->most);
        }
    }
    sonde_wait_rows_free(&rows);
    return found;
}

bool sonde_build_waits(const struct sonde_request *request, struct sonde_table *table,
                       struct sonde_error *error)
{
    return build(request, table, false, error);
}

bool sonde_build_estimated_waits(const struct sonde_request *request, struct sonde_table *table,
                                 struct sonde_error *error)
{
    return build(request, table, true, error);
}
