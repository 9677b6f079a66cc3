#include "analysis/measures.h"

#include "analysis/own_code.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds, on a quick processor. docs/findings.md states them. */
static const double timed_call_cost = 50e-9, counted_call_cost = 15e-9;

/* What is worked out once for each node, and not for each rank that has it. */
struct sonde_node_traits {
    uint32_t home;      /* the node that its work is charged to */
    uint8_t occupation; /* enum sonde_occupation */
    bool is_serial;     /* `home` lies outside OpenMP's constructs */
    bool polls : 1, is_mpi_io : 1, is_lifecycle : 1;
};

struct adding {
    const struct sonde_run *run;
    struct sonde_measures *measures;
    struct sonde_rank_measures *rank;
};

bool sonde_is_poll(const struct sonde_function *function)
{
    static const char *const words[] = {"_Test", "_test", "_Iprobe", "_Improbe", "_get_status"};
    for (size_t i = 0; i < SONDE_COUNT_OF(words); i++) {
        if (sonde_kind_communicates(function->kind) && strstr(function->name, words[i]))
            return true;
    }
    return false;
}

static struct sonde_node_traits traits_of(const struct sonde_run *run, uint32_t node)
{
    const struct sonde_function *function = sonde_node_function(run, node);
    enum sonde_occupation occupation = sonde_occupation_of(function);
    uint32_t home = occupation == SONDE_COMPUTING ? sonde_answerable_node(run, node) : node;
    return (struct sonde_node_traits){
        .home = home,
        .occupation = occupation,
        .is_serial = sonde_node_function(run, home)->kind != SONDE_KIND_OPENMP &&
                     !sonde_node_is_within(run, home, SONDE_KIND_OPENMP),
        .polls = sonde_is_poll(function),
        .is_mpi_io = function->kind == SONDE_KIND_MPI && function->call_class == SONDE_CLASS_IO,
        .is_lifecycle = function->call_class == SONDE_CLASS_LIFECYCLE};
}

static void make_room(struct sonde_measures *measures, const struct sonde_run *run)
{
    for (; measures->node_count < run->node_count; measures->node_count++) {
        uint32_t node = (uint32_t)measures->node_count;
        for (size_t i = 0; i < SONDE_MEASURES; i++)
            measures->by_node[i] = sonde_grow(measures->by_node[i], node, sizeof(double));
        measures->traits = sonde_grow(measures->traits, node, sizeof *measures->traits);
        measures->traits[node] = traits_of(run, node);
    }
}

static inline void add(const struct adding *to, enum sonde_measure measure, uint32_t node,
                       double amount)
{
    to->rank->sum[measure] += amount;
    to->measures->total[measure] += amount;
    to->measures->by_node[measure][node] += amount;
}

static void add_work(const struct adding *to, const struct sonde_step *step,
                     struct sonde_node_traits traits)
{
    add(to, SONDE_WORK_TIME, traits.home, step->sum.self);
    if (step->at.thread)
        return;
    add(to, SONDE_MAIN_TIME, traits.home, step->sum.self);
    if (traits.is_serial)
        add(to, SONDE_SERIAL_TIME, traits.home, step->sum.self);
}

/* The longest call is left out: one slow call is not the fault of their number. */
static void add_io(const struct adding *to, const struct sonde_step *step, bool of_mpi)
{
    const struct sonde_calls *sum = &step->sum;
    double calls = (double)sum->calls;
    double bytes = (double)sum->bytes_sent + (double)sum->bytes_received;
    double time = fmax(sum->time - sum->max, 0);
    if (calls < SONDE_MANY_IO_CALLS || bytes > calls * SONDE_SMALL_IO_CALL_BYTES ||
        sonde_node_is_within(to->run, step->at.node, SONDE_KIND_MPI))
        return;
    add(to, SONDE_SMALL_IO_CALLS, step->at.node, calls);
    add(to, SONDE_SMALL_IO_BYTES, step->at.node, bytes);
    add(to, SONDE_SMALL_IO_TIME, step->at.node, time);
    add(to, SONDE_SMALL_MPI_IO_TIME, step->at.node, of_mpi ? time : 0);
}

/* Every poll counts as a failed one here, and add_tally takes back those that succeeded. */
static void add_communication(const struct adding *to, const struct sonde_step *step,
                              struct sonde_node_traits traits)
{
    if (traits.is_mpi_io)
        add_io(to, step, true);
    if (traits.is_lifecycle)
        return;
    add(to, SONDE_MPI_TIME, step->at.node, step->sum.self);
    if (traits.polls) {
        add(to, SONDE_POLLS, step->at.node, (double)step->sum.calls);
        add(to, SONDE_POLL_TIME, step->at.node, step->sum.self);
    }
}

