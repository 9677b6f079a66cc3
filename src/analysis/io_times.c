#include "analysis/io_times.h"

#include "analysis/files.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

struct thread {
    double all, outside;
};

static bool is_outermost_io(const struct sonde_run *run, uint32_t node)
{
    return sonde_node_function(run, node)->kind == SONDE_KIND_IO &&
           !sonde_node_is_within(run, node, SONDE_KIND_IO) &&
           !sonde_node_is_within(run, node, SONDE_KIND_MPI) &&
           !sonde_node_is_within(run, node, SONDE_KIND_SHMEM);
}

static void add_flows(struct sonde_io_flow *flows, const struct sonde_file_use *use)
{
    for (size_t i = 0; i < SONDE_IO_DIRECTIONS; i++) {
        const struct sonde_file_calls *calls = &use->calls[i];
        flows[i].bytes += use->data[i].bytes;
        flows[i].time += calls->time;
        flows[i].overlapped |=
            calls->by_manner[SONDE_IO_SPLIT] || calls->by_manner[SONDE_IO_NONBLOCKING];
    }
    flows[SONDE_IO_WRITE].time += use->calls[SONDE_IO_FLUSH].time + use->calls[SONDE_IO_SYNC].time;
}

static void add_tally(const struct sonde_run *run, const struct sonde_tally *tally,
                      struct thread *thread, struct sonde_io_times *io)
{
    struct sonde_calls calls;
    struct sonde_file_use use;
    if (is_outermost_io(run, tally->node) && sonde_tally_calls(tally, &calls))
        thread->all += calls.time;
    if (!sonde_tally_file_use(tally, &use) || use.beneath_mpi)
        return;
    add_flows(io->flows, &use);
    /* A rank's descendants never start MPI, and are taken to run while it computes. */
    if (run->uses_mpi && use.interface != SONDE_IO_MPI &&
        tally->process == tally->process->rank->process &&
        ((union sonde_io_key){tally->entry->key}.flags & SONDE_IO_OUTSIDE))
        thread->outside += sonde_file_data_time(&use) + sonde_file_metadata_time(&use);
}

struct sonde_io_times sonde_measure_io(const struct sonde_rank_data *data)
{
    const struct sonde_rank *rank = data->rank;
    struct sonde_io_times io = {.measured =
                                    sonde_process_property(rank->process, SONDE_IO_PROPERTY)};
    if (!io.measured)
        return io;
    struct thread *threads = sonde_calloc(rank->thread_count, sizeof *threads);
    for (size_t i = 0; i < data->tally_count; i++)
        add_tally(data->run, &data->tallies[i], &threads[data->tallies[i].thread], &io);
    for (size_t i = 0; i < data->open_call_count; i++) {
        const struct sonde_open_call *call = &data->open_calls[i];
        if (is_outermost_io(data->run, call->node))
            threads[call->thread].all += call->time;
    }
    struct thread busiest = {0};
    for (uint32_t i = 0; i < rank->thread_count; i++) {
        if (threads[i].all > busiest.all)
            busiest = threads[i];
    }
    free(threads);
    io.in_outside = fmin(fmin(busiest.outside, busiest.all), rank->times.outside);
    io.in_compute = fmin(busiest.all - io.in_outside, rank->times.compute);
    return io;
}
