#include "export/cubex/cube.h"

#include "analysis/profile.h"
#include "base/alloc.h"
#include "base/printable.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct sonde_cube_metric fixed_metrics[SONDE_CUBE_FIXED_METRICS] = {
    [SONDE_CUBE_VISITS] = {"visits", "Visits", "occ", .about = "Measured calls"},
    [SONDE_CUBE_TIME] = {"time", "Time", "sec", "Measured in calls, and sampled between them",
                         SONDE_CUBE_DOUBLE, .inclusive = true},
    [SONDE_CUBE_MIN_TIME] = {"min_time", "Minimum Inclusive Time", "sec", "The shortest visit",
                             .type = SONDE_CUBE_MINDOUBLE},
    [SONDE_CUBE_MAX_TIME] = {"max_time", "Maximum Inclusive Time", "sec", "The longest visit",
                             .type = SONDE_CUBE_MAXDOUBLE},
    [SONDE_CUBE_SENT] = {"bytes_sent", NULL, "bytes", .about = "In messages and collectives"},
    [SONDE_CUBE_RECEIVED] = {"bytes_received", NULL, "bytes",
                             .about = "In messages and collectives"},
    [SONDE_CUBE_PUT] = {"bytes_put", NULL, "bytes", .about = "One-sided, or to a device"},
    [SONDE_CUBE_GET] = {"bytes_get", NULL, "bytes", .about = "One-sided, or from a device"},
    [SONDE_CUBE_WRITTEN] = {"io_bytes_written", NULL, "bytes", .about = "To files"},
    [SONDE_CUBE_READ] = {"io_bytes_read", NULL, "bytes", .about = "From files"},
    [SONDE_CUBE_HITS] = {"hits", NULL, "occ", .about = "Samples outside measured calls"},
};

void sonde_cube_add(struct sonde_cube *cube, size_t metric, struct sonde_cube_cell cell)
{
    struct sonde_cube_metric *into = &cube->metrics[metric];
    bool is_sum = into->type == SONDE_CUBE_UINT64 || into->type == SONDE_CUBE_DOUBLE;
    if (metric < SONDE_CUBE_FIXED_METRICS && is_sum && cell.value == 0)
        return;
    if (into->type == SONDE_CUBE_UINT64 && !(cell.value >= 0 && cell.value < 0x1p63))
        into->type = SONDE_CUBE_DOUBLE;
    uint64_t key = sonde_pair(cell.path, cell.location);
    size_t known = sonde_map_get(&cube->cells, metric, key);
    if (!known) {
        into->cells = sonde_grow(into->cells, into->cell_count, sizeof cell);
        into->cells[into->cell_count++] = cell;
        sonde_map_set(&cube->cells, metric, key, into->cell_count);
        return;
    }
    double *value = &into->cells[known - 1].value;
    if (is_sum)
        *value += cell.value;
    else
        *value = (into->type == SONDE_CUBE_MINDOUBLE ? fmin : fmax)(*value, cell.value);
}

static void add_with_callers(struct sonde_cube *cube, size_t metric, struct sonde_cube_cell cell)
{
    for (; cell.path; cell.path = cube->run->paths[cell.path].parent)
        sonde_cube_add(cube, metric, cell);
    sonde_cube_add(cube, metric, cell);
}

static void add_visits(struct sonde_cube *cube, uint32_t path, uint32_t location,
                       const struct sonde_calls *sum)
{
    sonde_cube_add(cube, SONDE_CUBE_VISITS,
                   (struct sonde_cube_cell){path, location, (double)sum->calls});
    sonde_cube_add(cube, SONDE_CUBE_HITS,
                   (struct sonde_cube_cell){path, location, (double)sum->samples});
    if (!sum->timed)
        return;
    sonde_cube_add(cube, SONDE_CUBE_MIN_TIME, (struct sonde_cube_cell){path, location, sum->min});
    sonde_cube_add(cube, SONDE_CUBE_MAX_TIME, (struct sonde_cube_cell){path, location, sum->max});
}

