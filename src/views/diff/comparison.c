#include "views/diff/comparison.h"

#include "analysis/devices.h"
#include "base/alloc.h"
#include "views/diff/settings.h"
#include "views/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct collection {
    struct sonde_name_ids ids;
    enum sonde_grouping grouping;
};

/* What a region spends asleep or between samples is its own time here, so that it gets the blame.
 */
static uint32_t blamed(const struct sonde_run *run, uint32_t node)
{
    uint8_t kind = sonde_node_function(run, node)->node_kind;
    bool is_mark = kind == SONDE_NODE_OFF_CPU || kind == SONDE_NODE_UNSAMPLED;
    return is_mark && run->nodes[node].parent ? run->nodes[node].parent : node;
}

static struct sonde_key shared_key(const struct sonde_groups *groups, uint32_t id)
{
    const struct collection *collection = groups->totals.context;
    const struct sonde_run *run = groups->totals.request->run;
    const struct sonde_node *node = &run->nodes[blamed(run, id)];
    return (struct sonde_key){collection->grouping == SONDE_PATHS
                                  ? collection->ids.paths[node->path]
                                  : collection->ids.functions[node->function],
                              0};
}

static bool collect(const struct sonde_request *request, struct collection *collection,
                    struct sonde_amount *amounts, struct sonde_error *error)
{
    struct sonde_groups groups = {.totals = {.request = request, .context = collection},
                                  .key = shared_key,
                                  .with_devices = true};
    const struct sonde_totals *totals = &groups.totals;
    const struct sonde_run *run = request->run;
    bool read = sonde_groups_collect(&groups, error);
    for (size_t i = 0; i < totals->count; i++) {
        const struct sonde_total *row = &totals->rows[i];
        const struct sonde_function *function = sonde_node_function(run, row->node);
        amounts[row->a] = (struct sonde_amount){
            .self = sonde_node_is_on_device(run, row->node) ? row->sum.time : row->sum.self,
            .time = row->sum.time,
            .calls = row->sum.calls,
            .counted = function->kind || row->sum.calls,
            .lower_bound = function->calls_missed,
            .estimated = row->sum.estimated};
    }
    sonde_groups_free(&groups);
    return read;
}

static bool read_amounts(struct sonde_names *names, const struct sonde_request *request,
                         struct sonde_compared_run *compared, struct sonde_error *error)
{
    struct collection collection = {.ids = sonde_names_add(names, request->run)};
    compared->amount_counts[SONDE_FUNCTIONS] = names->run.function_count;
    compared->amount_counts[SONDE_PATHS] = names->run.path_count;
    bool read = true;
    for (size_t i = 0; read && i < SONDE_GROUPINGS; i++) {
        compared->amounts[i] = sonde_calloc(compared->amount_counts[i], sizeof **compared->amounts);
        collection.grouping = (enum sonde_grouping)i;
        read = collect(request, &collection, compared->amounts[i], error);
    }
    free(collection.ids.functions);
    free(collection.ids.paths);
    return read;
}

static double field_of(const struct sonde_table *summary, const char *name)
{
    for (size_t i = 0; i < summary->cell_count; i++) {
        if (summary->cells[i].set && strcmp(summary->columns[i].name, name) == 0)
            return summary->cells[i].real;
    }
    return NAN;
}

static bool read_summary(const struct sonde_request *request, struct sonde_compared_run *compared,
                         struct sonde_error *error)
{
    const struct sonde_run *run = request->run;
    struct sonde_table summary = {.run = run};
    bool read = sonde_build_summary(request, &summary, error);
    compared->wall = field_of(&summary, "wall_s");
    compared->compute = field_of(&summary, "compute_rank_mean_s");
    compared->mpi = field_of(&summary, "mpi_rank_mean_s");
    compared->load_balance = field_of(&summary, "load_balance");
    compared->communication_efficiency = field_of(&summary, "communication_efficiency");
    compared->parallel_efficiency = field_of(&summary, "parallel_efficiency");
    double rate = field_of(&summary, "sample_rate_hz");
    rate = rate > 0 ? rate : run->ranks[0].process->sample_rate;
    compared->sample_period = rate > 0 ? 1 / rate : 0;
    sonde_table_free(&summary);

