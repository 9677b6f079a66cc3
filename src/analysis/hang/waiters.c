/* Reads what each thread waits for. These entries change while they are copied, so one that makes
 * no sense is passed over, and does not condemn its record. */
#include "analysis/hang/hang.h"

#include "analysis/measures.h"
#include "base/alloc.h"
#include "record/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double longest_poll_gap = 0.5;

struct reading {
    struct sonde_hang *hang;
    const struct sonde_id_map *map;
    const struct sonde_process *process;
    struct sonde_map handles; /* their latest entries */
    bool handles_ran_out;
    struct thread {
        const struct sonde_rec_thread *entry;
        const struct sonde_rec_stall *stall;
    } * threads; /* by id - 1 */
};

static void read_entry(struct reading *reading, const void *entry)
{
    const struct sonde_rec_thread *thread = entry;
    const struct sonde_rec_handle *handle = entry;
    const struct sonde_rec_stall *stall = entry;
    unsigned type = thread->entry.type;
    size_t size = sonde_entry_size(entry);
    if (type == SONDE_REC_THREAD) {
        reading->threads[thread->id - 1].entry = thread;
    } else if (type == SONDE_REC_HANDLE && size >= sizeof *handle) {
        reading->handles_ran_out |= !handle->comm;
        if (handle->comm && handle->comm <= reading->process->comm_count)
            sonde_map_set_pointer(&reading->handles, handle->handle, 0, handle);
    } else if (type == SONDE_REC_STALL && size >= sizeof *stall && stall->thread &&
               stall->thread <= reading->process->thread_count &&
               stall->count <= SONDE_STALL_ROOM) {
        reading->threads[stall->thread - 1].stall = stall;
    }
}

static uint32_t node_of(const struct reading *reading, uint32_t local)
{
    return local < reading->map->node_count ? reading->map->nodes[local] : 0;
}

static double seconds_between(const struct reading *reading, uint64_t from, uint64_t to)
{
    return to > from ? (double)(to - from) * reading->process->header.seconds_per_tick : 0;
}

static void add_need(const struct reading *reading, struct sonde_waiter *waiter,
                     struct sonde_rec_operation operation, bool blocking)
{
    const struct sonde_process *process = reading->process;
    bool known = operation.action < SONDE_ACTION_COUNT && operation.comm &&
                 operation.comm <= process->comm_count &&
                 process->comms[operation.comm - 1].entry->origin != SONDE_COMM_OVERFLOW;
    waiter->needs = sonde_grow(waiter->needs, waiter->need_count, sizeof *waiter->needs);
    waiter->needs[waiter->need_count++] =
        (struct sonde_need){.action = known ? operation.action : SONDE_ACTION_UNKNOWN,
                            .comm = known ? process->comms[operation.comm - 1].comm : 0,
                            .local_comm = known ? operation.comm : 0,
                            .rank = operation.rank < 0 ? -1 : operation.rank,
                            .tag = operation.tag < 0 ? -1 : operation.tag,
                            .peer = -1,
                            .awaited = operation.awaited || !known,
                            .blocking = blocking};
}

static void add_arguments(const struct reading *reading, struct sonde_waiter *waiter,
                          const struct sonde_rec_awaited *awaited)
{
    const struct sonde_function *function = sonde_node_function(reading->hang->run, waiter->node);
    const struct sonde_rec_handle *handle =
        sonde_map_get_pointer(&reading->handles, awaited->comm, 0);
    if (!handle || (reading->handles_ran_out &&
                    reading->process->comms[handle->comm - 1].entry->origin != SONDE_COMM_WORLD)) {
        add_need(reading, waiter, (struct sonde_rec_operation){0}, true);
        return;
    }
    bool p2p = function->call_class == SONDE_CLASS_P2P;
    bool sends = p2p && strcasestr(function->name, "send");
    bool receives = p2p && (!sends || strstr(function->name, "recv"));
    struct sonde_rec_operation operation = {.comm = handle->comm, .awaited = true};
    if (!p2p) {
        operation.action = SONDE_ACTION_COLLECTIVE;
        add_need(reading, waiter, operation, true);
    }
    if (receives && (awaited->source >= 0 || awaited->source == handle->any_source)) {
        operation.action = SONDE_ACTION_RECEIVE;
        operation.rank = awaited->source;
        operation.tag = awaited->source_tag;
        add_need(reading, waiter, operation, true);
    }
    if (sends && awaited->dest >= 0) {
        operation.action = SONDE_ACTION_SEND;
        operation.rank = awaited->dest;
        operation.tag = awaited->tag;
        add_need(reading, waiter, operation, true);
    }
}