static void add_step(struct sonde_cube *cube, const struct sonde_rank *rank,
                     const struct sonde_step *step)
{
    const struct sonde_node *node = &cube->run->nodes[step->at.node];
    uint32_t location = sonde_cube_location(cube, rank, step->at.thread);
    struct sonde_calls sum = step->sum;
    if (!step->at.node && !step->at.thread) {
        /* Without samples, what no measured call explains is the program's own time. */
        if (!rank->process->sample_rate)
            sum.time = fmax(sum.time, rank->times.wall);
        sum.calls = sum.timed = true;
        sum.min = sum.max = sum.time;
    }
    add_visits(cube, node->path, location, &sum);
    if (!node->own_frame)
        sonde_cube_add(cube, SONDE_CUBE_TIME,
                       (struct sonde_cube_cell){node->path, location, sum.time});
}

static void describe_work(struct sonde_cube *cube, const struct sonde_device_work *work)
{
    const struct sonde_process_devices *own = sonde_devices_of(&cube->devices, work->at.process);
    const struct sonde_node *node = &cube->run->nodes[work->at.node];
    struct sonde_cube_work *sort = &cube->works[node->function];
    sort->type = work->type;
    if (own && work->place)
        sort->model =
            (work->type == SONDE_WORK_ALLOCATION ? own->spaces : own->streams)[work->place].model;
}

static void add_device_work(struct sonde_cube *cube, const struct sonde_rank *rank,
                            const struct sonde_tally *tally)
{
    struct sonde_device_work work;
    if (!cube->has_devices || !sonde_tally_device_work(tally, &work))
        return;
    describe_work(cube, &work);
    uint32_t path = cube->run->nodes[tally->node].path;
    uint32_t location = sonde_cube_location(cube, rank, rank->thread_count);
    add_visits(cube, path, location, &work.sum);
    add_with_callers(cube, SONDE_CUBE_TIME,
                     (struct sonde_cube_cell){path, location, work.sum.time});
    sonde_cube_add(cube, SONDE_CUBE_PUT,
                   (struct sonde_cube_cell){path, location, (double)work.sum.bytes_sent});
    sonde_cube_add(cube, SONDE_CUBE_GET,
                   (struct sonde_cube_cell){path, location, (double)work.sum.bytes_received});
}

static size_t metric_of_counter(uint32_t counter)
{
    return SONDE_CUBE_FIXED_METRICS + counter - 1;
}

static bool is_charged(const struct sonde_run_counter *counter)
{
    return counter->scope == SONDE_SCOPE_THREAD && !(counter->flags & SONDE_COUNTER_GAUGE);
}

static void add_charge(struct sonde_cube *cube, const struct sonde_rank *rank,
                       const struct sonde_tally *tally)
{
    struct sonde_charge charge;
    if (sonde_tally_charge(cube->counters, tally, &charge) &&
        is_charged(&cube->counters->counters[charge.counter]))
        add_with_callers(cube, metric_of_counter(charge.counter),
                         (struct sonde_cube_cell){cube->run->nodes[tally->node].path,
                                                  sonde_cube_location(cube, rank, tally->thread),
                                                  charge.amount});
}

static void add_rank(void *context, const struct sonde_rank_data *data)
{
    struct sonde_cube *cube = context;
    struct sonde_profile profile = sonde_profile_of(cube->run, data);
    for (size_t i = 0; i < profile.count; i++)
        add_step(cube, data->rank, &profile.steps[i]);
    free(profile.steps);
    for (size_t i = 0; i < data->tally_count; i++) {
        add_device_work(cube, data->rank, &data->tallies[i]);
        add_charge(cube, data->rank, &data->tallies[i]);
    }
    sonde_cube_add_bytes(cube, data);
    sonde_map_free(&cube->cells);
}

/* What each thread has been charged with in all. */
static void sum_charges(const struct sonde_cube *cube, uint32_t counter, double *by_location)
{
    const struct sonde_cube_metric *metric = &cube->metrics[metric_of_counter(counter)];
    memset(by_location, 0, cube->location_count * sizeof *by_location);
    for (size_t i = 0; i < metric->cell_count; i++) {
        if (!metric->cells[i].path)
            by_location[metric->cells[i].location] += metric->cells[i].value;
    }
}

static void add_total(struct sonde_cube *cube, const struct sonde_counter_total *total,
                      const struct sonde_rank *rank, const double *charges)
{
    uint32_t first = sonde_cube_location(cube, rank, 0);
    double charged = 0;
    for (uint32_t thread = 0; thread < rank->thread_count; thread++)
        charged += charges[first + thread];
    if (charged == 0 || total->value - charged > fabs(charged) * 1e-9)
        sonde_cube_add(cube, metric_of_counter(total->counter),
                       (struct sonde_cube_cell){0, first, total->value - charged});
}

