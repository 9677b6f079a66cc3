#include "analysis/sums.h"

#include "analysis/loader.h"
#include "base/alloc.h"

#include <stdlib.h>

enum {
    MOST_WAITING_BYTES = 16 << 20 /* enough for all cores, and little enough for their cache */
};

static void add_rank(void *context, const struct sonde_rank_data *data)
{
    struct sonde_sums *sums = context;
    const struct sonde_profile *profile = &data->translation->profile;
    size_t arrival = data->rank->process->arrival;
    while (sums->rank_measure_count <= arrival)
        sums->rank_measures = sonde_grow(sums->rank_measures, sums->rank_measure_count++,
                                         sizeof *sums->rank_measures);
    sonde_overview_add(&sums->overview, data, profile);
    sums->rank_measures[arrival] = sonde_measures_add(&sums->measures, data, profile);
}

static bool sum_ranks(struct sonde_run *run, struct sonde_error *error)
{
    struct sonde_visitor visitor = {.wants_profile = true,
                                    .prepare = sonde_measure_rank,
                                    .visit = add_rank,
                                    .context = &run->loader->sums};
    return sonde_visit_ranks(run, &visitor, error);
}

/* For the time of a visit, the processes that wait are all the ranks that the run has. */
void sonde_sums_flush(struct sonde_run *run)
{
    struct sonde_loader *loader = run->loader;
    struct sonde_sums *sums = &loader->sums;
    size_t first = sums->early_count;
    if (sums->summing != SONDE_SUM_EARLY || first == loader->process_count)
        return;
    while (sums->early_count < loader->process_count)
        sums->early = sonde_grow(sums->early, sums->early_count++, sizeof *sums->early);
    for (size_t i = first; i < sums->early_count; i++)
        sonde_rank_of_one(&sums->early[i], loader->processes[i]);
    run->uses_mpi = true;
    run->ranks = sums->early + first;
    run->rank_count = sums->early_count - first;
    struct sonde_error error;
    if (!sum_ranks(run, &error))
        sums->summing = SONDE_SUM_SPOILT;
    run->ranks = NULL;
    run->rank_count = 0;
    sums->waiting_bytes = 0;
}

void sonde_sums_offer(struct sonde_run *run, struct sonde_process *process)
{
    struct sonde_sums *sums = &run->loader->sums;
    bool is_rank = sonde_is_rank_by_itself(process);
    if (sums->summing == SONDE_SUM_UNDECIDED && !(is_rank && process->kept))
        sums->summing = is_rank ? SONDE_SUM_EARLY : SONDE_SUM_LATE;
    if (sums->summing == SONDE_SUM_EARLY && !is_rank)
        sums->summing = SONDE_SUM_SPOILT;
    sums->waiting_bytes += process->header.size;
    if (sums->summing != SONDE_SUM_EARLY)
        sonde_process_release(process);
    else if (sums->waiting_bytes >= MOST_WAITING_BYTES)
        sonde_sums_flush(run);
}

bool sonde_sums_complete(struct sonde_run *run, struct sonde_error *error)
{
    struct sonde_sums *sums = &run->loader->sums;
    if (sums->summing != SONDE_SUM_EARLY)
        return sum_ranks(run, error);
    for (struct sonde_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++) {
        const struct sonde_rank *early = &sums->early[rank->process->arrival];
        rank->times = early->times;
        rank->threads = early->threads;
        rank->io = early->io;
        rank->inside = early->inside;
    }
    free(sums->early);
    sums->early = NULL;
    return true;
}

void sonde_sums_free(struct sonde_sums *sums)
{
    free(sums->overview.nodes);
    free(sums->overview.paths);
    free(sums->overview.functions);
    sonde_measures_free(&sums->measures);
    for (size_t i = 0; i < sums->rank_measure_count; i++)
        free(sums->rank_measures[i].thread_work);
    free(sums->rank_measures);
    free(sums->early);
}

const struct sonde_overview *sonde_run_overview(const struct sonde_run *run)
{
    return &run->loader->sums.overview;
}

const struct sonde_measures *sonde_run_measures(const struct sonde_run *run)
{
    return &run->loader->sums.measures;
}

const struct sonde_rank_measures *sonde_rank_measures(const struct sonde_run *run,
                                                      const struct sonde_rank *rank)
{
    return &run->loader->sums.rank_measures[rank->process->arrival];
}
