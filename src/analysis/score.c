#include "analysis/score.h"

#include "analysis/devices.h"
#include "analysis/profile.h"
#include "analysis/store.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In sonde's trace all but the times compresses to little. */
static const double sample_bytes = 4, transfer_bytes = 1.5, device_work_bytes = 8;

/* In OTF2: two time stamps with their records; the attribute of a call site; a message's record. */
static const double otf2_visit_bytes = 24, otf2_site_bytes = 8, otf2_transfer_bytes = 12;

struct scoring {
    struct sonde_run *run;
    struct sonde_score *score;
    bool *filtered;     /* by node */
    double *rank_bytes; /* by row, of the rank being read */
};

/* One thread in one region, or outside all. */
struct scope {
    size_t nearest; /* the step of the scope at or above this step */
    double time;    /* without the scopes directly below */
    double visits;  /* that a trace holds */
    double inner_visits;
};

const char *sonde_score_type_name(enum sonde_score_type type)
{
    static const char *const names[SONDE_SCORE_TYPES] = {
        "ALL",     "KEPT", "FLT", "USR",    "COM", "MPI",    "SHMEM", "OMP",
        "PTHREAD", "LIB",  "IO",  "MEMORY", "GPU", "KOKKOS", "SAMPLE"};
    return names[type];
}

static enum sonde_score_type type_of(unsigned kind)
{
    static const enum sonde_score_type types[SONDE_KIND_COUNT] = {
        [SONDE_KIND_MPI] = SONDE_SCORE_MPI,        [SONDE_KIND_THREAD] = SONDE_SCORE_PTHREAD,
        [SONDE_KIND_OPENMP] = SONDE_SCORE_OMP,     [SONDE_KIND_USER] = SONDE_SCORE_USR,
        [SONDE_KIND_PARAMETER] = SONDE_SCORE_USR,  [SONDE_KIND_FUNCTION] = SONDE_SCORE_USR,
        [SONDE_KIND_LIBRARY] = SONDE_SCORE_LIB,    [SONDE_KIND_IO] = SONDE_SCORE_IO,
        [SONDE_KIND_MEMORY] = SONDE_SCORE_MEMORY,  [SONDE_KIND_SHMEM] = SONDE_SCORE_SHMEM,
        [SONDE_KIND_DEVICE_API] = SONDE_SCORE_GPU, [SONDE_KIND_DEVICE] = SONDE_SCORE_GPU,
        [SONDE_KIND_KOKKOS] = SONDE_SCORE_KOKKOS,
    };
    return kind && kind < SONDE_KIND_COUNT ? types[kind] : SONDE_SCORE_USR;
}

/* The node whose row a region's node counts in. */
static uint32_t owner_of(const struct sonde_run *run, uint32_t node)
{
    while (sonde_node_function(run, node)->kind == SONDE_KIND_PARAMETER &&
           run->nodes[node].enclosing)
        node = run->nodes[node].enclosing;
    return node;
}

static size_t row_of(const struct sonde_run *run, uint32_t node)
{
    return SONDE_SCORE_TYPES + run->nodes[owner_of(run, node)].function;
}

static void mark_callers(struct scoring *scoring, uint32_t node)
{
    while ((node = scoring->run->nodes[node].enclosing)) {
        struct sonde_score_row *row = &scoring->score->rows[row_of(scoring->run, node)];
        if (row->type == SONDE_SCORE_USR)
            row->type = SONDE_SCORE_COM;
    }
}

static void describe_rows(struct scoring *scoring)
{
    const struct sonde_run *run = scoring->run;
    struct sonde_score_row *rows = scoring->score->rows;
    for (enum sonde_score_type type = 0; type < SONDE_SCORE_TYPES; type++)
        rows[type].type = type;
    for (size_t id = 1; id < run->function_count; id++) {
        const struct sonde_function *function = &run->functions[id];
        if (function->calls_missed)
            sonde_run_warn(scoring->run,
                           "functions that were switched off count only until then, as in a trace "
                           "without --exact-counts");
        rows[SONDE_SCORE_TYPES + id] =
            (struct sonde_score_row){type_of(function->kind), function->name, function->name,
                                     .is_filterable = function->kind == SONDE_KIND_USER ||
                                                      function->kind == SONDE_KIND_FUNCTION ||
                                                      function->kind == SONDE_KIND_LIBRARY};
    }
}

