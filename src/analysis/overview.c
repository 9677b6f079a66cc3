/* Adds up the profiles of all ranks while the run is being opened. */
#include "analysis/loader.h"

#include "base/alloc.h"

static void make_room(struct sonde_overview *overview, const struct sonde_run *run)
{
    while (overview->node_count < run->node_count)
        overview->nodes =
            sonde_grow(overview->nodes, overview->node_count++, sizeof *overview->nodes);
    while (overview->function_count < run->function_count)
        overview->functions = sonde_grow(overview->functions, overview->function_count++,
                                         sizeof *overview->functions);
}

void sonde_add_to_overview(void *context, const struct sonde_rank_data *data)
{
    struct sonde_run *run = context;
    struct sonde_overview *overview = &run->loader->overview;
    const struct sonde_profile *profile = &data->translation->profile;
    make_room(overview, run);
    for (size_t i = 0; i < profile->count; i++) {
        const struct sonde_step *step = &profile->steps[i];
        struct sonde_overview_node *node = &overview->nodes[step->at.node];
        node->reached = true;
        sonde_calls_add(&node->sum, &step->sum);

        struct sonde_overview_function *function =
            &overview->functions[run->nodes[step->at.node].function];
        if (function->latest_rank != data->rank->number)
            function->latest_self = 0;
        function->latest_rank = data->rank->number;
        function->latest_self += step->sum.self;
        if (function->latest_self > function->most_self)
            function->most_self = function->latest_self;
    }
}

const struct sonde_overview *sonde_run_overview(const struct sonde_run *run)
{
    return &run->loader->overview;
}
