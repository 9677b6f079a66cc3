#include "analysis/profile.h"

#include "analysis/active_time.h"
#include "analysis/loader.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

/* What is known of a step while its time is worked out. A scope is a region or the thread. */
struct account {
    size_t scope;     /* the nearest at or above the step */
    double cpu;       /* of its own samples */
    double scope_cpu; /* these three, of a scope: of all its samples */
    double nested;    /* the time of the scopes directly below */
    double scale;     /* from `cpu` to self time */
};

struct thread {
    const struct sonde_process *process;
    bool of_mpi;
    double lifetime, cpu;
    double carried;  /* the CPU time that samples stand for */
    double gaps;     /* the self time of its work scopes beyond their samples' */
    double deficit;  /* and the reverse */
    double doubtful; /* the part of `gaps` in scopes too short for samples to tell */
    uint64_t samples;
    size_t open; /* the step of its call that had not returned, or 0 */
};

struct making {
    struct sonde_run *run;
    struct sonde_translation *translation;
    struct sonde_profile profile;
    struct account *accounts; /* one for each step */
    /* 1 + a step's index, hashed by thread and node. There are four for each step that fits. */
    uint32_t *slots;
    unsigned slot_bits;
    struct thread *threads; /* thread N has step N */
    uint32_t thread_count;
};

static size_t capacity(const struct making *making)
{
    return ((size_t)1 << making->slot_bits) / 4;
}

/* The slot that has the step, or else the free one where it belongs. */
static uint32_t *slot_of(const struct making *making, uint32_t thread, uint32_t node)
{
    size_t mask = ((size_t)1 << making->slot_bits) - 1;
    size_t slot = sonde_hash_spread(sonde_pair(thread, node)) >> (64 - making->slot_bits);
    for (; making->slots[slot]; slot = (slot + 1) & mask) {
        const struct sonde_tally *at = &making->profile.steps[making->slots[slot] - 1].at;
        if (at->node == node && at->thread == thread)
            break;
    }
    return &making->slots[slot];
}

static void make_room(struct making *making, size_t count)
{
    struct sonde_profile *profile = &making->profile;
    if (making->slots && count <= capacity(making))
        return;
    while (capacity(making) < count)
        making->slot_bits++;
    profile->steps = reallocarray(profile->steps, capacity(making), sizeof *profile->steps);
    making->accounts = reallocarray(making->accounts, capacity(making), sizeof *making->accounts);
    if (!profile->steps || !making->accounts)
        sonde_out_of_memory();
    free(making->slots);
    making->slots = sonde_calloc((size_t)1 << making->slot_bits, sizeof *making->slots);
    for (size_t i = 0; i < profile->count; i++)
        *slot_of(making, profile->steps[i].at.thread, profile->steps[i].at.node) = (uint32_t)i + 1;
}

static void place_step(struct making *making, size_t index, uint32_t thread, uint32_t node,
                       size_t parent)
{
    static const struct sonde_calls nothing; /* copying this is quicker than zeroing */
    struct sonde_step *step = &making->profile.steps[index];
    step->at = (struct sonde_tally){NULL, making->threads[thread].process, node, thread};
    step->parent = parent;
    step->sum = nothing;
    making->accounts[index] = (struct account){0};
    *slot_of(making, thread, node) = (uint32_t)index + 1;
}

/* Adds the step, and those above it, if they are new. */
static size_t step_at(struct making *making, uint32_t thread, uint32_t node)
{
    const struct sonde_node *nodes = making->run->nodes;
    size_t first = making->profile.count;
    size_t end = first;
    size_t known = 0;
    for (uint32_t up = node; !(known = *slot_of(making, thread, up)); up = nodes[up].parent)
        end++;
    if (end == first)
        return known - 1;
    make_room(making, end);
    making->profile.count = end;
    for (size_t i = end; i-- > first; node = nodes[node].parent)
        place_step(making, i, thread, node, i > first ? i - 1 : known - 1);
    return end - 1;
}

static void add_to_step(struct making *making, uint32_t thread, uint32_t node,
                        const struct sonde_calls *calls)
{
    size_t index = step_at(making, thread, node);
    sonde_calls_add(&making->profile.steps[index].sum, calls);
}

static void add_threads(struct making *making, const struct sonde_process *process)
{
    const struct sonde_rec_header *header = &process->header;
    uint64_t end = sonde_active_end(process);
    for (uint32_t i = 0; i < process->thread_count; i++) {
        struct sonde_rec_life life = process->lives[i];
        /* The first thread was there while sonde started. */
        if (i == 0 && !life.ended_ticks)
            life.began = 0;
        uint32_t thread = process->first_thread + i;
        making->threads[thread] = (struct thread){
            .process = process,
            .of_mpi = life.flags & SONDE_LIFE_OF_MPI,
            .lifetime = (double)sonde_rec_life_ticks(header, &life, end) * header->seconds_per_tick,
            .cpu = (double)life.cpu_ns * 1e-9};
        place_step(making, making->profile.count++, thread, 0, thread);
    }
}

