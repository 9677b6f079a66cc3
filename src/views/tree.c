/* The call tree in text: heavy branches first, chains on one line, trifles added up. */
#include "analysis/devices.h"
#include "base/alloc.h"
#include "views/calls.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    INDENT = 2,
    CHAIN_WIDTH = 50,
    USUAL_BRANCHES = 60
};

static const double trifle = 0.005; /* of the whole */

/* Rows count from 1 here; element 0 is the root. */
struct branch {
    size_t parent;
    size_t child, sibling; /* of those that are shown */
    bool shown;
    bool continues; /* it is all that its parent does, so it needs no indent */
    uint32_t indent;
    size_t hidden; /* children, which `rest` adds up */
    struct sonde_calls rest;
};

struct tree {
    struct sonde_groups groups;
    struct branch *branches;
    struct sonde_table *table;
};

static const struct sonde_total *row_of(const struct tree *tree, size_t branch)
{
    return &tree->groups.totals.rows[branch - 1];
}

static bool is_on_device(const struct tree *tree, const struct sonde_total *row)
{
    return sonde_node_is_on_device(tree->table->run, row->node);
}

static void find_parents(struct tree *tree)
{
    const struct sonde_totals *totals = &tree->groups.totals;
    struct sonde_map rows = {0};
    for (size_t i = 1; i <= totals->count; i++) {
        const struct sonde_total *row = row_of(tree, i);
        sonde_map_set(&rows, row->a, sonde_pair(row->rank, row->thread), i);
    }
    for (size_t i = 1; i <= totals->count; i++) {
        const struct sonde_total *row = row_of(tree, i);
        tree->branches[i].parent = sonde_map_get(&rows, tree->table->run->paths[row->a].parent,
                                                 sonde_pair(row->rank, row->thread));
    }
    sonde_map_free(&rows);
}

/* A step of a chain is not counted, since it shares a line with the next. */
static void choose_branches(struct tree *tree)
{
    const struct sonde_request *request = tree->groups.totals.request;
    bool usual = request->top == SIZE_MAX;
    struct sonde_shown shown = {0};
    for (size_t i = 1; i <= tree->groups.totals.count; i++) {
        const struct sonde_total *row = row_of(tree, i);
        size_t parent = tree->branches[i].parent;
        if (usual && shown.part != sonde_pair(row->rank, row->thread))
            shown = (struct sonde_shown){.part = sonde_pair(row->rank, row->thread)};
        double small = trifle * sonde_groups_whole(&tree->groups, row);
        if (usual ? row->sum.time < small || shown.rows >= USUAL_BRANCHES
                  : shown.rows >= request->top)
            continue;
        shown.rows += !usual || !parent || row_of(tree, parent)->sum.time - row->sum.time > small;
        for (size_t up = i; up && !tree->branches[up].shown; up = tree->branches[up].parent)
            tree->branches[up].shown = true;
    }
}

static void link_branches(struct tree *tree)
{
    for (size_t i = tree->groups.totals.count; i > 0; i--) {
        struct branch *branch = &tree->branches[i];
        struct branch *parent = &tree->branches[branch->parent];
        if (branch->shown) {
            branch->sibling = parent->child;
            parent->child = i;
        } else if (is_on_device(tree, row_of(tree, i))) {
            tree->table->omitted++;
        } else {
            parent->hidden++;
            sonde_calls_add(&parent->rest, &row_of(tree, i)->sum);
            tree->table->omitted++;
        }
    }
}

static void put_times(const struct tree *tree, const struct sonde_total *row,
                      const struct sonde_calls *sum)
{
    bool on_device = is_on_device(tree, row);
    sonde_put_real(tree->table, on_device && !sum->timed ? NAN : sum->time)->estimated =
        sum->estimated;
    sonde_put_real(tree->table,
                   on_device ? NAN : sum->time / sonde_groups_whole(&tree->groups, row));
}

static void put_line(const struct tree *tree, size_t at, const char *name, uint32_t indent)
{
    struct sonde_table *table = tree->table;
    const struct sonde_request *request = tree->groups.totals.request;
    const struct sonde_total *row = row_of(tree, at);
    bool spread = !request->by && tree->groups.totals.rank_count > 1;
    sonde_put_part(request, table, row);
    sonde_put_text(table, name)->indent = indent;
    put_times(tree, row, &row->sum);
    sonde_put_real(table, row->sum.self > 0 ? row->sum.self : NAN);
    sonde_put_calls(table, sonde_node_function(table->run, row->node), row->sum.calls)->set =
        row->sum.calls;
    sonde_put_real(table, spread ? row->least.time : NAN);
    sonde_put_real(table, spread ? row->most.time : NAN);
}