/* What no call path is charged with stands at the root, on the first thread of its rank or of its
 * host's first rank. */
static void add_totals(struct sonde_cube *cube)
{
    const struct sonde_run *run = cube->run;
    const struct sonde_rank **leaders = sonde_calloc(run->host_count, sizeof(struct sonde_rank *));
    double *charges = sonde_calloc(cube->location_count, sizeof *charges);
    for (size_t i = run->rank_count; i--;)
        leaders[run->ranks[i].host] = &run->ranks[i];
    for (size_t i = 0; i < cube->counters->total_count; i++) {
        const struct sonde_counter_total *total = &cube->counters->totals[i];
        if (!i || total->counter != total[-1].counter)
            sum_charges(cube, total->counter, charges);
        if (total->measured)
            add_total(cube, total, total->rank ? total->rank : leaders[total->host], charges);
    }
    free(charges);
    free(leaders);
    sonde_map_free(&cube->cells);
}

/* As in Score-P the name has no source, unless another metric has taken it. */
static const char *name_counter(struct sonde_cube *cube, struct sonde_map *taken,
                                const struct sonde_run_counter *counter)
{
    const char *const labels[] = {counter->device, counter->transport, counter->object};
    char *name = sonde_printable(counter->name);
    const char *pooled = NULL;
    for (size_t i = 0; i < SONDE_COUNT_OF(labels); i++) {
        char *longer =
            sonde_format("%s%s%s", name, labels[i] ? " " : "", labels[i] ? labels[i] : "");
        free(name);
        name = longer;
    }
    while (sonde_map_get(taken, (uintptr_t)(pooled = sonde_pool_text(&cube->pool, name)), 0)) {
        free(name);
        name = sonde_format("%s:%s", counter->source, pooled);
    }
    sonde_map_set(taken, (uintptr_t)pooled, 0, 1);
    free(name);
    return pooled;
}

static void define_metrics(struct sonde_cube *cube)
{
    struct sonde_map taken = {0};
    cube->metric_count = metric_of_counter((uint32_t)cube->counters->counter_count);
    cube->metrics = sonde_pool_alloc(&cube->pool, cube->metric_count, sizeof *cube->metrics);
    memcpy(cube->metrics, fixed_metrics, sizeof fixed_metrics);
    for (size_t id = 0; id < SONDE_CUBE_FIXED_METRICS; id++)
        sonde_map_set(&taken, (uintptr_t)sonde_pool_text(&cube->pool, fixed_metrics[id].name), 0,
                      1);
    for (uint32_t id = 1; id < cube->counters->counter_count; id++) {
        const struct sonde_run_counter *counter = &cube->counters->counters[id];
        bool is_gauge = counter->flags & SONDE_COUNTER_GAUGE;
        enum sonde_cube_type sum = counter->whole ? SONDE_CUBE_UINT64 : SONDE_CUBE_DOUBLE;
        cube->metrics[metric_of_counter(id)] =
            (struct sonde_cube_metric){.name = name_counter(cube, &taken, counter),
                                       .unit = strcmp(counter->unit, "count") ? counter->unit : "#",
                                       .about = counter->source,
                                       .type = is_gauge ? SONDE_CUBE_MAXDOUBLE : sum,
                                       .inclusive = !is_gauge};
    }
    sonde_map_free(&taken);
}

/* What was not measured must not read as 0, and pycubexr cannot read a metric without values. */
static void drop_empty_metrics(struct sonde_cube *cube)
{
    size_t kept = 0;
    for (size_t id = 0; id < cube->metric_count; id++) {
        if (cube->metrics[id].cell_count)
            cube->metrics[kept++] = cube->metrics[id];
    }
    cube->metric_count = kept;
}

bool sonde_cube_read_values(struct sonde_cube *cube, struct sonde_error *error)
{
    for (size_t id = 1; id < cube->run->function_count; id++) {
        if (cube->run->functions[id].calls_missed)
            sonde_run_warn(cube->run, "Cube's visits are lower bounds for the functions that were "
                                      "switched off; measure with --exact-counts to count all");
    }
    cube->works = sonde_pool_alloc(&cube->pool, cube->run->function_count, sizeof *cube->works);
    define_metrics(cube);
    bool read = sonde_run_visit_profiles(cube->run, add_rank, cube, error);
    add_totals(cube);
    drop_empty_metrics(cube);
    return read;
}