static bool is_shown(const struct making *making, uint32_t thread, uint32_t node)
{
    return !making->threads[thread].of_mpi ||
           sonde_kind_communicates(sonde_node_function(making->run, node)->kind);
}

static void add_tally(struct making *making, const struct sonde_tally *tally)
{
    struct sonde_calls calls;
    struct sonde_sync sync;
    struct sonde_samples samples;
    if (!is_shown(making, tally->thread, tally->node))
        return;
    if (sonde_tally_calls(tally, &calls)) {
        add_to_step(making, tally->thread, tally->node, &calls);
    } else if (sonde_tally_sync(tally, &sync)) {
        calls = (struct sonde_calls){.sync_wait = sync.wait, .has_sync = true};
        add_to_step(making, tally->thread, tally->node, &calls);
    } else if (sonde_tally_samples(tally, &samples)) {
        making->threads[tally->thread].carried += samples.cpu;
        making->threads[tally->thread].samples += samples.count;
        if (samples.in_call)
            return;
        size_t index = step_at(making, tally->thread, tally->node);
        making->profile.steps[index].sum.samples += samples.count;
        making->accounts[index].cpu += samples.cpu;
    }
}

static void add_open_call(struct making *making, const struct sonde_open_call *call)
{
    size_t index = step_at(making, call->thread, call->node);
    making->profile.steps[index].sum.time += call->time;
    making->threads[call->thread].open = index;
}

static const struct sonde_function *function_at(const struct making *making, size_t index)
{
    return sonde_node_function(making->run, making->profile.steps[index].at.node);
}

static bool is_work_scope(const struct making *making, size_t index)
{
    const struct thread *thread = &making->threads[making->profile.steps[index].at.thread];
    return thread->process->sample_rate && !thread->of_mpi &&
           (index < making->thread_count ||
            sonde_class_holds_work(function_at(making, index)->call_class));
}

static void find_scopes(struct making *making)
{
    for (size_t i = 0; i < making->profile.count; i++) {
        struct account *account = &making->accounts[i];
        bool is_scope = i < making->thread_count ||
                        sonde_node_is_region(making->run, making->profile.steps[i].at.node);
        account->scope = is_scope ? i : making->accounts[making->profile.steps[i].parent].scope;
        making->accounts[account->scope].scope_cpu += account->cpu;
    }
}

/* The record does not say which pauses fell into a call that is still open. It gets no more than
 * what the rest of the thread's life leaves for it. */
static void fit_open_call(struct making *making, size_t thread_index)
{
    const struct thread *thread = &making->threads[thread_index];
    struct account *account = &making->accounts[thread_index];
    double excess = account->nested + account->scope_cpu - thread->lifetime;
    if (!thread->open || !thread->process->header.paused_ticks || excess <= 0)
        return;
    double *self = &making->profile.steps[thread->open].sum.self;
    excess = fmin(excess, *self);
    *self -= excess;
    account->nested -= excess;
}

/* Whether a region may have no sample by chance, so that their lack says nothing about its time
 * off the CPU. The kernel's tick can make the period longer than was asked for. */
static bool is_too_short(const struct making *making, size_t index)
{
    static const double periods = 3;
    const struct sonde_step *step = &making->profile.steps[index];
    const struct thread *thread = &making->threads[step->at.thread];
    if (index < making->thread_count || making->accounts[index].scope_cpu > 0)
        return false;
    double period = thread->samples ? thread->carried / (double)thread->samples : 0;
    return step->sum.self < periods * fmax(period, 1.0 / thread->process->sample_rate);
}

static bool has_unended_calls(const struct making *making, size_t index)
{
    const struct sonde_step *step = &making->profile.steps[index];
    return !step->sum.calls || step->at.process->header.state != SONDE_PROCESS_EXITED ||
           (step->sum.estimated && function_at(making, index)->kind == SONDE_KIND_LIBRARY);
}

/* Leaves each scope's self time in its `self`. */
static void measure_scope(struct making *making, size_t index)
{
    struct sonde_step *step = &making->profile.steps[index];
    struct account *account = &making->accounts[index];
    struct thread *thread = &making->threads[step->at.thread];
    bool is_thread = index < making->thread_count;
    bool has_work = is_work_scope(making, index);
    if (is_thread && has_work)
        fit_open_call(making, index);
    double time = is_thread && has_work ? thread->lifetime : step->sum.time;
    /* Of a region that has not ended, only the samples tell how long it has lasted. */
    if (!is_thread && has_unended_calls(making, index))
        time = fmax(time, account->nested + account->scope_cpu);
    step->sum.self = fmax(time - account->nested, 0);
    if (!is_thread)
        making->accounts[making->accounts[step->parent].scope].nested +=
            account->nested + step->sum.self;
    if (has_work) {
        thread->gaps += fmax(step->sum.self - account->scope_cpu, 0);
        thread->doubtful += is_too_short(making, index) ? step->sum.self : 0;
        thread->deficit += fmax(account->scope_cpu - step->sum.self, 0);
    }
}