static void add_step(const struct adding *to, const struct sonde_step *step)
{
    uint32_t node = step->at.node;
    struct sonde_node_traits traits = to->measures->traits[node];
    if (traits.occupation == SONDE_COMPUTING) {
        if (step->sum.self > 0) {
            to->rank->thread_work[step->at.thread] += step->sum.self;
            add_work(to, step, traits);
        }
        return;
    }
    const struct sonde_function *function = sonde_node_function(to->run, node);
    switch (traits.occupation) {
    case SONDE_IN_IO:
        add_io(to, step, false);
        add_work(to, step, traits);
        break;
    case SONDE_IN_MPI:
        add_communication(to, step, traits);
        break;
    case SONDE_ON_LOCKS:
        /* Threads wait on a semaphore for work as often as for their turn. */
        if (strncmp(function->name, "sem_", strlen("sem_")) != 0)
            add(to, SONDE_LOCK_TIME, node, step->sum.self);
        break;
    case SONDE_ON_THREADS:
        if (function->kind == SONDE_KIND_OPENMP && function->call_class == SONDE_CLASS_BARRIER)
            add(to, SONDE_BARRIER_TIME, node, step->sum.self);
        break;
    case SONDE_ON_DEVICES:
        add(to, SONDE_DEVICE_TIME, node, step->at.thread ? 0 : step->sum.self);
        break;
    default:
        break;
    }
}

static void add_transfers(const struct adding *to, uint32_t node,
                          const struct sonde_transfers *moved)
{
    bool has_data = !(moved->flags & SONDE_TRANSFER_NO_DATA);
    double count = (double)moved->count;
    if (has_data) {
        add(to, SONDE_MESSAGES, node, count);
        add(to, SONDE_BYTES_MOVED, node, (double)moved->volume);
    }
    if (has_data && (double)moved->volume <= count * SONDE_TINY_MESSAGE_BYTES) {
        add(to, SONDE_TINY_MESSAGES, node, count);
        add(to, SONDE_TINY_BYTES, node, (double)moved->size);
    } else {
        add(to, SONDE_BULK_TIME, node, moved->time);
    }
}

static void add_own_cost(const struct adding *to, uint32_t node,
                         const struct sonde_rec_calls *calls)
{
    double untimed = (double)(calls->untimed < calls->calls ? calls->untimed : calls->calls);
    add(to, SONDE_MEASURED_CALLS, node, (double)calls->calls);
    add(to, SONDE_OWN_TIME, node,
        ((double)calls->calls - untimed) * timed_call_cost + untimed * counted_call_cost);
}

static void take_back_polls(const struct adding *to, uint32_t node, uint64_t successes, double time)
{
    if (to->measures->traits[node].polls) {
        add(to, SONDE_POLLS, node, -(double)successes);
        add(to, SONDE_POLL_TIME, node, -time);
    }
}

static void add_tally(const struct adding *to, const struct sonde_tally *tally)
{
    const struct sonde_rec_calls *calls = sonde_tally_as(tally, SONDE_REC_CALLS, sizeof *calls);
    struct sonde_transfers moved;
    struct sonde_completions completed;
    if (calls) {
        add_own_cost(to, tally->node, calls);
    } else if (sonde_tally_completions(tally, &completed)) {
        take_back_polls(to, tally->node, completed.requests, completed.time);
    } else if (sonde_tally_transfers(tally, &moved) &&
               !to->measures->traits[tally->node].is_mpi_io) {
        add_transfers(to, tally->node, &moved);
        take_back_polls(to, tally->node, moved.count, moved.time);
    }
}

static void note_open_calls(struct sonde_measures *measures, const struct sonde_rank_data *data)
{
    for (size_t i = 0; i < data->open_call_count; i++) {
        const struct sonde_open_call *call = &data->open_calls[i];
        const struct sonde_function *function = sonde_node_function(data->run, call->node);
        enum sonde_occupation occupation = sonde_occupation_of(function);
        bool awaits_work = occupation == SONDE_ON_THREADS && call->thread &&
                           function->call_class != SONDE_CLASS_BARRIER;
        if (occupation != SONDE_COMPUTING && !awaits_work &&
            !sonde_thread_is_of_mpi(data->rank, call->thread))
            measures->longest_open_wait = fmax(measures->longest_open_wait, call->time);
    }
}

struct sonde_rank_measures sonde_measures_add(struct sonde_measures *measures,
                                              const struct sonde_rank_data *data,
                                              const struct sonde_profile *profile)
{
    make_room(measures, data->run);
    struct sonde_rank_measures own = {.thread_work =
                                          sonde_calloc(data->rank->thread_count, sizeof(double))};
    struct adding to = {data->run, measures, &own};
    for (size_t i = 0; i < profile->count; i++)
        add_step(&to, &profile->steps[i]);
    for (size_t i = 0; i < data->tally_count; i++) {
        if (data->tallies[i].node)
            add_tally(&to, &data->tallies[i]);
    }
    note_open_calls(measures, data);
    return own;
}

void sonde_measures_free(struct sonde_measures *measures)
{
    for (size_t i = 0; i < SONDE_MEASURES; i++)
        free(measures->by_node[i]);
    free(measures->traits);
}
