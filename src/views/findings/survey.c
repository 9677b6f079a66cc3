#include "views/findings/survey.h"

#include "analysis/files.h"
#include "analysis/profile.h"
#include "base/alloc.h"
#include "views/findings/rules.h"
#include "views/places.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct visit {
    struct sonde_survey *survey;
    uint32_t *homes; /* by node: what sonde_answerable_node gave, plus 1; 0 until it is asked */

    struct sonde_rank_facts *facts; /* these two, of the rank at hand */
    double *thread_work;
};

uint32_t sonde_answerable_node(const struct sonde_run *run, uint32_t node)
{
    while (node && !sonde_node_is_frame(run, node) && !sonde_node_is_region(run, node))
        node = run->nodes[node].parent;
    return node ? (uint32_t)(sonde_program_frame(run, node) - run->nodes) : 0;
}

static uint32_t home_of(struct visit *visit, uint32_t node)
{
    if (!visit->homes[node])
        visit->homes[node] = sonde_answerable_node(visit->survey->run, node) + 1;
    return visit->homes[node] - 1;
}

static void add(struct visit *visit, enum sonde_measure measure, uint32_t node, double amount)
{
    visit->facts->sum[measure] += amount;
    visit->survey->total[measure] += amount;
    visit->survey->by_node[measure][node] += amount;
}

static bool is_busiest(const struct visit *visit)
{
    return visit->facts == &visit->survey->ranks[visit->survey->busiest];
}

static bool polls_at(const struct visit *visit, uint32_t node)
{
    return visit->survey->polls[visit->survey->run->nodes[node].function];
}

static void add_work(struct visit *visit, const struct sonde_step *step, uint32_t node)
{
    struct sonde_survey *survey = visit->survey;
    add(visit, SONDE_WORK_TIME, node, step->sum.self);
    if (is_busiest(visit))
        add(visit, SONDE_BUSIEST_TIME, node, step->sum.self);
    if (step->at.thread)
        return;
    add(visit, SONDE_MAIN_TIME, node, step->sum.self);
    if (sonde_node_function(survey->run, node)->kind != SONDE_KIND_OPENMP &&
        !sonde_node_is_within(survey->run, node, SONDE_KIND_OPENMP))
        add(visit, SONDE_SERIAL_TIME, node, step->sum.self);
}

static bool is_mpi_io(const struct sonde_function *function)
{
    return function->kind == SONDE_KIND_MPI && function->call_class == SONDE_CLASS_IO;
}

/* The longest call is left out: one slow call is not the fault of their number. */
static void add_io(struct visit *visit, const struct sonde_step *step, bool of_mpi)
{
    const struct sonde_calls *sum = &step->sum;
    double calls = (double)sum->calls;
    double bytes = (double)sum->bytes_sent + (double)sum->bytes_received;
    double time = fmax(sum->time - sum->max, 0);
    if (calls < sonde_limits.many_io_calls || bytes > calls * sonde_limits.small_io_bytes ||
        sonde_node_is_within(visit->survey->run, step->at.node, SONDE_KIND_MPI))
        return;
    add(visit, SONDE_SMALL_IO_CALLS, step->at.node, calls);
    add(visit, SONDE_SMALL_IO_BYTES, step->at.node, bytes);
    add(visit, SONDE_SMALL_IO_TIME, step->at.node, time);
    add(visit, SONDE_SMALL_MPI_IO_TIME, step->at.node, of_mpi ? time : 0);
}

static bool is_poll(const struct sonde_function *function)
{
    static const char *const words[] = {"_Test", "_test", "_Iprobe", "_Improbe", "_get_status"};
    for (size_t i = 0; i < SONDE_COUNT_OF(words); i++) {
        if (sonde_kind_communicates(function->kind) && strstr(function->name, words[i]))
            return true;
    }
    return false;
}

/* Every poll counts as a failed one here, and add_tally takes back those that succeeded. */
static void add_communication(struct visit *visit, const struct sonde_step *step,
                              const struct sonde_function *function)
{
    if (is_mpi_io(function))
        add_io(visit, step, true);
    if (function->call_class == SONDE_CLASS_LIFECYCLE)
        return;
    add(visit, SONDE_MPI_TIME, step->at.node, step->sum.self);
    if (!polls_at(visit, step->at.node)) {
        add(visit, SONDE_BUSIEST_MPI_TIME, step->at.node, is_busiest(visit) ? step->sum.self : 0);
    } else {
        add(visit, SONDE_POLLS, step->at.node, (double)step->sum.calls);
        add(visit, SONDE_POLL_TIME, step->at.node, step->sum.self);
    }
}

