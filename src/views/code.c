/* The views lines and objects. */
#include "base/alloc.h"
#include "views/calls.h"
#include "views/places.h"

#include <string.h>

/* Code without lines has one row for each function. */
struct sonde_key sonde_key_by_line(const struct sonde_groups *groups, uint32_t id)
{
    const struct sonde_run *run = groups->totals.request->run;
    const struct sonde_location *location = &run->nodes[id].location;
    if (!sonde_node_is_frame(run, id))
        return (struct sonde_key){0};
    if (!location->file)
        return (struct sonde_key){run->nodes[id].function, 0};
    return (struct sonde_key){sonde_hash_bytes(0, location->file, strlen(location->file)),
                              location->line + 1ULL};
}

static bool put_line(struct sonde_table *table, const struct sonde_total *row)
{
    const struct sonde_location *location = &table->run->nodes[row->node].location;
    sonde_put_line(table, location);
    sonde_put_text(table, location->function);
    return location->file;
}

/* Measured calls have a row for each kind, and each mark has one, so that the rows add up. */
struct sonde_key sonde_key_by_object(const struct sonde_groups *groups, uint32_t id)
{
    const struct sonde_run *run = groups->totals.request->run;
    const struct sonde_function *function = sonde_node_function(run, id);
    if (sonde_node_is_region(run, id) && function->kind != SONDE_KIND_FUNCTION)
        return (struct sonde_key){0, function->kind};
    if (run->nodes[id].module || sonde_node_is_frame(run, id))
        return (struct sonde_key){1, run->nodes[id].module};
    return (struct sonde_key){2, run->nodes[id].function};
}

static bool put_object(struct sonde_table *table, const struct sonde_total *row)
{
    static const char *const calls[] = {[SONDE_KIND_MPI] = "[MPI calls]",
                                        [SONDE_KIND_THREAD] = "[thread calls]",
                                        [SONDE_KIND_OPENMP] = "[OpenMP constructs]",
                                        [SONDE_KIND_USER] = "[regions]",
                                        [SONDE_KIND_PARAMETER] = "[parameters]",
                                        [SONDE_KIND_FUNCTION] = "[instrumented functions]",
                                        [SONDE_KIND_LIBRARY] = "[wrapped calls]",
                                        [SONDE_KIND_IO] = "[I/O calls]",
                                        [SONDE_KIND_MEMORY] = "[memory calls]",
                                        [SONDE_KIND_SHMEM] = "[OpenSHMEM calls]",
                                        [SONDE_KIND_DEVICE_API] = "[device calls]",
                                        [SONDE_KIND_DEVICE] = "[device work]",
                                        [SONDE_KIND_KOKKOS] = "[Kokkos]"};
    const struct sonde_function *function = sonde_node_function(table->run, row->node);
    const char *path =
        row->a == 1 ? sonde_symbols_module_path(table->run->symbols, (uint32_t)row->b) : NULL;
    if (row->a == 0)
        sonde_put_text(table, function->kind < SONDE_COUNT_OF(calls) ? calls[function->kind]
                                                                     : "[other calls]");
    else
        sonde_put_text(table, path ? basename(path) : function->name);
    sonde_put_text(table, path);
    return true;
}

struct listing {
    struct sonde_key (*key)(const struct sonde_groups *groups, uint32_t node);
    const struct sonde_column *columns;
    size_t column_count;
    /* Puts the cells of `columns`, and tells whether it knew the place. */
    bool (*put_place)(struct sonde_table *table, const struct sonde_total *row);
};

static bool build(const struct sonde_request *request, struct sonde_table *table,
                  const struct listing *listing, struct sonde_error *error)
{
    static const struct sonde_column estimated = {"estimated", NULL, SONDE_BOOL, false};
    struct sonde_groups groups = {{.request = request, .by_self = true}, .key = listing->key};
    bool read = sonde_groups_collect(&groups, error);
    sonde_part_columns(request, table);
    sonde_table_columns(table, listing->columns, listing->column_count);
    sonde_self_columns(request, table);
    sonde_table_columns(table, &estimated, 1);
    struct sonde_shown shown = {0};
    double placed = 0;
    for (size_t i = 0; request->run->sampled && i < groups.totals.count; i++) {
        const struct sonde_total *row = &groups.totals.rows[i];
        if (row->sum.self <= 0 || !sonde_row_is_shown(request, table, row, &shown))
            continue;
        sonde_put_part(request, table, row);
        placed += listing->put_place(table, row) ? row->sum.self : -row->sum.self;
        sonde_put_self(&groups, table, row);
        sonde_put_integer(table, row->sum.estimated);
    }
    if (placed < 0)
        sonde_run_warn(request->run, "most samples fell into code without line information; "
                                     "compile it with -g, or install its debug files");
    sonde_note_sums(&groups, table);
    sonde_groups_free(&groups);
    return read;
}

bool sonde_build_lines(const struct sonde_request *request, struct sonde_table *table,
                       struct sonde_error *error)
{
    static const struct sonde_column columns[] = {{"file", "file", SONDE_FILE, false},
                                                  {"line", "line", SONDE_ID, false},
                                                  {"name", "function", SONDE_CODE, false}};
    static const struct listing listing = {sonde_key_by_line, columns, SONDE_COUNT_OF(columns),
                                           put_line};
    return build(request, table, &listing, error);
}

bool sonde_build_objects(const struct sonde_request *request, struct sonde_table *table,
                         struct sonde_error *error)
{
    static const struct sonde_column columns[] = {{"name", "object", SONDE_TEXT, false},
                                                  {"file", NULL, SONDE_FILE, false}};
    static const struct listing listing = {sonde_key_by_object, columns, SONDE_COUNT_OF(columns),
                                           put_object};
    return build(request, table, &listing, error);
}
