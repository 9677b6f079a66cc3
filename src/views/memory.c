#include "views/memory.h"

#include "views/groups.h"
#include "views/memory_rows.h"
#include "views/places.h"

#include <stdlib.h>

enum {
    ROWS_IN_SUMMARY = 3,
    MINOR_PART = 100, /* the summary leaves out sites with less than this part of the whole */
};

static const char no_leaks[] =
    "what is live in a process that has not exited is not counted as leaked; see bytes_live";

static void add_columns(const struct sonde_memory_rows *rows, struct sonde_table *table)
{
    const struct sonde_column amounts[] = {
        {"bytes_at_peak", "at peak", SONDE_BYTES, false},
        {"bytes_leaked", "leaked", SONDE_BYTES, false},
        {"blocks_leaked", NULL, SONDE_COUNT, false},
        {"bytes_live", rows->has_unfinished ? "live" : NULL, SONDE_BYTES, false},
        {"bytes_allocated", "allocated", SONDE_BYTES, false},
        {"allocations", "blocks", SONDE_COUNT, false}};
    static const struct sonde_column spread[] = {
        {"bytes_at_peak_rank_min", NULL, SONDE_BYTES, true},
        {"bytes_at_peak_rank_mean", NULL, SONDE_REAL, true},
        {"bytes_at_peak_rank_max", NULL, SONDE_BYTES, true}};
    static const struct sonde_column place[] = {{"name", "call", SONDE_CODE, false},
                                                {"caller", "from", SONDE_CODE, false},
                                                {"file", "file", SONDE_FILE, false},
                                                {"line", "line", SONDE_ID, false}};
    sonde_part_columns(rows->request, table);
    sonde_table_columns(table, amounts, SONDE_COUNT_OF(amounts));
    sonde_table_columns(table, spread, rows->request->by ? 0 : SONDE_COUNT_OF(spread));
    sonde_table_columns(table, place, SONDE_COUNT_OF(place));
    if (!rows->by_site)
        sonde_callers_column(rows->request, table);
}

static void put_row(const struct sonde_memory_rows *rows, struct sonde_table *table,
                    const struct sonde_memory_row *row)
{
    const struct sonde_run *run = table->run;
    const struct sonde_node *caller = sonde_memory_caller(run, row->node);
    if (rows->request->by)
        sonde_put_integer(table, row->rank);
    sonde_put_integer(table, row->sum.bytes_at_peak);
    sonde_put_integer(table, row->sum.bytes_leaked)->set = row->sum.exited;
    sonde_put_integer(table, row->sum.blocks_leaked)->set = row->sum.exited;
    sonde_put_integer(table, row->sum.bytes_live);
    sonde_put_integer(table, row->sum.bytes);
    sonde_put_integer(table, row->sum.count);
    if (!rows->request->by) {
        sonde_put_integer(table, row->least_at_peak);
        sonde_put_real(table, (double)row->sum.bytes_at_peak / (double)rows->rank_count);
        sonde_put_integer(table, row->most_at_peak);
    }
    sonde_put_text(table, sonde_node_function(run, row->node)->name);
    sonde_put_text(table, caller->location.function);
    sonde_put_line(table, row->has_many_sites ? NULL : &caller->location);
    if (!rows->by_site)
        sonde_put_callers(rows->request, table, run->nodes[row->node].path,
                          run->paths[caller->path].parent);
}

static bool build(struct sonde_memory_rows rows, struct sonde_table *table,
                  struct sonde_error *error)
{
    bool read = sonde_memory_collect(&rows, error);
    add_columns(&rows, table);
    struct sonde_shown shown = {0};
    for (size_t i = 0; i < rows.count; i++) {
        if (sonde_row_is_shown(rows.request, table,
                               &(struct sonde_total){.rank = rows.rows[i].rank}, &shown))
            put_row(&rows, table, &rows.rows[i]);
    }
    if (rows.has_unfinished)
        sonde_run_warn(rows.request->run, "%s", no_leaks);
    if (rows.rank_count > 1 && !rows.request->by)
        table->note = "Sums over the ranks, each of which has its peak at a moment of its own.";
    free(rows.rows);
    return read;
}

bool sonde_build_memory(const struct sonde_request *request, struct sonde_table *table,
                        struct sonde_error *error)
{
    return build((struct sonde_memory_rows){.request = request}, table, error);
}

