#include "views/fpe.h"

#include "base/alloc.h"
#include "record/format_fpe.h"
#include "views/groups.h"
#include "views/places.h"

#include <stdlib.h>
#include <string.h>

static const struct kind {
    const char *name, *one, *several;
} kinds[SONDE_EXCEPTION_KINDS] = {
    [SONDE_EXCEPTION_INVALID] = {"invalid", "invalid operation", "invalid operations"},
    [SONDE_EXCEPTION_DIVISION] = {"division_by_zero", "division by zero", "divisions by zero"},
    [SONDE_EXCEPTION_OVERFLOW] = {"overflow", "overflow", "overflows"}};

#define GAPS "trapping was off at times, to bound its cost or because the program turned it off"

/* These use the totals of calls: `calls` counts exceptions, `min` is the time of the first, and
 * `estimated` marks a lower bound. A row's `a` has the kind as its high half. */
struct exceptions {
    struct sonde_totals totals;
    struct sonde_calls by_kind[SONDE_EXCEPTION_KINDS];
    uint32_t first_node[SONDE_EXCEPTION_KINDS];
    bool has_gaps;
};

static const struct sonde_rec_exceptions *entry_of(const struct sonde_tally *tally,
                                                   enum sonde_rec_type type)
{
    const struct sonde_rec_exceptions *entry = sonde_tally_as(tally, type, sizeof *entry);
    return entry && entry->count && entry->tally.key < SONDE_EXCEPTION_KINDS ? entry : NULL;
}

static void take(struct exceptions *all, const struct sonde_tally *tally,
                 const struct sonde_rec_exceptions *entry, bool is_bound)
{
    const struct sonde_run *run = all->totals.request->run;
    const struct sonde_location *place = &sonde_program_frame(run, tally->node)->location;
    const char *file = place->file ? place->file : "";
    const struct sonde_process *rank = tally->process->rank->process;
    uint32_t kind = (uint32_t)entry->tally.key;
    double first = sonde_process_realtime(tally->process, entry->first_ticks) -
                   sonde_process_realtime(rank, rank->header.start_ticks);
    struct sonde_calls part = {
        .calls = entry->count, .min = first, .timed = true, .estimated = is_bound};
    sonde_totals_add(&all->totals, tally, sonde_pair(kind, run->nodes[tally->node].path),
                     sonde_hash_bytes(place->line, file, strlen(file)), &part);
    if (!all->by_kind[kind].calls || first < all->by_kind[kind].min)
        all->first_node[kind] = tally->node;
    sonde_calls_add(&all->by_kind[kind], &part);
}

static void take_rank(struct sonde_totals *totals, const struct sonde_rank_data *data)
{
    struct exceptions *all = totals->context;
    const struct sonde_tally *end = data->tallies + data->tally_count;
    const struct sonde_rec_exceptions *entry;
    struct sonde_map gaps = {0}; /* by thread and kind */
    for (const struct sonde_tally *tally = data->tallies; tally < end; tally++) {
        if ((entry = entry_of(tally, SONDE_REC_EXCEPTION_GAPS))) {
            sonde_map_set(&gaps, tally->thread, entry->tally.key, 1);
            all->by_kind[entry->tally.key].estimated = all->has_gaps = true;
        }
    }
    for (const struct sonde_tally *tally = data->tallies; tally < end; tally++) {
        if ((entry = entry_of(tally, SONDE_REC_EXCEPTIONS)))
            take(all, tally, entry, sonde_map_get(&gaps, tally->thread, entry->tally.key));
    }
    sonde_map_free(&gaps);
}

static bool was_watched(const struct sonde_run *run)
{
    for (size_t i = 0; i < run->rank_count; i++) {
        if (sonde_process_property(run->ranks[i].process, SONDE_FPE_PROPERTY))
            return true;
    }
    return false;
}

static bool collect(const struct sonde_request *request, struct exceptions *all,
                    struct sonde_error *error)
{
    *all = (struct exceptions){.totals = {request, .take_rank = take_rank, .context = all}};
    return !was_watched(request->run) || sonde_totals_collect(&all->totals, error);
}

static int earliest_first(const void *left, const void *right)
{
    const struct sonde_total *x = left;
    const struct sonde_total *y = right;
    int order = SONDE_COMPARE(sonde_pair(x->rank, x->thread), sonde_pair(y->rank, y->thread));
    order = order ? order : SONDE_COMPARE(x->sum.min, y->sum.min);
    return order ? order : SONDE_COMPARE(x->a, y->a);
}