static void judge_nodes(struct scoring *scoring, const struct sonde_filter *filter)
{
    const struct sonde_run *run = scoring->run;
    bool has_file_rules = sonde_filter_uses(filter, SONDE_FILTER_FILE);
    for (uint32_t node = 1; node < run->node_count; node++) {
        if (!sonde_node_is_region(run, node))
            continue;
        const struct sonde_location *place = &run->nodes[owner_of(run, node)].location;
        struct sonde_score_row *row = &scoring->score->rows[row_of(run, node)];
        if (row->is_filterable && place->linkage_name)
            row->mangled = place->linkage_name;
        if (row->is_filterable && row->type != SONDE_SCORE_LIB && !place->file && has_file_rules)
            sonde_run_warn(scoring->run,
                           "this estimate cannot apply the filter's rules for files to annotated "
                           "regions, or to functions without line information");
        scoring->filtered[node] =
            row->is_filterable &&
            sonde_filter_excludes(filter, place->file, row->name, place->linkage_name);
        if (type_of(sonde_node_function(run, node)->kind) != SONDE_SCORE_USR)
            mark_callers(scoring, node);
    }
}

static void add_to_row(struct scoring *scoring, size_t index, const struct sonde_score_row *part)
{
    struct sonde_score_row *row = &scoring->score->rows[index];
    row->has_filtered |= part->has_filtered;
    row->has_kept |= !part->has_filtered;
    row->visits += part->visits;
    row->time += part->time;
    row->bytes += part->bytes;
    row->otf2_bytes += part->otf2_bytes;
    scoring->rank_bytes[index] += part->bytes;
}

/* Node 0 is for samples. */
static void add_part(struct scoring *scoring, uint32_t node, struct sonde_score_row part)
{
    size_t index = node ? row_of(scoring->run, node) : SONDE_SCORE_SAMPLE;
    part.has_filtered = scoring->filtered[node];
    if (node != owner_of(scoring->run, node))
        part.visits = 0;
    add_to_row(scoring, index, &part);
    if (node)
        add_to_row(scoring, scoring->score->rows[index].type, &part);
    add_to_row(scoring, part.has_filtered ? SONDE_SCORE_FLT : SONDE_SCORE_KEPT, &part);
    add_to_row(scoring, SONDE_SCORE_ALL, &part);
}

/* Also notes how many requests each thread completed at each node. */
static void add_tally(struct scoring *scoring, const struct sonde_tally *tally,
                      struct sonde_map *completed)
{
    struct sonde_samples samples;
    struct sonde_transfers transfers;
    struct sonde_completions completions;
    struct sonde_device_work work;
    if (sonde_tally_samples(tally, &samples)) {
        add_part(scoring, 0,
                 (struct sonde_score_row){.bytes = (double)samples.count * sample_bytes});
    } else if (sonde_tally_completions(tally, &completions) && completions.requests) {
        uint64_t known = sonde_map_get(completed, tally->thread, tally->node);
        sonde_map_set(completed, tally->thread, tally->node, known + completions.requests);
    } else if (!sonde_node_is_region(scoring->run, tally->node)) {
        return;
    } else if (sonde_tally_transfers(tally, &transfers)) {
        add_part(
            scoring, tally->node,
            (struct sonde_score_row){.bytes = (double)transfers.count * transfer_bytes,
                                     .otf2_bytes = (double)transfers.count * otf2_transfer_bytes});
    } else if (sonde_tally_device_work(tally, &work)) {
        add_part(scoring, tally->node,
                 (struct sonde_score_row){.visits = work.sum.calls,
                                          .bytes = (double)work.sum.calls * device_work_bytes,
                                          .otf2_bytes = (double)work.sum.calls * otf2_visit_bytes});
    }
}

static bool is_traced_as_poll(const struct sonde_function *function)
{
    static const char *const marks[] = {"MPI_Test",     "MPI_Iprobe",   "MPI_Improbe",
                                        "MPI_Parrived", "MPI_Win_test", "MPI_Request_get_status"};
    for (size_t i = 0; function->kind == SONDE_KIND_MPI && i < SONDE_COUNT_OF(marks); i++) {
        if (!strncmp(function->name, marks[i], strlen(marks[i])))
            return function->call_class != SONDE_CLASS_OTHER;
    }
    return false;
}

/* Polls in a row are one event. A stretch of them ends with a success or with another call, which
 * is taken to happen as often as the thread's most frequent one. */
static double traced_visits(const struct sonde_run *run, const struct sonde_step *step,
                            const struct sonde_map *completed, double most_calls)
{
    double calls = (double)step->sum.calls;
    double successes = (double)sonde_map_get(completed, step->at.thread, step->at.node);
    if (!is_traced_as_poll(sonde_node_function(run, step->at.node)))
        return calls;
    return fmin(calls, fmax(2 * successes, most_calls) + 1);
}