bool sonde_build_memory_sites(const struct sonde_request *request, struct sonde_table *table,
                              struct sonde_error *error)
{
    return build((struct sonde_memory_rows){.request = request, .by_site = true}, table, error);
}

static uint64_t amount_of(const struct sonde_memory_row *row, bool leaks)
{
    return leaks ? row->sum.bytes_leaked : row->sum.bytes_at_peak;
}

static int by_leaks(const void *left, const void *right)
{
    const struct sonde_memory_row *x = left;
    const struct sonde_memory_row *y = right;
    int order = SONDE_COMPARE(y->sum.bytes_leaked, x->sum.bytes_leaked);
    return order ? order : SONDE_COMPARE(x->node, y->node);
}

static void print_sites(const struct sonde_memory_rows *rows, const struct sonde_page *page,
                        bool leaks)
{
    const struct sonde_run *run = rows->request->run;
    for (size_t i = 0; i < rows->count && i < ROWS_IN_SUMMARY; i++) {
        const struct sonde_memory_row *row = &rows->rows[i];
        if (amount_of(row, leaks) <= amount_of(&rows->whole, leaks) / MINOR_PART)
            break;
        char *caller = sonde_place_text(&sonde_memory_caller(run, row->node)->location);
        sonde_page_line(page, SONDE_PLAIN, "    %9s  %s, called from %s",
                        sonde_read_bytes(amount_of(row, leaks) / rows->rank_count).text,
                        sonde_node_function(run, row->node)->name, caller);
        free(caller);
    }
}

static void print_section(struct sonde_memory_rows *rows, const struct sonde_page *page)
{
    const struct sonde_allocations *sum = &rows->whole.sum;
    size_t ranks = rows->rank_count;
    sonde_print_title(page, ranks > 1 ? "Memory of the average rank" : "Memory");
    sonde_page_line(page, SONDE_PLAIN, "  Allocated: %s in %s block%s",
                    sonde_read_bytes(sum->bytes / ranks).text,
                    sonde_read_count(sum->count / ranks).text, sum->count / ranks == 1 ? "" : "s");
    if (ranks > 1)
        sonde_page_line(page, SONDE_PLAIN, "  At the peak: %s (by rank, %s to %s)",
                        sonde_read_bytes(sum->bytes_at_peak / ranks).text,
                        sonde_read_bytes(rows->whole.least_at_peak).text,
                        sonde_read_bytes(rows->whole.most_at_peak).text);
    else
        sonde_page_line(page, SONDE_PLAIN, "  At the peak: %s",
                        sonde_read_bytes(sum->bytes_at_peak).text);
    print_sites(rows, page, false);
    if (sum->exited)
        sonde_page_line(page, SONDE_PLAIN, "  Never freed: %s",
                        sonde_read_bytes(sum->bytes_leaked / ranks).text);
    qsort(rows->rows, rows->count, sizeof *rows->rows, by_leaks);
    print_sites(rows, page, true);
    if (rows->has_unfinished)
        sonde_page_line(page, SONDE_PLAIN,
                        "  Live in processes that have not exited, which is no leak: %s",
                        sonde_read_bytes((sum->bytes_live - sum->bytes_leaked) / ranks).text);
}

bool sonde_print_memory(const struct sonde_summary *summary, const struct sonde_page *page,
                        struct sonde_error *error)
{
    struct sonde_memory_rows rows = {.request = summary->request, .by_site = true};
    bool read = sonde_memory_collect(&rows, error);
    if (read && rows.count)
        print_section(&rows, page);
    free(rows.rows);
    return read;
}

void sonde_add_memory_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    struct sonde_memory_rows rows = {.request = summary->request, .by_site = true};
    struct sonde_error error;
    if (!sonde_memory_collect(&rows, &error)) {
        sonde_run_warn(summary->request->run, "%s", error.text);
        rows.count = 0;
    }
    sonde_put_integer(sonde_add_field(table, "memory_peak_bytes", SONDE_BYTES),
                      rows.whole.most_at_peak)
        ->set = rows.count;
    sonde_put_integer(sonde_add_field(table, "memory_leaked_bytes", SONDE_BYTES),
                      rows.whole.sum.bytes_leaked)
        ->set = rows.count && rows.whole.sum.exited;
    free(rows.rows);
}
