/* Divides each rank's time, as struct sonde_times describes. */
#include "analysis/loader.h"

#include "analysis/active_time.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

/* Without MPI, a rank may be several programs in a row, and lasts until the last one ends. */
static double time_after_first_process(const struct sonde_rank *rank)
{
    const struct sonde_process *first = rank->process;
    double end = sonde_process_realtime(first, first->end_ticks);
    double after = 0;
    for (const struct sonde_process *process = first->next; process; process = process->next)
        after = fmax(after, sonde_process_realtime(process, process->end_ticks) - end);
    return after;
}

static void measure_span(const struct sonde_run *run, struct sonde_rank *rank)
{
    const struct sonde_rec_header *header = &rank->process->header;
    struct sonde_times *times = &rank->times;
    uint64_t end = sonde_active_end(rank->process);
    times->wall = sonde_active_seconds(rank->process, 0, end);
    if (!run->uses_mpi) {
        times->wall += time_after_first_process(rank);
        times->span = times->wall;
    } else if (header->flags & SONDE_PROCESS_MPI_STARTED) {
        if (header->flags & SONDE_PROCESS_MPI_ENDED)
            end = header->span_end;
        times->span = sonde_active_seconds(rank->process, header->span_start, end);
        times->wall = fmax(times->wall, sonde_active_seconds(rank->process, 0, end));
    }
    times->outside = times->wall - times->span;
}

/* Whether the node's time is MPI time within the span that no other node includes. */
static bool is_outermost_mpi(const struct sonde_run *run, uint32_t node)
{
    const struct sonde_function *function = sonde_node_function(run, node);
    return sonde_kind_communicates(function->kind) &&
           function->call_class != SONDE_CLASS_LIFECYCLE &&
           (!run->nodes[node].enclosing || (!sonde_node_is_within(run, node, SONDE_KIND_MPI) &&
                                            !sonde_node_is_within(run, node, SONDE_KIND_SHMEM)));
}

static void add_tally(const struct sonde_run *run, struct sonde_times *times,
                      const struct sonde_tally *tally)
{
    uint8_t call_class = sonde_node_function(run, tally->node)->call_class;
    struct sonde_calls calls;
    struct sonde_completions completions;
    struct sonde_sync sync;
    if (sonde_tally_calls(tally, &calls)) {
        times->by_class[call_class] += calls.time;
        times->estimated |= calls.estimated;
    } else if (sonde_tally_completions(tally, &completions)) {
        times->by_class[call_class] -= completions.time;
        times->by_class[completions.call_class] += completions.time;
    } else if (sonde_tally_sync(tally, &sync)) {
        times->sync_wait += sync.wait;
        times->has_sync = true;
    }
}

static void add_up(struct sonde_times *times)
{
    times->mpi = times->unfinished;
    for (size_t i = 0; i < SONDE_CLASS_COUNT; i++) {
        times->by_class[i] = fmax(times->by_class[i], 0);
        times->mpi += times->by_class[i];
    }
}

static struct sonde_times busiest_thread(const struct sonde_rank_data *data)
{
    struct sonde_times *threads = sonde_calloc(data->rank->thread_count, sizeof *threads);
    for (size_t i = 0; i < data->tally_count; i++) {
        const struct sonde_tally *tally = &data->tallies[i];
        if (is_outermost_mpi(data->run, tally->node))
            add_tally(data->run, &threads[tally->thread], tally);
    }
    for (size_t i = 0; i < data->open_call_count; i++) {
        const struct sonde_open_call *call = &data->open_calls[i];
        if (is_outermost_mpi(data->run, call->node))
            threads[call->thread].unfinished += call->time;
    }
    struct sonde_times busiest = {0};
    for (uint32_t i = 0; i < data->rank->thread_count; i++) {
        add_up(&threads[i]);
        if (i == 0 || threads[i].mpi > busiest.mpi)
            busiest = threads[i];
    }
    free(threads);
    return busiest;
}

/* Sampled times, and calls made before MPI_Init, can add up to a little more than the span. */
static void fit_into_span(struct sonde_times *times)
{
    if (times->mpi > times->span) {
        double completed = times->mpi - times->unfinished;
        times->unfinished = fmax(times->span - completed, 0);
        double scale = completed > times->span ? times->span / completed : 1;
        for (size_t i = 0; i < SONDE_CLASS_COUNT; i++)
            times->by_class[i] *= scale;
        times->mpi = times->span;
    }
    times->sync_wait = fmin(times->sync_wait, times->by_class[SONDE_CLASS_COLLECTIVE]);
    times->compute = times->span - times->mpi;
}

/* An MPI call if there is one, since that is where ranks wait for each other. That a helper thread
 * waits for work says nothing about the rank. */
static uint32_t call_in_progress(const struct sonde_rank_data *data)
{
    uint32_t other = 0;
    for (size_t i = 0; i < data->open_call_count; i++) {
        const struct sonde_open_call *call = &data->open_calls[i];
        const struct sonde_function *function = sonde_node_function(data->run, call->node);
        if (sonde_kind_communicates(function->kind))
            return call->node;
        bool awaits_work = call->thread && function->kind == SONDE_KIND_THREAD &&
                           sonde_occupation_of(function) == SONDE_ON_THREADS;
        if (!other && !awaits_work && function->call_class != SONDE_CLASS_IDLE &&
            !sonde_thread_is_of_mpi(data->rank, call->thread))
            other = call->node;
    }
    return other;
}

void sonde_measure_rank(struct sonde_translation *translation)
{
    struct sonde_run *run = translation->run;
    const struct sonde_rank_data *data = &translation->data;
    struct sonde_rank *rank = &run->ranks[data->rank - run->ranks];
    rank->times = busiest_thread(data);
    measure_span(run, rank);
    fit_into_span(&rank->times);
    rank->io = sonde_measure_io(data);
    rank->threads = sonde_measure_threads(data, &translation->profile);
    if (rank->state != SONDE_RANK_FINISHED)
        rank->inside = call_in_progress(data);
}