static void put_row(const struct sonde_request *request, struct sonde_table *table,
                    const struct sonde_total *row)
{
    const struct sonde_run *run = request->run;
    const struct sonde_node *node = &run->nodes[row->node];
    const struct sonde_node *place = sonde_program_frame(run, row->node);
    sonde_put_part(request, table, row);
    sonde_put_real(table, row->sum.min);
    sonde_put_text(table, kinds[row->a >> 32].name);
    if (request->for_text)
        sonde_put_owned(table, sonde_format("%s%s", sonde_read_count(row->sum.calls).text,
                                            row->sum.estimated ? "+" : ""));
    else
        sonde_put_integer(table, row->sum.calls);
    sonde_put_integer(table, row->sum.estimated);
    sonde_put_text(table, row->node ? run->functions[node->function].name : NULL);
    sonde_put_line(table, &place->location);
    sonde_put_callers(request, table, node->path, run->paths[node->path].parent);
}

bool sonde_build_fpe(const struct sonde_request *request, struct sonde_table *table,
                     struct sonde_error *error)
{
    const struct sonde_column columns[] = {
        {"first_s", "first at", SONDE_SECONDS, false},
        {"exception", "exception", SONDE_TEXT, false},
        {"count", "count", request->for_text ? SONDE_AMOUNT : SONDE_COUNT, false},
        {"lower_bound", NULL, SONDE_BOOL, false},
        {"name", "function", SONDE_CODE, false},
        {"file", "file", SONDE_FILE, false},
        {"line", "line", SONDE_ID, false}};
    struct exceptions all;
    bool read = collect(request, &all, error);
    sonde_part_columns(request, table);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    sonde_callers_column(request, table);
    if (all.totals.count)
        qsort(all.totals.rows, all.totals.count, sizeof *all.totals.rows, earliest_first);
    else
        sonde_run_warn(request->run, "no floating-point exception was %s",
                       was_watched(request->run) ? "seen"
                                                 : "recorded; see --enable fpe of 'sonde run'");
    struct sonde_shown shown = {0};
    for (size_t i = 0; i < all.totals.count; i++) {
        if (sonde_row_is_shown(request, table, &all.totals.rows[i], &shown))
            put_row(request, table, &all.totals.rows[i]);
    }
    if (all.has_gaps)
        sonde_run_warn(request->run,
                       "some counts are lower bounds%s, and places may be missing: " GAPS,
                       request->for_text ? " (+)" : "");
    free(all.totals.rows);
    return read;
}

static void print_kind(const struct exceptions *all, const struct sonde_page *page, unsigned kind)
{
    const struct sonde_calls *sum = &all->by_kind[kind];
    char *place = sonde_place_text(
        &sonde_program_frame(all->totals.request->run, all->first_node[kind])->location);
    sonde_page_line(page, SONDE_PLAIN, "  %s%s %s, %sin %s", sum->estimated ? "At least " : "",
                    sonde_read_count(sum->calls).text,
                    sum->calls == 1 ? kinds[kind].one : kinds[kind].several,
                    sum->calls == 1 ? "" : "the first ", place);
    free(place);
}

bool sonde_print_fpe(const struct sonde_summary *summary, const struct sonde_page *page,
                     struct sonde_error *error)
{
    struct exceptions all;
    bool read = collect(summary->request, &all, error);
    if (read && was_watched(summary->request->run)) {
        sonde_print_title(page, "Floating-point exceptions");
        for (unsigned kind = 0; kind < SONDE_EXCEPTION_KINDS; kind++) {
            if (all.by_kind[kind].calls)
                print_kind(&all, page, kind);
        }
        if (!all.totals.count)
            sonde_page_line(page, SONDE_PLAIN, "  None was seen%s",
                            all.has_gaps ? ", but " GAPS : "");
    }
    free(all.totals.rows);
    return read;
}

void sonde_add_fpe_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    struct exceptions all;
    struct sonde_error error;
    bool known = was_watched(summary->request->run);
    if (!collect(summary->request, &all, &error)) {
        sonde_run_warn(summary->request->run, "%s", error.text);
        known = false;
    }
    uint64_t count = 0;
    for (unsigned kind = 0; kind < SONDE_EXCEPTION_KINDS; kind++)
        count += all.by_kind[kind].calls;
    sonde_put_integer(sonde_add_field(table, "fpe_count", SONDE_COUNT), count)->set = known;
    sonde_put_integer(sonde_add_field(table, "fpe_lower_bound", SONDE_BOOL), all.has_gaps)->set =
        known;
    free(all.totals.rows);
}