static void add_stall(const struct reading *reading, struct sonde_waiter *waiter,
                      const struct sonde_rec_stall *stall)
{
    for (uint32_t i = 0; i < stall->count; i++)
        add_need(reading, waiter, stall->operations[i], false);
    waiter->certain = !(stall->flags & (SONDE_STALL_PARTIAL | SONDE_STALL_WORKS));
}

static void set_start(const struct reading *reading, struct sonde_waiter *waiter, uint64_t ticks)
{
    waiter->since = sonde_process_realtime(reading->process, ticks);
    waiter->time = seconds_between(reading, ticks, reading->process->end_ticks);
}

static bool is_polling(const struct reading *reading, const struct thread *thread)
{
    const struct sonde_rec_stall *stall = thread->stall;
    return stall && stall->flags & SONDE_STALL_POLLS && stall->seen > stall->since &&
           seconds_between(reading, stall->seen, reading->process->end_ticks) < longest_poll_gap &&
           sonde_node_is_region(reading->hang->run, node_of(reading, stall->node));
}

static void read_call(const struct reading *reading, struct sonde_waiter *waiter,
                      const struct thread *thread)
{
    const struct sonde_rec_thread *entry = thread->entry;
    const struct sonde_rec_awaited *awaited = sonde_rec_awaited(entry);
    const struct sonde_rec_stall *stall = thread->stall;
    const char *name = sonde_node_function(reading->hang->run, waiter->node)->name;
    waiter->doing = strcmp(name, "MPI_Finalize") == 0 ? SONDE_STANCE_FINALIZE : SONDE_STANCE_CALL;
    if (awaited->node == entry->inside)
        add_arguments(reading, waiter, awaited);
    if (stall && stall->node == entry->inside && stall->since == entry->entered)
        add_stall(reading, waiter, stall);
}

static struct sonde_waiter read_thread(const struct reading *reading, const struct thread *thread)
{
    const struct sonde_run *run = reading->hang->run;
    const struct sonde_rec_thread *entry = thread->entry;
    const struct sonde_rec_awaited *awaited = sonde_rec_awaited(entry);
    uint64_t seen = entry->last_ticks > entry->entered ? entry->last_ticks : entry->entered;
    struct sonde_waiter waiter = {.rank = reading->process->rank,
                                  .thread = entry->id - 1,
                                  .node = node_of(reading, entry->inside),
                                  .time = NAN,
                                  .seen = sonde_process_realtime(reading->process, seen)};
    const struct sonde_function *function = sonde_node_function(run, waiter.node);
    bool in_mpi = sonde_kind_communicates(function->kind);
    if (is_polling(reading, thread) && (!in_mpi || sonde_is_poll(function))) {
        waiter.doing = SONDE_STANCE_POLLS;
        waiter.node = node_of(reading, thread->stall->node);
        set_start(reading, &waiter, thread->stall->since);
        add_stall(reading, &waiter, thread->stall);
    } else if (in_mpi || sonde_occupation_of(function) != SONDE_COMPUTING) {
        if (entry->entered)
            set_start(reading, &waiter, entry->entered);
        if (in_mpi)
            read_call(reading, &waiter, thread);
    } else if (awaited->sampled_ticks == seen && awaited->sampled_node) {
        waiter.node = node_of(reading, awaited->sampled_node);
    }
    return waiter;
}

/* Whether a thread outside MPI could go on by itself, and so make an MPI call. */
static bool may_go_on(const struct reading *reading, const struct sonde_waiter *waiter)
{
    const struct sonde_rec_life *life = &reading->process->lives[waiter->thread];
    const struct sonde_function *function = sonde_node_function(reading->hang->run, waiter->node);
    if (life->flags & SONDE_LIFE_OF_MPI || (life->thread && !(life->flags & SONDE_LIFE_RUNNING)))
        return false;
    bool waits = sonde_occupation_of(function) == SONDE_ON_LOCKS ||
                 (sonde_occupation_of(function) == SONDE_ON_THREADS &&
                  function->call_class != SONDE_CLASS_MANAGEMENT);
    return !waits || strstr(function->name, "timed") || strstr(function->name, "clock");
}

