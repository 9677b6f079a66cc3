/* These views use the totals of calls, with events in place of seconds and samples for calls. */
#include "views/overflows.h"

#include "base/alloc.h"
#include "record/format_overflow.h"
#include "views/groups.h"
#include "views/places.h"

#include <stdlib.h>
#include <string.h>

enum grouping {
    FUNCTIONS,
    PATHS,
    LINES
};

struct overflows {
    enum grouping grouping;
    const char *event;
    struct sonde_map parts; /* the events of each rank and thread that --by tells apart */
    uint64_t *credited;     /* by function or path: the last tally that counted towards it */
    uint64_t tally_count;
};

static uint64_t line_key(const struct sonde_node *node)
{
    const char *file = node->location.file ? node->location.file : "";
    return sonde_hash_bytes(node->location.line, file, strlen(file));
}

/* The node's path, or its function. */
static uint32_t key_of(const struct overflows *overflows, const struct sonde_node *node)
{
    return overflows->grouping == PATHS ? node->path : node->function;
}

static struct sonde_total *row_at(struct sonde_totals *totals, const struct sonde_tally *tally,
                                  const struct sonde_calls *own)
{
    const struct overflows *overflows = totals->context;
    const struct sonde_node *node = &totals->request->run->nodes[tally->node];
    return sonde_totals_add(totals, tally, key_of(overflows, node),
                            overflows->grouping == LINES ? line_key(node) : 0, own);
}

/* A sample counts once for a recursive function, and once for the path that a measured function
 * shares with its own frame. */
static void credit_callers(struct sonde_totals *totals, struct sonde_tally step, double events)
{
    struct overflows *overflows = totals->context;
    const struct sonde_node *nodes = totals->request->run->nodes;
    uint64_t number = ++overflows->tally_count;
    do {
        uint64_t *credited = &overflows->credited[key_of(overflows, &nodes[step.node])];
        if (*credited != number)
            row_at(totals, &step, &(struct sonde_calls){.time = events});
        *credited = number;
    } while ((step.node = nodes[step.node].parent));
}

static void take(struct sonde_totals *totals, const struct sonde_tally *tally)
{
    struct overflows *overflows = totals->context;
    const struct sonde_rec_samples *samples =
        sonde_tally_as(tally, SONDE_REC_OVERFLOWS, sizeof *samples);
    if (!samples || !samples->count)
        return;
    if (!overflows->event)
        overflows->event = sonde_process_property(tally->process, SONDE_OVERFLOW_PROPERTY);
    uint64_t events = samples->cpu_ns;
    const struct sonde_total *row = row_at(
        totals, tally, &(struct sonde_calls){.calls = samples->count, .self = (double)events});
    sonde_map_set(&overflows->parts, row->rank, row->thread,
                  sonde_map_get(&overflows->parts, row->rank, row->thread) + events);
    if (overflows->grouping != LINES)
        credit_callers(totals, *tally, (double)events);
}

static void add_columns(const struct sonde_request *request, struct sonde_table *table,
                        enum grouping grouping)
{
    static const struct sonde_column line[] = {{"file", "file", SONDE_FILE, false},
                                               {"line", "line", SONDE_ID, false}};
    static const struct sonde_column amounts[] = {{"event", "event", SONDE_TEXT, true},
                                                  {"samples", "samples", SONDE_COUNT, true},
                                                  {"self", "self", SONDE_COUNT, false},
                                                  {"self_share", "share", SONDE_SHARE, false},
                                                  {"inclusive", "inclusive", SONDE_COUNT, false}};
    const struct sonde_column name = {"name", grouping == PATHS ? NULL : "function", SONDE_CODE,
                                      false};
    const struct sonde_column path = {"path", "path", request->for_text ? SONDE_CODE : SONDE_PATH,
                                      false};
    sonde_part_columns(request, table);
    sonde_table_columns(table, &name, 1);
    sonde_table_columns(table, line, grouping == LINES ? SONDE_COUNT_OF(line) : 0);
    sonde_table_columns(table, amounts, SONDE_COUNT_OF(amounts) - (grouping == LINES));
    sonde_table_columns(table, &path, grouping == PATHS);
}

static void put_row(const struct sonde_totals *totals, struct sonde_table *table,
                    const struct sonde_total *row)
{
    const struct overflows *overflows = totals->context;
    const struct sonde_node *node = &table->run->nodes[row->node];
    uint64_t all = sonde_map_get(&overflows->parts, row->rank, row->thread);
    sonde_put_part(totals->request, table, row);
    const char *nameless = totals->request->for_text ? SONDE_NO_PATH : NULL;
    sonde_put_text(table, row->node ? table->run->functions[node->function].name : nameless);
    if (overflows->grouping == LINES)
        sonde_put_line(table, &node->location);
    sonde_put_text(table, overflows->event);
    sonde_put_integer(table, row->sum.calls);
    sonde_put_integer(table, (uint64_t)row->sum.self);
    sonde_put_real(table, row->sum.self / (double)all);
    if (overflows->grouping != LINES)
        sonde_put_integer(table, (uint64_t)row->sum.time);
    if (overflows->grouping == PATHS)
        sonde_put_whole_path(totals->request, table, node->path);
}

static bool build(const struct sonde_request *request, struct sonde_table *table,
                  enum grouping grouping, struct sonde_error *error)
{
    size_t keys = grouping == PATHS ? request->run->path_count : request->run->function_count;
    struct overflows overflows = {.grouping = grouping,
                                  .credited = sonde_calloc(keys, sizeof(uint64_t))};
    struct sonde_totals totals = {.request = request,
                                  .type = SONDE_REC_OVERFLOWS,
                                  .take = take,
                                  .context = &overflows,
                                  .by_self = true};
    bool read = sonde_totals_collect(&totals, error);
    add_columns(request, table, grouping);
    struct sonde_shown shown = {0};
    for (size_t i = 0; i < totals.count; i++) {
        if (sonde_row_is_shown(request, table, &totals.rows[i], &shown))
            put_row(&totals, table, &totals.rows[i]);
    }
    free(totals.rows);
    free(overflows.credited);
    sonde_map_free(&overflows.parts);
    return read;
}

bool sonde_build_overflows(const struct sonde_request *request, struct sonde_table *table,
                           struct sonde_error *error)
{
    return build(request, table, FUNCTIONS, error);
}

bool sonde_build_overflow_paths(const struct sonde_request *request, struct sonde_table *table,
                                struct sonde_error *error)
{
    return build(request, table, PATHS, error);
}

bool sonde_build_overflow_lines(const struct sonde_request *request, struct sonde_table *table,
                                struct sonde_error *error)
{
    return build(request, table, LINES, error);
}