/* By thread: the calls of its most frequent path that is no poll. */
static double *find_most_calls(const struct sonde_rank_data *data,
                               const struct sonde_profile *profile)
{
    double *most = sonde_calloc(data->rank->thread_count, sizeof *most);
    for (size_t i = 0; i < profile->count; i++) {
        const struct sonde_step *step = &profile->steps[i];
        if (!is_traced_as_poll(sonde_node_function(data->run, step->at.node)))
            most[step->at.thread] = fmax(most[step->at.thread], (double)step->sum.calls);
    }
    return most;
}

static struct scope *find_scopes(const struct sonde_rank_data *data,
                                 const struct sonde_profile *profile,
                                 const struct sonde_map *completed)
{
    struct scope *scopes = sonde_calloc(profile->count, sizeof *scopes);
    double *most_calls = find_most_calls(data, profile);
    for (size_t i = 0; i < profile->count; i++) {
        const struct sonde_step *step = &profile->steps[i];
        bool is_region = sonde_node_is_region(data->run, step->at.node);
        scopes[i].nearest = is_region || !step->at.node ? i : scopes[step->parent].nearest;
        scopes[scopes[i].nearest].time += step->sum.self;
        if (is_region) {
            scopes[i].visits =
                traced_visits(data->run, step, completed, most_calls[step->at.thread]);
            scopes[scopes[step->parent].nearest].inner_visits += scopes[i].visits;
        } else if (!step->at.node && !step->at.thread && !data->rank->process->sample_rate) {
            scopes[i].time = fmax(data->rank->times.wall - step->sum.time, 0);
        }
    }
    free(most_calls);
    return scopes;
}

/* An event's time is stored as the ticks since the event before, seven bits to a byte. Within a
 * scope, its own ends and the starts of those below divide its time. The constants are fitted to
 * real traces, where tracing itself keeps most events over 127 ticks apart. */
static double bytes_of_a_time(const struct scope *scope, const struct sonde_process *process)
{
    double events = fmax(scope->visits + scope->inner_visits, 1);
    double ticks = scope->time / events / process->header.seconds_per_tick;
    return fmax(log2(fmax(ticks, 1)) / 7 + 0.25, 1.75);
}

static void add_scopes(struct scoring *scoring, const struct sonde_profile *profile,
                       const struct scope *scopes)
{
    const struct sonde_node *nodes = scoring->run->nodes;
    for (size_t i = 0; i < profile->count; i++) {
        const struct sonde_step *step = &profile->steps[i];
        if (scopes[i].nearest != i)
            continue;
        const struct scope *outer = &scopes[scopes[step->parent].nearest];
        bool has_site = nodes[nodes[step->at.node].parent].location.file != NULL;
        add_part(
            scoring, step->at.node,
            (struct sonde_score_row){
                .visits = step->sum.calls,
                .time = scopes[i].time,
                .bytes = scopes[i].visits * (bytes_of_a_time(outer, step->at.process) +
                                             bytes_of_a_time(&scopes[i], step->at.process)),
                .otf2_bytes = scopes[i].visits * (otf2_visit_bytes + has_site * otf2_site_bytes)});
    }
}

static void add_rank(void *context, const struct sonde_rank_data *data)
{
    struct scoring *scoring = context;
    struct sonde_map completed = {0};
    for (size_t i = 0; i < data->tally_count; i++)
        add_tally(scoring, &data->tallies[i], &completed);
    struct sonde_profile profile = sonde_profile_of(scoring->run, data);
    struct scope *scopes = find_scopes(data, &profile, &completed);
    add_scopes(scoring, &profile, scopes);
    for (size_t i = 0; i < scoring->score->count; i++) {
        struct sonde_score_row *row = &scoring->score->rows[i];
        row->max_rank_bytes = fmax(row->max_rank_bytes, scoring->rank_bytes[i]);
        scoring->rank_bytes[i] = 0;
    }
    free(scopes);
    free(profile.steps);
    sonde_map_free(&completed);
}

bool sonde_score_of(struct sonde_run *run, const struct sonde_filter *filter,
                    struct sonde_score *score, struct sonde_error *error)
{
    score->count = SONDE_SCORE_TYPES + run->function_count;
    score->rows = sonde_calloc(score->count, sizeof *score->rows);
    struct scoring scoring = {run, score, sonde_calloc(run->node_count, sizeof(bool)),
                              sonde_calloc(score->count, sizeof(double))};
    describe_rows(&scoring);
    judge_nodes(&scoring, filter);
    bool read = sonde_run_visit_profiles(run, add_rank, &scoring, error);
    free(scoring.filtered);
    free(scoring.rank_bytes);
    return read;
}