    compared->ranks = run->size;
    compared->recorded_ranks = (uint32_t)run->rank_count;
    compared->complete = run->complete;
    for (size_t i = 0; i < run->rank_count; i++)
        compared->threads += run->ranks[i].threads.count;
    return read;
}

static bool read_run(struct sonde_names *names, struct sonde_compared_run *compared,
                     struct sonde_error *error)
{
    struct sonde_run *run = sonde_run_open(compared->directory, error);
    if (!run)
        return false;
    sonde_symbols_save(run->symbols);
    struct sonde_request request = {.run = run, .top = SIZE_MAX};
    bool read =
        read_summary(&request, compared, error) && read_amounts(names, &request, compared, error);
    sonde_settings_read(&names->pool, run, compared);
    for (size_t i = 0; i < run->warning_count; i++)
        sonde_names_warn(names, "%s: %s", compared->directory, run->warnings[i]);
    names->run.complete &= run->complete;
    sonde_run_close(run);
    return read;
}

double sonde_compared_units(const struct sonde_comparison *comparison,
                            const struct sonde_compared_run *run)
{
    return comparison->by_threads ? (double)run->threads : run->ranks;
}

/* By rising size, and otherwise as they were given. */
static bool order_runs(struct sonde_comparison *comparison, struct sonde_error *error)
{
    struct sonde_compared_run *runs = comparison->runs;
    comparison->by_threads = true;
    for (size_t i = 1; i < comparison->run_count; i++)
        comparison->by_threads &= runs[i].ranks == runs[0].ranks;
    for (size_t i = 1; i < comparison->run_count; i++) {
        struct sonde_compared_run run = runs[i];
        double units = sonde_compared_units(comparison, &run);
        size_t place = i;
        for (; place && sonde_compared_units(comparison, &runs[place - 1]) > units; place--)
            runs[place] = runs[place - 1];
        runs[place] = run;
    }
    if (comparison->by_threads && runs[0].threads == runs[comparison->run_count - 1].threads)
        return sonde_fail(error, "these runs do not differ in ranks or threads, so there is no "
                                 "scaling to show; compare two at a time, without --scaling");
    return true;
}

bool sonde_comparison_read(struct sonde_comparison *comparison, const char *const *directories,
                           size_t count, struct sonde_error *error)
{
    comparison->runs = sonde_calloc(count, sizeof *comparison->runs);
    comparison->run_count = count;
    comparison->names.run.complete = true;
    for (size_t i = 0; i < count; i++) {
        comparison->runs[i].directory = directories[i];
        if (!read_run(&comparison->names, &comparison->runs[i], error))
            return false;
    }
    return !comparison->scaling || order_runs(comparison, error);
}

void sonde_comparison_free(struct sonde_comparison *comparison)
{
    for (size_t i = 0; i < comparison->run_count; i++) {
        free(comparison->runs[i].settings);
        free(comparison->runs[i].amounts[SONDE_FUNCTIONS]);
        free(comparison->runs[i].amounts[SONDE_PATHS]);
    }
    free(comparison->runs);
    sonde_names_free(&comparison->names);
}

double sonde_compared_ideal(const struct sonde_comparison *comparison,
                            const struct sonde_compared_run *run)
{
    if (comparison->scaling != SONDE_STRONG_SCALING)
        return 1;
    return sonde_compared_units(comparison, comparison->runs) /
           sonde_compared_units(comparison, run);
}

double sonde_compared_excess(const struct sonde_comparison *comparison,
                             const struct sonde_compared_run *run)
{
    return run->wall / (comparison->runs[0].wall * sonde_compared_ideal(comparison, run)) - 1;
}
