/* The butterfly: who calls a function, the function itself, and what it calls. Its calls of itself
 * are part of its own row. */
#include "base/alloc.h"
#include "views/choose.h"
#include "views/groups.h"

#include <math.h>
#include <stdlib.h>

enum relation {
    CALLER,
    SELF,
    CALLEE,
    RELATIONS
};

/* A key is the function to show, and 1. */
static struct sonde_key by_caller(const struct sonde_groups *groups, uint32_t id)
{
    const struct sonde_node *nodes = groups->totals.request->run->nodes;
    uint32_t caller = nodes[nodes[id].parent].function;
    bool is_call = groups->chosen[nodes[id].function] && caller && !groups->chosen[caller];
    return (struct sonde_key){is_call ? caller : 0, is_call};
}

static struct sonde_key by_self(const struct sonde_groups *groups, uint32_t id)
{
    return (struct sonde_key){0, groups->chosen[groups->totals.request->run->nodes[id].function]};
}

static struct sonde_key by_callee(const struct sonde_groups *groups, uint32_t id)
{
    const struct sonde_node *nodes = groups->totals.request->run->nodes;
    uint32_t callee = nodes[id].function;
    bool is_call = groups->chosen[nodes[nodes[id].parent].function] && !groups->chosen[callee];
    return (struct sonde_key){is_call ? callee : 0, is_call};
}

static void put_row(const struct sonde_groups *groups, struct sonde_table *table,
                    const struct sonde_total *row, enum relation relation, double whole)
{
    static const char *const relations[] = {"caller", "self", "callee"};
    const struct sonde_run *run = table->run;
    const struct sonde_function *called = sonde_node_function(run, row->node);
    sonde_put_part(groups->totals.request, table, row);
    sonde_put_text(table, relations[relation]);
    sonde_put_text(table, relation == CALLER ? run->functions[row->a].name : called->name)->indent =
        relation == SELF ? 0 : 2;
    sonde_put_real(table, row->sum.time)->estimated = row->sum.estimated;
    sonde_put_real(table, row->sum.time / whole);
    sonde_put_real(table, relation == SELF ? row->sum.self : NAN);
    sonde_put_calls(table, called, row->sum.calls)->set = called->kind;
    sonde_put_spread(&groups->totals, table, row);
    sonde_put_integer(table, row->sum.estimated);
    sonde_put_integer(table, called->calls_missed);
}

/* Each wing's rows are sorted by rank and thread, as the function's own are. */
static void put_wings(const struct sonde_groups *wings, struct sonde_table *table)
{
    size_t next[RELATIONS] = {0};
    while (next[SELF] < wings[SELF].totals.count) {
        const struct sonde_total *self = &wings[SELF].totals.rows[next[SELF]];
        for (enum relation relation = CALLER; relation < RELATIONS; relation++) {
            const struct sonde_totals *totals = &wings[relation].totals;
            for (; next[relation] < totals->count; next[relation]++) {
                const struct sonde_total *row = &totals->rows[next[relation]];
                if (row->rank != self->rank || row->thread != self->thread)
                    break;
                put_row(&wings[relation], table, row, relation, self->sum.time);
            }
        }
    }
}

bool sonde_build_callers(const struct sonde_request *request, struct sonde_table *table,
                         struct sonde_error *error)
{
    static const struct sonde_column columns[] = {
        {"relation", "relation", SONDE_TEXT, false}, {"name", "function", SONDE_CODE, false},
        {"time_s", "time", SONDE_SECONDS, false},    {"share", "share", SONDE_SHARE, false},
        {"self_s", "self", SONDE_SECONDS, true},     {"calls", "calls", SONDE_COUNT, true}};
    static const struct sonde_column marks[] = {{"estimated", NULL, SONDE_BOOL, false},
                                                {"calls_lower_bound", NULL, SONDE_BOOL, false}};
    bool *chosen = sonde_choose_functions(request->run, request->function, error);
    if (!chosen)
        return false;
    struct sonde_groups wings[RELATIONS + 1] = {{.key = by_caller, .chosen = chosen},
                                                {.key = by_self, .chosen = chosen},
                                                {.key = by_callee, .chosen = chosen}};
    bool read = sonde_groups_collect_ahead(request, wings, error);
    for (size_t i = 0; i < RELATIONS; i++)
        sonde_totals_finish(&wings[i].totals);
    sonde_part_columns(request, table);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    sonde_spread_columns(request, table);
    sonde_table_columns(table, marks, SONDE_COUNT_OF(marks));
    if (read)
        put_wings(wings, table);
    sonde_note_sums(&wings[SELF], table);
    for (size_t i = 0; i < RELATIONS; i++)
        sonde_groups_free(&wings[i]);
    free(chosen);
    return read;
}
