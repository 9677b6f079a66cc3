/* The views functions, sites and paths. */
#include "views/calls.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum grouping {
    FUNCTIONS,
    SITES,
    PATHS
};

struct key {
    uint64_t a, b;
};

static const char *const kind_names[] = {
    [SONDE_KIND_MPI] = "mpi", [SONDE_KIND_THREAD] = "thread", [SONDE_KIND_OPENMP] = "openmp"};

static struct key key_of(const struct sonde_totals *totals, uint32_t id)
{
    const struct sonde_node *nodes = totals->request->run->nodes;
    enum grouping grouping = *(const enum grouping *)totals->context;
    if (grouping != SITES)
        return (struct key){grouping == PATHS ? nodes[id].path : nodes[id].function, 0};
    const struct sonde_node *caller = &nodes[nodes[id].parent];
    const char *file = caller->location.file ? caller->location.file : "";
    return (struct key){sonde_pair(nodes[id].function, caller->function),
                        sonde_hash_bytes(caller->location.line, file, strlen(file))};
}

static void add_nested(struct sonde_totals *totals, const struct sonde_tally *tally, double time)
{
    struct sonde_tally outer = *tally;
    outer.node = totals->request->run->nodes[tally->node].enclosing;
    if (outer.node) {
        struct key key = key_of(totals, outer.node);
        sonde_totals_add(totals, &outer, key.a, key.b, &(struct sonde_calls){0})->nested += time;
    }
}

static void take_call(struct sonde_totals *totals, const struct sonde_tally *tally)
{
    const struct sonde_node *nodes = totals->request->run->nodes;
    struct sonde_calls calls;
    if (!sonde_tally_calls(tally, &calls))
        return;
    struct key key = key_of(totals, tally->node);
    double time = calls.time;
    /* A call within another of the same row is part of that one's time already. */
    for (uint32_t outer = nodes[tally->node].enclosing; outer; outer = nodes[outer].enclosing) {
        struct key other = key_of(totals, outer);
        if (other.a == key.a && other.b == key.b)
            calls.time = 0;
    }
    sonde_totals_add(totals, tally, key.a, key.b, &calls)->nested -= time - calls.time;
    add_nested(totals, tally, time);
}

static bool collect(struct sonde_totals *totals, enum grouping grouping, struct sonde_error *error)
{
    totals->take = take_call;
    totals->context = &grouping;
    bool read = sonde_totals_collect(totals, error);
    totals->context = NULL;
    return read;
}

bool sonde_collect_sites(struct sonde_totals *totals, struct sonde_error *error)
{
    return collect(totals, SITES, error);
}

static void add_columns(const struct sonde_request *request, struct sonde_table *table,
                        enum grouping grouping)
{
    static const struct sonde_column name = {"name", "function", SONDE_CODE, false};
    static const struct sonde_column path = {"path", NULL, SONDE_PATH, false};
    static const struct sonde_column site[] = {{"caller", "caller", SONDE_CODE, false},
                                               {"file", "file", SONDE_FILE, false},
                                               {"line", "line", SONDE_ID, false}};
    static const struct sonde_column first[] = {{"kind", NULL, SONDE_TEXT, false},
                                                {"calls", "calls", SONDE_COUNT, false},
                                                {"time_s", "time", SONDE_SECONDS, false},
                                                {"self_s", NULL, SONDE_SECONDS, false}};
    static const struct sonde_column last[] = {{"bytes_sent", "sent", SONDE_BYTES, true},
                                               {"bytes_received", "received", SONDE_BYTES, true},
                                               {"min_s", "min call", SONDE_SECONDS, true},
                                               {"max_s", "max call", SONDE_SECONDS, true},
                                               {"estimated", NULL, SONDE_BOOL, false}};
    sonde_part_columns(request, table);
    sonde_table_columns(table, &name, 1);
    sonde_table_columns(table, &path, grouping == PATHS);
    sonde_table_columns(table, site, grouping == SITES ? SONDE_COUNT_OF(site) : 0);
    sonde_table_columns(table, first, SONDE_COUNT_OF(first));
    sonde_spread_columns(request, table);
    sonde_table_columns(table, last, SONDE_COUNT_OF(last));
}

