/* The views functions, sites and paths. */
#include "views/calls.h"

#include "analysis/devices.h"
#include "base/alloc.h"
#include "views/places.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct sonde_key sonde_key_by_function(const struct sonde_groups *groups, uint32_t node)
{
    return (struct sonde_key){groups->totals.request->run->nodes[node].function, 0};
}

static bool is_standard_library(const char *name)
{
    static const char *const prefixes[] = {"std::", "__gthread_", "__pthread_"};
    for (size_t i = 0; i < SONDE_COUNT_OF(prefixes); i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

/* Whether the frame only passes on a call of this kind for the language that the program is in. */
static bool is_go_between(const struct sonde_run *run, uint32_t frame, uint8_t kind)
{
    uint32_t module = run->nodes[frame].module;
    if (kind == SONDE_KIND_IO && module) {
        const char *path = sonde_symbols_module_path(run->symbols, module);
        if (strstr(path, "/libgfortran") || strstr(path, "/libstdc++"))
            return true;
    }
    return (kind == SONDE_KIND_THREAD || kind == SONDE_KIND_IO) &&
           is_standard_library(sonde_node_function(run, frame)->name);
}

const struct sonde_node *sonde_call_site(const struct sonde_run *run, uint32_t node)
{
    uint32_t caller = run->nodes[node].parent;
    while (sonde_node_is_on_device(run, node) &&
           sonde_node_function(run, caller)->kind == SONDE_KIND_DEVICE_API)
        caller = run->nodes[caller].parent;
    uint8_t kind = sonde_node_function(run, node)->kind;
    while (run->nodes[caller].parent && is_go_between(run, caller, kind))
        caller = run->nodes[caller].parent;
    return &run->nodes[caller];
}

struct sonde_key sonde_key_by_site(const struct sonde_groups *groups, uint32_t node)
{
    const struct sonde_run *run = groups->totals.request->run;
    if (!sonde_node_function(run, node)->kind)
        return (struct sonde_key){0};
    if (run->nodes[node].own_frame)
        node = run->nodes[node].parent;
    const struct sonde_node *caller = sonde_call_site(run, node);
    const char *file = caller->location.file;
    /* Where the code has no name, nothing but its address tells the sites in a function apart. */
    uint64_t place = file ? sonde_hash_bytes(caller->location.line, file, strlen(file))
                          : caller->address * !caller->location.named;
    return (struct sonde_key){sonde_pair(run->nodes[node].function, caller->function), place};
}

struct sonde_key sonde_key_by_path(const struct sonde_groups *groups, uint32_t node)
{
    return (struct sonde_key){groups->totals.request->run->nodes[node].path, 0};
}

/* Without samples, a function of the program has no time but that of the calls below it. */
static bool is_listed(const struct sonde_run *run, const struct sonde_total *row)
{
    const struct sonde_calls *sum = &row->sum;
    if (!sonde_node_function(run, row->node)->kind)
        return run->sampled && sum->time > 0;
    return sum->calls || sum->self > 0 || sum->bytes_sent || sum->bytes_received;
}

static bool has_nesting(const struct sonde_groups *groups)
{
    for (size_t i = 0; i < groups->totals.count; i++) {
        const struct sonde_total *row = &groups->totals.rows[i];
        if (is_listed(groups->totals.request->run, row) && row->sum.time > row->sum.self)
            return true;
    }
    return false;
}

/* Text shows one time where the two are equal, and for sites. */
static void choose_times(const struct sonde_groups *groups, struct sonde_table *table)
{
    static const char *const of_self[] = {"self_s", "self_share", "self_rank_min_s",
                                          "self_rank_max_s"};
    bool nested = has_nesting(groups);
    if (!nested) {
        sonde_table_retitle(table, "time_s", NULL);
        sonde_table_retitle(table, "self_s", "time");
    }
    for (size_t i = 0; nested && groups->key == sonde_key_by_site && i < SONDE_COUNT_OF(of_self);
         i++)
        sonde_table_retitle(table, of_self[i], NULL);
}

static void add_columns(const struct sonde_groups *groups, struct sonde_table *table)
{
    static const struct sonde_column name = {"name", "function", SONDE_CODE, false};
    static const struct sonde_column path = {"path", NULL, SONDE_PATH, false};
    static const struct sonde_column site[] = {{"caller", "caller", SONDE_CODE, false},
                                               {"file", "file", SONDE_FILE, false},
                                               {"line", "line", SONDE_ID, false},
                                               {"address", "address", SONDE_TEXT, true}};
    static const struct sonde_column first[] = {{"kind", NULL, SONDE_TEXT, false},
                                                {"calls", "calls", SONDE_COUNT, false}};
    static const struct sonde_column last[] = {{"sync_s", "sync", SONDE_SECONDS, false},
                                               {"bytes_sent", "sent", SONDE_BYTES, true},
                                               {"bytes_received", "received", SONDE_BYTES, true},
                                               {"min_s", "min call", SONDE_SECONDS, true},
                                               {"max_s", "max call", SONDE_SECONDS, true},
                                               {"estimated", NULL, SONDE_BOOL, false},
                                               {"calls_lower_bound", NULL, SONDE_BOOL, false}};
    const struct sonde_request *request = groups->totals.request;
    bool by_site = groups->key == sonde_key_by_site;
    sonde_part_columns(request, table);
    sonde_table_columns(table, &name, 1);
    sonde_table_columns(table, &path, groups->key == sonde_key_by_path);
    sonde_table_columns(table, site, by_site ? SONDE_COUNT_OF(site) : 0);
    sonde_table_columns(table, first, SONDE_COUNT_OF(first));
    sonde_self_columns(request, table);
    if (!request->for_text)
        sonde_spread_columns(request, table);
    sonde_table_columns(table, last, SONDE_COUNT_OF(last));
    choose_times(groups, table);
}

static void put_site(struct sonde_table *table, const struct sonde_node *caller)
{
    const struct sonde_location *location = &caller->location;
    sonde_put_text(table, location->function);
    sonde_put_line(table, location);
    char address[24];
    (void)snprintf(address, sizeof address, "%#llx", (unsigned long long)caller->address);
    sonde_put_text(table, caller->address && !location->named && !location->file ? address : NULL);
}

void sonde_put_function(struct sonde_table *table, const struct sonde_function *function,
                        bool for_text)
{
    bool is_marked = for_text && function->kind == SONDE_KIND_DEVICE;
    sonde_put_owned(table,
                    sonde_format("%s%s", is_marked ? SONDE_DEVICE_MARK : "", function->name));
}

static void put_row(const struct sonde_groups *groups, struct sonde_table *table,
                    const struct sonde_total *row)
{
    const struct sonde_request *request = groups->totals.request;
    const struct sonde_node *node = &table->run->nodes[row->node];
    const struct sonde_function *function = sonde_node_function(table->run, row->node);
    const struct sonde_calls *sum = &row->sum;
    bool counts_bytes = !request->for_text && (sonde_kind_communicates(function->kind) ||
                                               function->kind == SONDE_KIND_IO);
    sonde_put_part(request, table, row);
    sonde_put_function(table, function, request->for_text);
    if (groups->key == sonde_key_by_path)
        sonde_put_integer(table, node->path);
    if (groups->key == sonde_key_by_site)
        put_site(table, sonde_call_site(table->run, row->node));
    sonde_put_text(table, sonde_kind_name(function));
    sonde_put_calls(table, function, sum->calls)->set = function->kind;
    sonde_put_self(groups, table, row);
    if (!request->for_text)
        sonde_put_spread(&groups->totals, table, row);
    sonde_put_real(table, sum->has_sync ? sum->sync_wait : NAN);
    sonde_put_integer(table, sum->bytes_sent)->set = sum->bytes_sent || counts_bytes;
    sonde_put_integer(table, sum->bytes_received)->set = sum->bytes_received || counts_bytes;
    sonde_put_real(table, sum->timed ? sum->min : NAN);
    sonde_put_real(table, sum->timed ? sum->max : NAN);
    sonde_put_integer(table, sum->estimated);
    sonde_put_integer(table, function->calls_missed);
}

static bool build(struct sonde_groups groups, struct sonde_table *table, struct sonde_error *error)
{
    const struct sonde_request *request = groups.totals.request;
    groups.with_devices = true;
    bool read = sonde_groups_collect(&groups, error);
    add_columns(&groups, table);
    struct sonde_shown shown = {0};
    for (size_t i = 0; i < groups.totals.count; i++) {
        const struct sonde_total *row = &groups.totals.rows[i];
        if (is_listed(request->run, row) && sonde_row_is_shown(request, table, row, &shown))
            put_row(&groups, table, row);
    }
    sonde_note_sums(&groups, table);
    sonde_groups_free(&groups);
    return read;
}

bool sonde_build_functions(const struct sonde_request *request, struct sonde_table *table,
                           struct sonde_error *error)
{
    struct sonde_totals totals = {.request = request, .by_self = true};
    return build((struct sonde_groups){totals, .key = sonde_key_by_function}, table, error);
}

bool sonde_build_sites(const struct sonde_request *request, struct sonde_table *table,
                       struct sonde_error *error)
{
    struct sonde_totals totals = {.request = request};
    return build((struct sonde_groups){totals, .key = sonde_key_by_site}, table, error);
}

bool sonde_build_paths(const struct sonde_request *request, struct sonde_table *table,
                       struct sonde_error *error)
{
    if (request->for_text)
        return sonde_build_tree(request, table, error);
    struct sonde_totals totals = {.request = request, .by_self = true};
    return build((struct sonde_groups){totals, .key = sonde_key_by_path}, table, error);
}
