/* What the critical path consists of, beside what the average rank does. */
#include "views/activities.h"
#include "views/totals.h"
#include "views/waits.h"

#include <math.h>

enum {
    TEXT_ROWS = 20,
    NUMBERS_WIDTH = 48 /* of the columns before the activity */
};

/* Unless --top asks for them, text leaves out rows with less of the path. */
static const double LEAST_SHARE = 0.001;

/* An activity on all ranks. */
struct overall {
    double critical, mean;
};

static struct overall *overall_of(struct sonde_table *table, struct sonde_map *map, uint64_t key)
{
    struct overall *overall = sonde_map_get_pointer(map, key, 0);
    if (!overall) {
        overall = sonde_pool_alloc(&table->pool, 1, sizeof *overall);
        sonde_map_set_pointer(map, key, 0, overall);
    }
    return overall;
}

struct extent {
    size_t room;   /* for an activity in text */
    double length; /* whichever ranks are selected */
    double imbalance;
};

static void put_row(const struct sonde_request *request, struct sonde_table *table,
                    const struct sonde_share *row, const struct overall *overall,
                    struct extent *extent)
{
    double excess = overall->critical - overall->mean;
    double imbalance = excess >= 1e-9 ? excess * row->time / overall->critical : 0;
    extent->imbalance += imbalance;
    if (request->for_text && request->top == SIZE_MAX && row->time < LEAST_SHARE * extent->length) {
        table->omitted++;
        return;
    }
    if (request->by)
        sonde_put_integer(table, row->rank);
    sonde_put_real(table, row->time);
    sonde_put_real(table, overall->mean)->set = !(request->by && request->for_text);
    sonde_put_real(table, imbalance)->set = imbalance > 0 || !request->for_text;
    sonde_put_activity_row(request, table, row, extent->length, extent->room);
}

static void put_rows(const struct sonde_request *request, struct sonde_table *table,
                     const struct sonde_waits *waits, struct extent *extent)
{
    struct sonde_map overalls = {0};
    struct sonde_shares rows = {0};
    for (size_t i = 0; i < waits->effort_count; i++) {
        const struct sonde_effort *effort = &waits->efforts[i];
        uint64_t key = sonde_activity_key(effort->activity);
        struct overall *overall = overall_of(table, &overalls, key);
        overall->critical += effort->critical;
        overall->mean += effort->time / (double)request->run->rank_count;
        extent->length += effort->critical;
        if (effort->critical > 0 && sonde_request_has(request, effort->rank))
            sonde_shares_add(
                &rows,
                (struct sonde_share){.key = key, .rank = effort->rank, .time = effort->critical});
    }
    sonde_shares_sum(&rows, request->by == SONDE_BY_RANK);
    for (size_t i = 0; i < rows.count; i++)
        put_row(request, table, &rows.items[i], overall_of(table, &overalls, rows.items[i].key),
                extent);
    sonde_shares_free(&rows);
    sonde_map_free(&overalls);
}

static bool build(const struct sonde_request *request, struct sonde_table *table,
                  struct extent *extent, struct sonde_error *error)
{
    static const struct sonde_column columns[] = {
        {"time_s", "on path", SONDE_SECONDS, false},
        {"mean_s", "mean rank", SONDE_SECONDS, false},
        {"imbalance_s", "imbalance", SONDE_SECONDS, false},
    };
    sonde_part_columns(request, table);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    sonde_activity_columns(request, table);
    if (!sonde_trace_size(request->run)) {
        sonde_run_warn(request->run, "the critical path needs a trace; see 'sonde run --trace'");
        return true;
    }
    struct sonde_waits waits = {0};
    struct sonde_wait_query query = {request->run, &request->ranks, false, SONDE_OMIT_CAUSES};
    bool found = sonde_waits_replay(&query, &waits, error);
    put_rows(request, table, &waits, extent);
    sonde_waits_free(&waits);
    return found;
}

bool sonde_build_critical_path(const struct sonde_request *request, struct sonde_table *table,
                               struct sonde_error *error)
{
    struct extent extent = {.room = SIZE_MAX};
    return build(request, table, &extent, error);
}

bool sonde_print_critical_path(const struct sonde_request *request, const struct sonde_page *page,
                               struct sonde_error *error)
{
    struct sonde_table table = {.run = request->run};
    struct extent extent = {.room = sonde_room_after(page, NUMBERS_WIDTH)};
    bool built = build(request, &table, &extent, error);
    if (built && table.cell_count) {
        sonde_page_line(page, SONDE_BOLD, "Critical path: %s, of which %s (%.1f%%) is imbalance",
                        sonde_read_seconds(extent.length).text,
                        sonde_read_seconds(extent.imbalance).text,
                        100 * extent.imbalance / extent.length);
        sonde_page_line(
            page, SONDE_FAINT,
            "Only what is on the path can shorten the run. Imbalance is the time beyond "
            "the mean rank's.");
        fputc('\n', page->out);
        sonde_table_cut(&table,
                        request->top == SIZE_MAX && !request->by ? TEXT_ROWS : request->top);
        sonde_render_text(&table, page);
    }
    sonde_table_free(&table);
    return built;
}