static void add_step(struct visit *visit, const struct sonde_step *step)
{
    uint32_t node = step->at.node;
    const struct sonde_function *function = sonde_node_function(visit->survey->run, node);
    switch (sonde_occupation_of(function)) {
    case SONDE_COMPUTING:
        visit->thread_work[step->at.thread] += step->sum.self;
        if (step->sum.self > 0)
            add_work(visit, step, home_of(visit, node));
        break;
    case SONDE_IN_IO:
        add_io(visit, step, false);
        add_work(visit, step, node);
        break;
    case SONDE_IN_MPI:
        add_communication(visit, step, function);
        break;
    case SONDE_ON_LOCKS:
        /* Threads wait on a semaphore for work as often as for their turn. */
        if (strncmp(function->name, "sem_", strlen("sem_")) != 0)
            add(visit, SONDE_LOCK_TIME, node, step->sum.self);
        break;
    case SONDE_ON_THREADS:
        if (function->kind == SONDE_KIND_OPENMP && function->call_class == SONDE_CLASS_BARRIER)
            add(visit, SONDE_BARRIER_TIME, node, step->sum.self);
        break;
    case SONDE_ON_DEVICES:
        add(visit, SONDE_DEVICE_TIME, node, step->at.thread ? 0 : step->sum.self);
        break;
    default:
        break;
    }
}

static void add_transfers(struct visit *visit, uint32_t node, const struct sonde_transfers *moved)
{
    bool has_data = !(moved->flags & SONDE_TRANSFER_NO_DATA);
    double count = (double)moved->count;
    if (has_data) {
        add(visit, SONDE_MESSAGES, node, count);
        add(visit, SONDE_BYTES_MOVED, node, (double)moved->volume);
    }
    if (has_data && (double)moved->volume <= count * sonde_limits.tiny_message_bytes) {
        add(visit, SONDE_TINY_MESSAGES, node, count);
        add(visit, SONDE_TINY_BYTES, node, (double)moved->size);
    } else {
        add(visit, SONDE_BULK_TIME, node, moved->time);
    }
}

static void add_own_cost(struct visit *visit, uint32_t node, const struct sonde_rec_calls *calls)
{
    double untimed = fmin((double)calls->untimed, (double)calls->calls);
    add(visit, SONDE_MEASURED_CALLS, node, (double)calls->calls);
    add(visit, SONDE_OWN_TIME, node,
        ((double)calls->calls - untimed) * sonde_limits.timed_call_cost +
            untimed * sonde_limits.counted_call_cost);
}

static void take_back_polls(struct visit *visit, uint32_t node, uint64_t successes, double time)
{
    if (polls_at(visit, node)) {
        add(visit, SONDE_POLLS, node, -(double)successes);
        add(visit, SONDE_POLL_TIME, node, -time);
    }
}

static void add_tally(struct visit *visit, const struct sonde_tally *tally)
{
    const struct sonde_rec_calls *calls = sonde_tally_as(tally, SONDE_REC_CALLS, sizeof *calls);
    struct sonde_transfers moved;
    struct sonde_completions completed;
    if (calls) {
        add_own_cost(visit, tally->node, calls);
    } else if (sonde_tally_completions(tally, &completed)) {
        take_back_polls(visit, tally->node, completed.requests, completed.time);
    } else if (sonde_tally_transfers(tally, &moved) &&
               !is_mpi_io(sonde_node_function(visit->survey->run, tally->node))) {
        add_transfers(visit, tally->node, &moved);
        take_back_polls(visit, tally->node, moved.count, moved.time);
    }
}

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

static void note_open_calls(struct sonde_survey *survey, const struct sonde_rank_data *data)
{
    for (size_t i = 0; i < data->open_call_count; i++) {
        const struct sonde_open_call *call = &data->open_calls[i];
        const struct sonde_function *function = sonde_node_function(data->run, call->node);
        enum sonde_occupation occupation = sonde_occupation_of(function);
        bool awaits_work = occupation == SONDE_ON_THREADS && call->thread &&
                           function->call_class != SONDE_CLASS_BARRIER;
        if (occupation != SONDE_COMPUTING && !awaits_work &&
            !sonde_thread_is_of_mpi(data->rank, call->thread))
            survey->longest_open_wait = fmax(survey->longest_open_wait, call->time);
    }
}

static void add_teams(struct sonde_rank_facts *facts, const struct sonde_openmp_rank *account)
{
    facts->width = account->width;
    for (size_t i = 0; account->width > 1 && i < account->share_count; i++) {
        const struct sonde_openmp_share *share = &account->shares[i];
        if (share->function)
            facts->team_mpi += share->time[SONDE_OPENMP_MPI];
        else
            facts->serial += share->time[SONDE_OPENMP_WORK];
    }
}