static void put_row(const struct sonde_totals *totals, struct sonde_table *table,
                    const struct sonde_total *row, enum grouping grouping, uint32_t depth)
{
    const struct sonde_run *run = table->run;
    const struct sonde_node *node = &run->nodes[row->node];
    const struct sonde_function *function = &run->functions[node->function];
    const struct sonde_location *caller = &run->nodes[node->parent].location;
    const struct sonde_calls *sum = &row->sum;
    bool for_text = totals->request->for_text;
    sonde_put_part(totals->request, table, row);
    sonde_put_text(table, function->name)->indent = depth;
    if (grouping == PATHS)
        sonde_put_integer(table, node->path);
    if (grouping == SITES) {
        sonde_put_text(table, caller->function);
        sonde_put_text(table, caller->file);
        sonde_put_integer(table, caller->line)->set = caller->file && caller->line;
    }
    sonde_put_text(table,
                   function->kind < SONDE_COUNT_OF(kind_names) ? kind_names[function->kind] : NULL);
    sonde_put_integer(table, sum->calls)->set = function->kind;
    sonde_put_real(table, sum->time)->estimated = sum->estimated;
    sonde_put_real(table, fmax(sum->time - row->nested, 0));
    sonde_put_spread(totals, table, row);
    sonde_put_integer(table, sum->bytes_sent)->set = sum->bytes_sent || !for_text;
    sonde_put_integer(table, sum->bytes_received)->set = sum->bytes_received || !for_text;
    sonde_put_real(table, sum->timed ? sum->min : NAN);
    sonde_put_real(table, sum->timed ? sum->max : NAN);
    sonde_put_integer(table, sum->estimated);
}

static bool build(const struct sonde_request *request, struct sonde_table *table,
                  enum grouping grouping, struct sonde_error *error)
{
    struct sonde_totals totals = {.request = request};
    bool read = collect(&totals, grouping, error);
    add_columns(request, table, grouping);
    for (size_t i = 0; i < totals.count; i++) {
        const struct sonde_calls *sum = &totals.rows[i].sum;
        if (sum->calls || sum->bytes_sent || sum->bytes_received)
            put_row(&totals, table, &totals.rows[i], grouping, 0);
    }
    free(totals.rows);
    return read;
}

bool sonde_build_functions(const struct sonde_request *request, struct sonde_table *table,
                           struct sonde_error *error)
{
    return build(request, table, FUNCTIONS, error);
}

bool sonde_build_sites(const struct sonde_request *request, struct sonde_table *table,
                       struct sonde_error *error)
{
    return build(request, table, SITES, error);
}

/* Gives every step of the path a row, with the time of the outermost calls below it. */
static void take_branch(struct sonde_totals *totals, const struct sonde_tally *tally)
{
    const struct sonde_node *nodes = totals->request->run->nodes;
    struct sonde_calls calls;
    if (!sonde_tally_calls(tally, &calls))
        return;
    for (struct sonde_tally step = *tally; step.node; step.node = nodes[step.node].parent) {
        if (step.node == nodes[tally->node].enclosing)
            calls = (struct sonde_calls){0};
        sonde_totals_add(totals, &step, nodes[step.node].path, 0, &calls);
        calls = (struct sonde_calls){.time = calls.time, .estimated = calls.estimated};
    }
}

struct branch {
    size_t child, sibling, parent; /* rows from 1; element 0 is the root */
};

static struct branch *link_rows(const struct sonde_totals *totals)
{
    struct branch *branches = sonde_calloc(totals->count + 1, sizeof *branches);
    struct sonde_map rows = {0};
    for (size_t i = 0; i < totals->count; i++) {
        const struct sonde_total *row = &totals->rows[i];
        sonde_map_set(&rows, row->a, sonde_pair(row->rank, row->thread), i + 1);
    }
    for (size_t i = totals->count; i > 0; i--) {
        const struct sonde_total *row = &totals->rows[i - 1];
        size_t parent = sonde_map_get(&rows, totals->request->run->paths[row->a].parent,
                                      sonde_pair(row->rank, row->thread));
        branches[i].parent = parent;
        branches[i].sibling = branches[parent].child;
        branches[parent].child = i;
    }
    sonde_map_free(&rows);
    return branches;
}

static bool build_tree(const struct sonde_request *request, struct sonde_table *table,
                       struct sonde_error *error)
{
    struct sonde_totals totals = {.request = request, .take = take_branch};
    bool read = sonde_totals_collect(&totals, error);
    add_columns(request, table, PATHS);
    struct branch *branches = link_rows(&totals);
    uint32_t depth = 0;
    for (size_t at = branches[0].child; at;) {
        put_row(&totals, table, &totals.rows[at - 1], PATHS, depth);
        if (branches[at].child) {
            at = branches[at].child;
            depth++;
            continue;
        }
        for (; at && !branches[at].sibling; depth--)
            at = branches[at].parent;
        at = branches[at].sibling;
    }
    free(branches);
    free(totals.rows);
    return read;
}

bool sonde_build_paths(const struct sonde_request *request, struct sonde_table *table,
                       struct sonde_error *error)
{
    return request->for_text ? build_tree(request, table, error)
                             : build(request, table, PATHS, error);
}
