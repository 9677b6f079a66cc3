#include "adapters/shmem/calls.h"

#include "adapters/memory/track.h"
#include "record/format_comm.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <errno.h>

/* The library builds locks and collectives on its own puts and atomics. It has no callbacks. */
static _Thread_local bool inside __attribute__((tls_model("initial-exec")));

struct transfer {
    uint64_t sent, received;
    uint64_t size, volume; /* as struct sonde_rec_transfers defines them */
    uint8_t flags;         /* enum sonde_transfer_flag */
};

bool sonde_shmem_is_inside(void)
{
    return inside;
}

bool sonde_shmem_begin(struct sonde_shmem_call *call, const struct sonde_shmem_function *function,
                       struct sonde_frame from)
{
    if (SONDE_UNLIKELY(inside || sonde_local.guard == SONDE_GUARD_BUSY))
        return false;
    inside = true;
    call->function = function;
    const struct sonde_region *region = &function->region;
    if (SONDE_UNLIKELY(region->call_class == SONDE_CLASS_LIFECYCLE))
        region = sonde_shmem_lifecycle_region(region);
    if (!region || !sonde_call_begin(&call->measured, region, from, function->timing))
        call->measured.path = NULL;
    return true;
}

void sonde_shmem_stop(struct sonde_shmem_call *call)
{
    call->error = errno;
    if (SONDE_LIKELY(call->measured.path))
        sonde_call_stop(&call->measured);
    else
        sonde_guard_set(SONDE_GUARD_BUSY);
}

void sonde_shmem_end(const struct sonde_shmem_call *call)
{
    if (SONDE_LIKELY(call->measured.path))
        sonde_call_end(&call->measured);
    else
        sonde_guard_set(SONDE_GUARD_OPEN);
    inside = false;
    errno = call->error;
}

static void book(const struct sonde_call *call, uint32_t comm, struct transfer transfer)
{
    uint64_t threshold = sonde_process_options()->size_threshold;
    bool over = threshold && transfer.size >= threshold;
    union sonde_transfer_key key = {.comm = comm,
                                    .size_bin = sonde_size_bin(transfer.size),
                                    .volume_bin = sonde_size_bin(transfer.volume),
                                    .flags = transfer.flags |
                                             (over ? SONDE_TRANSFER_OVER_THRESHOLD : 0)};
    struct sonde_rec_transfers *tally =
        sonde_path_detail(call->thread, call->path, SONDE_REC_TRANSFERS, key.word, sizeof *tally);
    sonde_tally_extremes(&tally->inverted_min_size, &tally->max_size, transfer.size);
    tally->size += transfer.size;
    tally->volume += transfer.volume;
    tally->ticks += call->ticks;
    tally->count++;
    call->path->calls->bytes_sent += transfer.sent;
    call->path->calls->bytes_received += transfer.received;
}

static void count_peer(struct sonde_thread *thread, int pe, enum sonde_peer_kind kind,
                       uint64_t bytes)
{
    union sonde_peer_key key = {.rank = pe, .kind = kind};
    struct sonde_rec_peer *tally = sonde_tally(thread, SONDE_REC_PEER, 0, key.word, sizeof *tally);
    tally->messages++;
    tally->bytes += bytes;
}

void sonde_shmem_access(const struct sonde_shmem_call *call, uint64_t sent, uint64_t received,
                        int pe)
{
    if (!call->measured.path)
        return;
    struct sonde_thread *thread = call->measured.thread;
    uint32_t comm = sonde_shmem_all().comm;
    uint64_t size = received ? received : sent;
    book(&call->measured, comm,
         (struct transfer){sent, received, size, size,
                           received && !sent ? SONDE_TRANSFER_INBOUND : 0});
    if (!size || pe < 0 || pe >= sonde_store_header()->world_size)
        return;
    if (sent)
        count_peer(thread, pe, SONDE_PEER_SHMEM_PUT, sent);
    if (received)
        count_peer(thread, pe, SONDE_PEER_SHMEM_GET, received);
    if (thread->trace && comm)
        sonde_trace_event(thread, &(struct sonde_event){.type = SONDE_EVENT_RMA,
                                                        .comm = comm,
                                                        .peer = pe,
                                                        .sent = sent,
                                                        .received = received});
}

void sonde_shmem_complete(const struct sonde_shmem_call *call)
{
    struct sonde_event event = {
        .type = SONDE_EVENT_RMA_SYNC, .comm = sonde_shmem_all().comm, .peer = SONDE_ALL_RANKS};
    if (call->measured.path && call->measured.thread->trace && event.comm)
        sonde_trace_event(call->measured.thread, &event);
}

/* One that is not recorded is traced all the same, to keep the PEs' turns in step. */
static void collective(const struct sonde_shmem_call *call, struct sonde_shmem_group group,
                       int root, struct transfer transfer)
{
    struct sonde_thread *thread = sonde_local.thread;
    if (call->measured.path)
        book(&call->measured, group.comm, transfer);
    if (thread->trace && group.comm)
        sonde_trace_event(thread, &(struct sonde_event){.type = SONDE_EVENT_COLLECTIVE,
                                                        .comm = group.comm,
                                                        .peer = root,
                                                        .sent = transfer.sent,
                                                        .received = transfer.received});
}

void sonde_shmem_meet(const struct sonde_shmem_call *call, struct sonde_shmem_group group)
{
    collective(call, group, SONDE_NO_ROOT, (struct transfer){.flags = SONDE_TRANSFER_NO_DATA});
}

void sonde_shmem_broadcast(const struct sonde_shmem_call *call, struct sonde_shmem_group group,
                           uint64_t bytes, int root)
{
    uint64_t sent = group.rank == root ? bytes : 0;
    collective(call, group, root, (struct transfer){sent, bytes - sent, bytes, bytes, 0});
}

void sonde_shmem_exchange(const struct sonde_shmem_call *call, struct sonde_shmem_group group,
                          uint64_t block, int sent, int received)
{
    uint64_t out = block * (uint64_t)sent;
    collective(call, group, SONDE_NO_ROOT,
               (struct transfer){out, block * (uint64_t)received, block, out, 0});
}

void sonde_shmem_allocating(const struct sonde_shmem_call *call)
{
    if (call->measured.path)
        sonde_memory_allocating(call->measured.path->node);
}

void sonde_shmem_reallocated(const struct sonde_shmem_call *call, const void *old,
                             const void *block, uint64_t size)
{
    if (old && (block || !size)) /* a reallocation that fails keeps the old block */
        sonde_memory_freed(SONDE_HEAP_SYMMETRIC, (uintptr_t)old);
    if (block && call->measured.path)
        sonde_memory_allocated(call->measured.path->node, SONDE_HEAP_SYMMETRIC, (uintptr_t)block,
                               size);
}
