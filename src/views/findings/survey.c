#include "views/findings/survey.h"

#include "analysis/files.h"
#include "analysis/profile.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

static void note_file(void *context, const struct sonde_file_use *use)
{
    struct sonde_survey *survey = context;
    uint64_t calls = 0;
    for (size_t i = 0; i < SONDE_IO_OPERATIONS; i++)
        calls += use->calls[i].count;
    if (use->file.kind == SONDE_FILE_NAMED && calls > survey->busiest_file_calls) {
        survey->busiest_file = use->file.path;
        survey->busiest_file_calls = calls;
    }
}

static void add_teams(struct sonde_rank_facts *facts, const struct sonde_rank_data *data)
{
    sonde_binding_restore(data);
    struct sonde_openmp_rank account = sonde_openmp_account(data);
    facts->width = account.width;
    for (size_t i = 0; account.width > 1 && i < account.share_count; i++) {
        const struct sonde_openmp_share *share = &account.shares[i];
        if (share->function)
            facts->team_mpi += share->time[SONDE_OPENMP_MPI];
        else
            facts->serial += share->time[SONDE_OPENMP_WORK];
    }
    sonde_openmp_rank_free(&account);
}

static void add_busiest(struct sonde_survey *survey, const struct sonde_rank_data *data)
{
    const struct sonde_run *run = survey->run;
    struct sonde_profile profile = sonde_profile_of(survey->run, data);
    struct sonde_measures own = {0};
    free(sonde_measures_add(&own, data, &profile).thread_work);
    for (uint32_t node = 0; node < survey->node_count; node++) {
        survey->busiest_work[node] = own.by_node[SONDE_WORK_TIME][node];
        double mpi = own.by_node[SONDE_MPI_TIME][node];
        survey->busiest_mpi[node] =
            mpi > 0 && sonde_is_poll(sonde_node_function(run, node)) ? 0 : mpi;
    }
    sonde_measures_free(&own);
    free(profile.steps);
}

static void look_closer(void *context, const struct sonde_rank_data *data)
{
    struct sonde_survey *survey = context;
    size_t index = (size_t)(data->rank - data->run->ranks);
    if (index == survey->busiest)
        add_busiest(survey, data);
    if (survey->ranks[index].sum[SONDE_SMALL_IO_CALLS] > 0)
        sonde_files_visit(survey->run, data, note_file, survey);
    if (data->rank->threads.count > 1)
        add_teams(&survey->ranks[index], data);
}

/* Of all others, the measures say enough. */
static bool visit_notable_ranks(struct sonde_survey *survey, struct sonde_error *error)
{
    struct sonde_run *run = survey->run;
    bool *wanted = sonde_calloc(run->rank_count, sizeof *wanted);
    for (size_t i = 0; i < run->rank_count; i++)
        wanted[i] = i == survey->busiest || survey->ranks[i].sum[SONDE_SMALL_IO_CALLS] > 0 ||
                    run->ranks[i].threads.count > 1;
    bool read = sonde_run_visit_some(run, wanted, look_closer, survey, error);
    free(wanted);
    return read;
}

/* Threads outside OpenMP come and go, so theirs is the mean number that wanted to be at work. */
static double plain_width(const struct sonde_rank *rank, const struct sonde_rank_facts *facts,
                          const double *thread_work)
{
    const double *times = rank->threads.by_occupation;
    if (!rank->process->sample_rate || rank->times.wall <= 0)
        return fmax((double)rank->threads.count, 1);
    double workers = 0;
    for (uint32_t i = 0; i < rank->thread_count; i++)
        workers += thread_work[i] >= facts->thread_work / 10;
    double locked = facts->sum[SONDE_LOCK_TIME];
    double wanting = times[SONDE_COMPUTING] + times[SONDE_OFF_CPU] + times[SONDE_IN_IO] + locked;
    return fmax(
        fmin(wanting / rank->times.wall, locked > 0 ? (double)rank->threads.count : workers), 1);
}

static void add_threads(struct sonde_survey *survey, size_t index, double *thread_work)
{
    const struct sonde_rank *rank = &survey->run->ranks[index];
    struct sonde_rank_facts *facts = &survey->ranks[index];
    for (uint32_t i = 0; i < rank->thread_count; i++)
        facts->thread_work = fmax(facts->thread_work, thread_work[i]);
    /* A thread that sits in MPI beside others that compute does not hold the rank up. */
    facts->busy = rank->threads.count > 1
                      ? fmax(rank->times.compute, fmin(facts->thread_work, rank->times.span))
                      : rank->times.compute;
    if (facts->width <= 1)
        facts->width = plain_width(rank, facts, thread_work);
    sonde_binding_add(
        &survey->binding, rank,
        &(struct sonde_openmp_rank){.width = (uint32_t)lround(facts->width), .work = thread_work});
}

bool sonde_survey_take(struct sonde_run *run, struct sonde_survey *survey,
                       struct sonde_error *error)
{
    const struct sonde_measures *measures = sonde_run_measures(run);
    *survey = (struct sonde_survey){.run = run,
                                    .ranks = sonde_calloc(run->rank_count, sizeof *survey->ranks),
                                    .by_node = measures->by_node,
                                    .total = measures->total,
                                    .node_count = measures->node_count,
                                    .busiest_work = sonde_calloc(run->node_count, sizeof(double)),
                                    .busiest_mpi = sonde_calloc(run->node_count, sizeof(double)),
                                    .longest_open_wait = measures->longest_open_wait};
    for (size_t i = 0; i < run->rank_count; i++) {
        const struct sonde_times *times = &run->ranks[i].times;
        survey->ranks[i].sum = sonde_rank_measures(run, &run->ranks[i])->sum;
        survey->wall = fmax(survey->wall, times->wall);
        survey->span = fmax(survey->span, times->span);
        survey->on_cpu += run->ranks[i].threads.by_occupation[SONDE_COMPUTING];
        survey->off_cpu += run->ranks[i].threads.by_occupation[SONDE_OFF_CPU];
        if (times->compute > run->ranks[survey->busiest].times.compute)
            survey->busiest = i;
    }
    bool read = visit_notable_ranks(survey, error);
    for (size_t i = 0; i < run->rank_count; i++)
        add_threads(survey, i, sonde_rank_measures(run, &run->ranks[i])->thread_work);
    return read;
}

void sonde_survey_free(struct sonde_survey *survey)
{
    free(survey->ranks);
    free(survey->busiest_work);
    free(survey->busiest_mpi);
    free(survey->binding.threads);
}

struct sonde_spot sonde_heaviest(const struct sonde_survey *survey, const double *weights)
{
    const struct sonde_run *run = survey->run;
    double *by_path = sonde_calloc(run->path_count, sizeof *by_path);
    for (size_t node = 1; node < survey->node_count; node++)
        by_path[run->nodes[node].path] += weights[node];
    struct sonde_spot spot = {0};
    for (uint32_t node = 1; node < survey->node_count; node++) {
        double weight = by_path[run->nodes[node].path];
        if (weight > spot.weight ||
            (spot.node && weight == spot.weight && weights[node] > weights[spot.node]))
            spot = (struct sonde_spot){node, weight};
    }
    free(by_path);
    return spot;
}
