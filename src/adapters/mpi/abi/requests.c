#include "adapters/mpi/abi/requests.h"

#include "runtime/store.h"

struct sonde_sends sonde_sends;

void sonde_request_of_other_kind(MPI_Request request)
{
    struct sonde_mpi_call unrecorded = {.observers = SONDE_OBSERVERS_NONE};
    sonde_request_begun(&unrecorded, (uintptr_t)request, SONDE_CLASS_OTHER,
                        sonde_without_data(NULL));
}

void sonde_requests_started(struct sonde_call call, int count, const MPI_Request *requests)
{
    struct sonde_served served = {0};
    struct sonde_call share = call;
    share.ticks /= count > 0 ? (unsigned)count : 1;
    for (int i = 0; i < count; i++) {
        struct sonde_pending *pending =
            sonde_pending_find((uintptr_t)requests[i], UINT64_MAX, SONDE_TAKE_NEVER);
        served.requests[pending ? pending->call_class : SONDE_CLASS_OTHER]++;
        served.total++;
        if (pending && pending->persistent)
            sonde_request_start(pending, share, call.thread->trace, &pending->operation);
        else
            sonde_store_count_loss();
        if (pending)
            sonde_pending_close(pending);
    }
    sonde_served_book(&served, call);
}

/* A thread writes only its own tallies, so another's call is credited by key. */
static __attribute__((noinline)) struct sonde_path credit(struct sonde_thread *thread,
                                                          const struct sonde_origin *origin)
{
    uint32_t node = origin->path->node;
    struct sonde_rec_calls *calls =
        sonde_tally(thread, SONDE_REC_CALLS, node, origin->thread->live->id, sizeof *calls);
    return (struct sonde_path){
        .calls = calls, .node = node, .detail = &calls->tally, .peer = &calls->tally};
}

/* Books what sonde_request_start had to leave. */
SONDE_HOT void book_outcome(struct sonde_thread *thread, const struct sonde_pending *pending,
                            const MPI_Status *status)
{
    const struct sonde_origin *origin = &pending->origin;
    if (!thread->live || thread->live->generation != origin->generation)
        return;
    struct sonde_operation rest = {.size = pending->operation.size,
                                   .volume = pending->operation.volume,
                                   .comm = pending->operation.comm,
                                   .flags = pending->operation.flags,
                                   .outcome = pending->operation.outcome};
    sonde_operation_settle(&rest, status);
    struct sonde_path credited;
    if (SONDE_UNLIKELY(thread != origin->thread))
        credited = credit(thread, origin);
    sonde_operation_book(thread, thread == origin->thread ? origin->path : &credited, &rest,
                         origin->ticks);
}

static __attribute__((noinline)) void trace_end(struct sonde_thread *thread,
                                                const struct sonde_pending *pending,
                                                const MPI_Status *status)
{
    sonde_events_ended(thread, &pending->operation, pending->id, status);
}

enum sonde_class sonde_request_finished(struct sonde_thread *thread, uintptr_t handle,
                                        uint64_t stamp, enum sonde_take how,
                                        const MPI_Status *status)
{
    struct sonde_pending *pending = sonde_pending_find(handle, stamp, how);
    if (!pending)
        return SONDE_CLASS_P2P;
    if (pending->origin.path)
        book_outcome(thread, pending, status);
    if (SONDE_UNLIKELY(pending->id) && thread->trace)
        trace_end(thread, pending, status);
    enum sonde_class call_class = pending->active ? pending->call_class : SONDE_CLASS_COUNT;
    pending->origin.path = NULL;
    pending->id = 0;
    pending->active = pending->active && how == SONDE_TAKE_NEVER;
    sonde_pending_close(pending);
    return call_class;
}
