/* Adds up the profiles of all ranks while the run is being opened. */
#include "analysis/loader.h"

#include "base/alloc.h"

#include <math.h>

static void make_room(struct sonde_overview *overview, const struct sonde_run *run)
{
    while (overview->node_count < run->node_count)
        overview->nodes =
            sonde_grow(overview->nodes, overview->node_count++, sizeof *overview->nodes);
    while (overview->function_count < run->function_count)
        overview->functions = sonde_grow(overview->functions, overview->function_count++,
                                         sizeof *overview->functions);
    while (overview->path_count < run->path_count) {
        overview->paths =
            sonde_grow(overview->paths, overview->path_count, sizeof *overview->paths);
        overview->paths[overview->path_count++] =
            (struct sonde_overview_path){.fastest_call = INFINITY, .fastest_mean = INFINITY};
    }
}

static void close_path(struct sonde_overview_path *path)
{
    const struct sonde_calls *calls = &path->latest;
    if (calls->timed && calls->calls) {
        path->fastest_call = fmin(path->fastest_call, calls->min);
        path->fastest_mean = fmin(path->fastest_mean, calls->time / (double)calls->calls);
    }
    path->latest = (struct sonde_calls){0};
}

static void add_paths(struct sonde_overview *overview, const struct sonde_rank_data *data)
{
    const struct sonde_tally *end = data->tallies + data->tally_count;
    const struct sonde_node *nodes = data->run->nodes;
    for (const struct sonde_tally *tally = data->tallies; tally < end; tally++) {
        struct sonde_calls calls;
        struct sonde_samples samples;
        unsigned type = tally->entry->entry.type;
        if (type == SONDE_REC_CALLS && sonde_tally_calls(tally, &calls))
            sonde_calls_add(&overview->paths[nodes[tally->node].path].latest, &calls);
        else if (type == SONDE_REC_SAMPLES && sonde_tally_samples(tally, &samples) &&
                 !samples.in_call)
            overview->paths[nodes[tally->node].path].sampled += samples.cpu;
    }
    for (const struct sonde_tally *tally = data->tallies; tally < end; tally++) {
        if (tally->entry->entry.type == SONDE_REC_CALLS)
            close_path(&overview->paths[nodes[tally->node].path]);
    }
}

void sonde_overview_add(struct sonde_overview *overview, const struct sonde_rank_data *data,
                        const struct sonde_profile *profile)
{
    const struct sonde_run *run = data->run;
    make_room(overview, run);
    add_paths(overview, data);
    for (size_t i = 0; i < profile->count; i++) {
        const struct sonde_step *step = &profile->steps[i];
        struct sonde_overview_node *node = &overview->nodes[step->at.node];
        node->reached = true;
        sonde_calls_add(&node->sum, &step->sum);
        if (!(step->sum.self > 0))
            continue;

        struct sonde_overview_function *function =
            &overview->functions[run->nodes[step->at.node].function];
        if (function->latest_process != data->rank->process)
            function->latest_self = 0;
        function->latest_process = data->rank->process;
        function->latest_self += step->sum.self;
        if (function->latest_self > function->most_self)
            function->most_self = function->latest_self;
    }
}