static void add_waiter(struct sonde_hang *hang, struct sonde_waiter waiter)
{
    hang->waiters = sonde_grow(hang->waiters, hang->waiter_count, sizeof waiter);
    hang->waiters[hang->waiter_count++] = waiter;
}

static void read_threads(const struct reading *reading)
{
    struct sonde_hang *hang = reading->hang;
    size_t first = hang->waiter_count;
    struct sonde_waiter main_thread = {.rank = reading->process->rank, .time = NAN};
    bool concurrent = false;
    bool others_go_on = false;
    for (uint32_t i = 0; i < reading->process->thread_count && reading->threads[i].entry; i++) {
        const struct thread *thread = &reading->threads[i];
        struct sonde_waiter waiter = read_thread(reading, thread);
        concurrent |= thread->stall && thread->stall->flags & SONDE_STALL_CONCURRENT;
        if (waiter.doing != SONDE_STANCE_WORK)
            add_waiter(hang, waiter);
        else
            others_go_on |= may_go_on(reading, &waiter);
        if (!i)
            main_thread = waiter;
    }
    for (size_t i = first; i < hang->waiter_count; i++)
        hang->waiters[i].certain &= !(concurrent && others_go_on);
    if (first == hang->waiter_count)
        add_waiter(hang, main_thread);
}

static bool has_left(const struct sonde_hang *hang, const struct sonde_rank *rank)
{
    const char *inside = sonde_node_function(hang->run, rank->inside)->name;
    if (rank->state != SONDE_RANK_DIED)
        return rank->state == SONDE_RANK_FINISHED;
    return hang->running || rank->process->header.state == SONDE_PROCESS_EXITED ||
           (inside && strcmp(inside, "MPI_Abort") == 0);
}

uint64_t sonde_collective_key(const char *name, bool blocking)
{
    size_t length = blocking ? strlen(name) : 0;
    if (length > 2 && strcmp(name + length - 2, "_c") == 0)
        length -= 2;
    return sonde_hash_bytes(0, name, length);
}

static void read_transfers(struct sonde_hang *hang, const struct sonde_rank_data *data)
{
    for (size_t i = 0; i < data->tally_count; i++) {
        struct sonde_transfers transfers;
        if (!sonde_tally_transfers(&data->tallies[i], &transfers))
            continue;
        const struct sonde_function *function =
            sonde_node_function(hang->run, data->tallies[i].node);
        if (!function->name || function->call_class == SONDE_CLASS_IO)
            continue;
        if (transfers.max_size > hang->largest_message)
            hang->largest_message = transfers.max_size;
        if (function->call_class != SONDE_CLASS_COLLECTIVE && !strstr(function->name, "Win_fence"))
            continue;
        uint64_t place = sonde_pair(data->rank->number, transfers.comm);
        uint64_t key = sonde_collective_key(function->name, !strstr(function->name, "_I"));
        uint64_t count = sonde_map_get(&hang->started, place, key) + transfers.count;
        if (count)
            sonde_map_set(&hang->started, place, key, count);
    }
}

void sonde_hang_read_rank(void *context, const struct sonde_rank_data *data)
{
    struct sonde_hang *hang = context;
    const struct sonde_rank *rank = data->rank;
    const struct sonde_process *process = rank->process;
    read_transfers(hang, data);
    if (has_left(hang, rank)) {
        double end = sonde_process_realtime(process, process->end_ticks);
        bool died = rank->state == SONDE_RANK_DIED;
        add_waiter(hang,
                   (struct sonde_waiter){.rank = rank,
                                         .doing = died ? SONDE_STANCE_DIED : SONDE_STANCE_FINISHED,
                                         .node = rank->inside,
                                         .time = NAN,
                                         .since = end,
                                         .seen = end});
        return;
    }
    struct reading reading = {.hang = hang, .map = &data->maps[0], .process = process};
    reading.threads = sonde_calloc(process->thread_count + 1, sizeof *reading.threads);
    struct sonde_record record = {.header = process->copy};
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(&record, entry));)
        read_entry(&reading, entry);
    read_threads(&reading);
    free(reading.threads);
    sonde_map_free(&reading.handles);
}