static bool has_rest(const struct tree *tree, size_t at)
{
    const struct branch *branch = &tree->branches[at];
    return branch->child && tree->groups.totals.request->top == SIZE_MAX &&
           branch->rest.time >= trifle * sonde_groups_whole(&tree->groups, row_of(tree, at));
}

static void put_rest(const struct tree *tree, size_t at)
{
    const struct branch *branch = &tree->branches[at];
    char *name = sonde_format("(%zu smaller)", branch->hidden);
    sonde_put_part(tree->groups.totals.request, tree->table, row_of(tree, at));
    sonde_put_text(tree->table, name)->indent = branch->indent + INDENT;
    put_times(tree, row_of(tree, at), &branch->rest);
    while (tree->table->cell_count % tree->table->column_count)
        sonde_put_null(tree->table);
    free(name);
}

/* Whether the branch is a function of the program that does next to nothing but call its child. */
static bool leads_on(const struct tree *tree, size_t at)
{
    const struct sonde_total *row = row_of(tree, at);
    size_t child = tree->branches[at].child;
    return child && !tree->branches[child].sibling && !row->sum.calls && !has_rest(tree, at) &&
           !is_on_device(tree, row_of(tree, child)) &&
           row_of(tree, child)->sum.time >= (1 - trifle) * row->sum.time;
}

static char *name_of(const struct tree *tree, size_t at)
{
    return sonde_short_name(sonde_node_function(tree->table->run, row_of(tree, at)->node)->name);
}

/* Puts the chain that starts at `at` on a line as far as it fits, and returns its last branch. */
static size_t put_chain(struct tree *tree, size_t at)
{
    struct branch *first = &tree->branches[at];
    char *name = name_of(tree, at);
    const char *mark = is_on_device(tree, row_of(tree, at)) ? SONDE_DEVICE_MARK : "";
    char *line = sonde_format("%s%s", first->continues ? "> " : mark, name);
    for (; leads_on(tree, at); at = tree->branches[at].child) {
        struct branch *next = &tree->branches[tree->branches[at].child];
        next->continues = true;
        next->indent = first->indent;
        free(name);
        name = name_of(tree, tree->branches[at].child);
        if (first->indent + strlen(line) + strlen(" > ") + strlen(name) > CHAIN_WIDTH)
            break;
        char *longer = sonde_format("%s > %s", line, name);
        free(line);
        line = longer;
    }
    put_line(tree, at, line, first->indent);
    free(line);
    free(name);
    return at;
}

static void put_branches(struct tree *tree)
{
    struct branch *branches = tree->branches;
    for (size_t at = branches[0].child; at;) {
        if (branches[at].parent && !branches[at].continues)
            branches[at].indent = branches[branches[at].parent].indent + INDENT;
        at = put_chain(tree, at);
        if (branches[at].child) {
            at = branches[at].child;
            continue;
        }
        while (at && !branches[at].sibling) {
            at = branches[at].parent;
            if (at && has_rest(tree, at))
                put_rest(tree, at);
        }
        at = branches[at].sibling;
    }
}

bool sonde_build_tree(const struct sonde_request *request, struct sonde_table *table,
                      struct sonde_error *error)
{
    static const struct sonde_column columns[] = {
        {"name", "call tree", SONDE_TEXT, false},
        {"time_s", "total", SONDE_SECONDS, false},
        {"share", "share", SONDE_SHARE, false},
        {"self_s", "self", SONDE_SECONDS, true},
        {"calls", "calls", SONDE_COUNT, true},
        {"time_rank_min_s", "min rank", SONDE_SECONDS, true},
        {"time_rank_max_s", "max rank", SONDE_SECONDS, true}};
    struct tree tree = {
        .groups = {.totals.request = request, .key = sonde_key_by_path, .with_devices = true},
        .table = table};
    bool read = sonde_groups_collect(&tree.groups, error);
    sonde_part_columns(request, table);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    table->whole_names = true;
    tree.branches = sonde_calloc(tree.groups.totals.count + 1, sizeof *tree.branches);
    find_parents(&tree);
    choose_branches(&tree);
    link_branches(&tree);
    put_branches(&tree);
    sonde_note_sums(&tree.groups, table);
    free(tree.branches);
    sonde_groups_free(&tree.groups);
    return read;
}
