/* Sums up each rank's threads, as struct sonde_thread_times describes. */
#include "analysis/loader.h"

static bool is_partial(const struct sonde_run *run, uint32_t node)
{
    for (; node; node = run->nodes[node].parent) {
        uint8_t kind = sonde_node_function(run, node)->node_kind;
        if (kind == SONDE_NODE_CUT || kind == SONDE_NODE_BROKEN)
            return true;
    }
    return false;
}

static void count_samples(const struct sonde_rank_data *data, struct sonde_thread_times *times)
{
    for (size_t i = 0; i < data->tally_count; i++) {
        const struct sonde_tally *tally = &data->tallies[i];
        struct sonde_samples samples;
        if (!sonde_tally_samples(tally, &samples))
            continue;
        times->samples += samples.count;
        if (!samples.in_call) {
            times->stacks += samples.count;
            times->whole_stacks += is_partial(data->run, tally->node) ? 0 : samples.count;
        }
    }
}

static void count_threads(const struct sonde_process *process, struct sonde_thread_times *times)
{
    for (uint32_t i = 0; i < process->thread_count; i++) {
        const struct sonde_rec_life *life = &process->lives[i];
        times->count += !(life->flags & SONDE_LIFE_OF_MPI);
        times->samples += life->skipped;
        times->cpu += process->sample_rate ? (double)life->cpu_ns * 1e-9 : 0;
    }
}

enum sonde_occupation sonde_occupation_of(const struct sonde_function *function)
{
    if (sonde_kind_communicates(function->kind))
        return SONDE_IN_MPI;
    if (function->kind == SONDE_KIND_IO)
        return SONDE_IN_IO;
    if (function->node_kind == SONDE_NODE_OFF_CPU)
        return SONDE_OFF_CPU;
    if (!function->kind || function->kind == SONDE_KIND_MEMORY ||
        sonde_class_holds_work(function->call_class))
        return SONDE_COMPUTING;
    if (function->kind == SONDE_KIND_DEVICE_API)
        return SONDE_ON_DEVICES;
    if (function->call_class == SONDE_CLASS_LOCK)
        return SONDE_ON_LOCKS;
    bool waits =
        function->call_class >= SONDE_CLASS_BARRIER && function->call_class <= SONDE_CLASS_IDLE;
    return waits ? SONDE_ON_THREADS : SONDE_IN_OTHER_CALLS;
}

struct sonde_thread_times sonde_measure_threads(const struct sonde_rank_data *data,
                                                const struct sonde_profile *profile)
{
    struct sonde_thread_times times = {0};
    count_samples(data, &times);
    for (const struct sonde_process *p = data->rank->process; p; p = p->next)
        count_threads(p, &times);
    for (size_t i = 0; i < profile->count; i++) {
        const struct sonde_step *step = &profile->steps[i];
        times.total += step->sum.self;
        times.by_occupation[sonde_occupation_of(sonde_node_function(data->run, step->at.node))] +=
            step->sum.self;
    }
    return times;
}