static void add_mark(struct making *making, size_t scope, const char *name, uint8_t node_kind,
                     double time)
{
    struct sonde_tally at = making->profile.steps[scope].at;
    if (time > 0)
        add_to_step(making, at.thread,
                    sonde_mark_node(making->translation, at.node, name, node_kind),
                    &(struct sonde_calls){.self = time, .estimated = true});
}

/* Chance puts samples on either side of a scope's edge. What one scope lacks another has in excess,
 * so the time off the CPU is found for the whole thread, and then shared out. */
static void divide_scope(struct making *making, size_t index)
{
    struct sonde_step *step = &making->profile.steps[index];
    const struct thread *thread = &making->threads[step->at.thread];
    double cpu = making->accounts[index].scope_cpu;
    double self = step->sum.self;
    if (index >= making->thread_count && cpu == 0 && !is_work_scope(making, index))
        return;
    double unexplained = fmax(thread->gaps - thread->deficit, 0);
    double uncarried = fmin(fmax(thread->cpu - thread->carried, 0), unexplained);
    double off_cpu = fmin(unexplained - uncarried, fmax(thread->lifetime - thread->cpu, 0));
    double gap =
        self > cpu && is_work_scope(making, index) && !is_too_short(making, index) ? self - cpu : 0;
    double share = gap > 0 ? gap / fmax(thread->gaps - thread->doubtful, gap) : 0;
    off_cpu = fmin(off_cpu * share, gap);
    double unsampled = cpu > 0 ? fmin(uncarried * share, gap - off_cpu) : fmax(self - off_cpu, 0);
    making->accounts[index].scale = cpu > 0 ? fmax(self - off_cpu - unsampled, 0) / cpu : 0;
    bool is_thread = index < making->thread_count;
    step->sum.self = is_thread ? 0 : unsampled;
    add_mark(making, index, "[off CPU]", SONDE_NODE_OFF_CPU, off_cpu);
    if (is_thread)
        add_mark(making, index, "[not sampled]", SONDE_NODE_UNSAMPLED, unsampled);
    if (is_thread && thread->of_mpi && thread->process->sample_rate)
        add_mark(making, index, "[threads of the MPI library]", SONDE_NODE_LIBRARY, thread->cpu);
}

static void add_up(struct making *making)
{
    struct sonde_step *steps = making->profile.steps;
    for (size_t i = 0; i < making->profile.count; i++) {
        const struct account *account = &making->accounts[i];
        steps[i].sum.self += account->cpu * making->accounts[account->scope].scale;
        steps[i].sum.time = steps[i].sum.self;
        if (!function_at(making, i)->kind && steps[i].at.process->sample_rate)
            steps[i].sum.estimated = true;
    }
    for (size_t i = making->profile.count; i-- > making->thread_count;) {
        struct sonde_calls *above = &steps[steps[i].parent].sum;
        above->time += steps[i].sum.time;
        if (!function_at(making, steps[i].parent)->kind)
            above->estimated |= steps[i].sum.estimated;
    }
}

static struct sonde_profile make_profile(struct sonde_run *run, const struct sonde_rank_data *data)
{
    const struct sonde_rank *rank = data->rank;
    struct making making = {.run = run,
                            .translation = data->translation,
                            .threads = sonde_calloc(rank->thread_count, sizeof *making.threads),
                            .thread_count = rank->thread_count};
    make_room(&making, rank->thread_count + data->maps[0].node_count);
    for (const struct sonde_process *process = rank->process; process; process = process->next)
        add_threads(&making, process);
    for (size_t i = 0; i < data->tally_count; i++)
        add_tally(&making, &data->tallies[i]);
    for (size_t i = 0; i < data->open_call_count; i++) {
        const struct sonde_open_call *call = &data->open_calls[i];
        if (is_shown(&making, call->thread, call->node))
            add_open_call(&making, call);
    }
    find_scopes(&making);
    size_t count = making.profile.count;
    for (size_t i = count; i-- > 0;) {
        if (making.accounts[i].scope == i)
            measure_scope(&making, i);
    }
    for (size_t i = 0; i < count; i++) {
        if (making.accounts[i].scope == i)
            divide_scope(&making, i);
    }
    add_up(&making);
    free(making.slots);
    free(making.accounts);
    free(making.threads);
    return making.profile;
}

struct sonde_profile sonde_profile_of(struct sonde_run *run, const struct sonde_rank_data *data)
{
    struct sonde_profile ready = data->translation->profile;
    data->translation->profile = (struct sonde_profile){0};
    return ready.steps ? ready : make_profile(run, data);
}