/* Threads outside OpenMP come and go, so theirs is the mean number that wanted to be at work. */
static double plain_width(const struct visit *visit, const struct sonde_rank *rank)
{
    const double *times = rank->threads.by_occupation;
    double workers = 0;
    for (uint32_t i = 0; i < rank->thread_count; i++)
        workers += visit->thread_work[i] >= visit->facts->thread_work / 10;
    double wanting = times[SONDE_COMPUTING] + times[SONDE_OFF_CPU] + times[SONDE_IN_IO] +
                     visit->facts->sum[SONDE_LOCK_TIME];
    if (!rank->process->sample_rate || rank->times.wall <= 0)
        return fmax((double)rank->threads.count, 1);
    return fmax(fmin(wanting / rank->times.wall, visit->facts->sum[SONDE_LOCK_TIME] > 0
                                                     ? (double)rank->threads.count
                                                     : workers),
                1);
}

static void add_threads(struct visit *visit, const struct sonde_rank_data *data)
{
    const struct sonde_rank *rank = data->rank;
    struct sonde_rank_facts *facts = visit->facts;
    for (uint32_t i = 0; i < rank->thread_count; i++)
        facts->thread_work = fmax(facts->thread_work, visit->thread_work[i]);
    /* A thread that sits in MPI beside others that compute does not hold the rank up. */
    facts->busy = rank->threads.count > 1
                      ? fmax(rank->times.compute, fmin(facts->thread_work, rank->times.span))
                      : rank->times.compute;
    if (rank->threads.count > 1) {
        sonde_binding_restore(data);
        struct sonde_openmp_rank account = sonde_openmp_account(data);
        add_teams(facts, &account);
        sonde_openmp_rank_free(&account);
    }
    if (facts->width <= 1)
        facts->width = plain_width(visit, rank);
    sonde_binding_add(&visit->survey->binding, rank,
                      &(struct sonde_openmp_rank){.width = (uint32_t)lround(facts->width),
                                                  .work = visit->thread_work});
}

static void add_rank(void *context, const struct sonde_rank_data *data)
{
    struct visit *visit = context;
    struct sonde_survey *survey = visit->survey;
    visit->facts = &survey->ranks[data->rank - data->run->ranks];
    visit->thread_work = sonde_calloc(data->rank->thread_count + 1, sizeof *visit->thread_work);
    struct sonde_profile profile = sonde_profile_of(survey->run, data);
    for (size_t i = 0; i < profile.count; i++) {
        if (profile.steps[i].at.node < survey->node_count)
            add_step(visit, &profile.steps[i]);
    }
    for (size_t i = 0; i < data->tally_count; i++) {
        if (data->tallies[i].node && data->tallies[i].node < survey->node_count)
            add_tally(visit, &data->tallies[i]);
    }
    if (visit->facts->sum[SONDE_SMALL_IO_CALLS] > 0)
        sonde_files_visit(survey->run, data, note_file, survey);
    note_open_calls(survey, data);
    add_threads(visit, data);
    free(profile.steps);
    free(visit->thread_work);
}

bool sonde_survey_take(struct sonde_run *run, struct sonde_survey *survey,
                       struct sonde_error *error)
{
    *survey = (struct sonde_survey){.run = run,
                                    .ranks = sonde_calloc(run->rank_count, sizeof *survey->ranks),
                                    .node_count = run->node_count};
    survey->polls = sonde_calloc(run->function_count, sizeof *survey->polls);
    for (size_t i = 1; i < run->function_count; i++)
        survey->polls[i] = is_poll(&run->functions[i]);
    for (size_t i = 0; i < SONDE_MEASURES; i++)
        survey->by_node[i] = sonde_calloc(run->node_count, sizeof(double));
    for (size_t i = 0; i < run->rank_count; i++) {
        const struct sonde_times *times = &run->ranks[i].times;
        survey->wall = fmax(survey->wall, times->wall);
        survey->span = fmax(survey->span, times->span);
        survey->on_cpu += run->ranks[i].threads.by_occupation[SONDE_COMPUTING];
        survey->off_cpu += run->ranks[i].threads.by_occupation[SONDE_OFF_CPU];
        if (times->compute > run->ranks[survey->busiest].times.compute)
            survey->busiest = i;
    }
    struct visit visit = {survey, .homes = sonde_calloc(run->node_count, sizeof *visit.homes)};
    bool read = sonde_run_visit_profiles(run, add_rank, &visit, error);
    free(visit.homes);
    return read;
}

void sonde_survey_free(struct sonde_survey *survey)
{
    for (size_t i = 0; i < SONDE_MEASURES; i++)
        free(survey->by_node[i]);
    free(survey->ranks);
    free(survey->polls);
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
