#include "adapters/mpi/abi/requests.h"

void sonde_served_book(const struct sonde_served *served, struct sonde_call call)
{
    uint32_t requests_left = served->total;
    uint64_t ticks_left = call.ticks;
    for (unsigned which = 0; call.path && requests_left; which++) {
        uint32_t requests = served->requests[which];
        if (!requests)
            continue;
        uint64_t ticks =
            requests == requests_left ? ticks_left : ticks_left / requests_left * requests;
        struct sonde_rec_completions *tally =
            sonde_path_detail(call.thread, call.path, SONDE_REC_COMPLETIONS, which, sizeof *tally);
        tally->ticks += ticks;
        tally->requests += requests;
        ticks_left -= ticks;
        requests_left -= requests;
    }
}

SONDE_HOT struct sonde_origin origin_of(struct sonde_call call, uint64_t ticks)
{
    if (!call.path)
        return (struct sonde_origin){0};
    return (struct sonde_origin){call.thread, call.path, ticks, call.thread->live->generation};
}

/* Books all that is known when an operation starts. */
SONDE_HOT void book_start(struct sonde_origin origin, const struct sonde_operation *operation)
{
    if (!origin.path)
        return;
    if (operation->outcome == SONDE_OUTCOME_KNOWN) {
        sonde_operation_book(origin.thread, origin.path, operation, origin.ticks);
        return;
    }
    origin.path->calls->bytes_sent += operation->sent;
    sonde_count_traffic(origin.thread, operation);
}

/* Books the rest. A thread writes only its own tallies, so another's call is credited by key. */
SONDE_HOT void book_outcome(struct sonde_thread *thread, struct sonde_origin origin,
                            struct sonde_operation operation, const MPI_Status *status)
{
    if (!thread->live || thread->live->generation != origin.generation)
        return;
    operation.sent = 0;
    operation.traffic = 0;
    sonde_operation_settle(&operation, status);
    if (SONDE_LIKELY(thread == origin.thread)) {
        sonde_operation_book(thread, origin.path, &operation, origin.ticks);
        return;
    }
    uint32_t node = origin.path->node;
    struct sonde_rec_calls *calls =
        sonde_tally(thread, SONDE_REC_CALLS, node, origin.thread->live->id, sizeof *calls);
    struct sonde_path credited = {.calls = calls, .node = node, .detail = &calls->tally};
    sonde_operation_book(thread, &credited, &operation, origin.ticks);
}

void sonde_request_begun(struct sonde_call call, uintptr_t handle, enum sonde_class call_class,
                         struct sonde_operation operation)
{
    struct sonde_pending pending = {.operation = operation,
                                    .origin = origin_of(call, call.ticks),
                                    .call_class = call_class,
                                    .active = true};
    if (SONDE_UNLIKELY(call.thread->trace)) {
        pending.id = sonde_pending_new_id();
        sonde_events_begun(call.thread, &pending.operation, pending.id);
    }
    book_start(pending.origin, &operation);
    if (operation.outcome == SONDE_OUTCOME_KNOWN)
        pending.origin.path = NULL;
    if (handle != (uintptr_t)sonde_mpi.request_null)
        sonde_pending_add(handle, &pending);
}

void sonde_request_prepared(MPI_Request request, enum sonde_class call_class,
                            struct sonde_operation operation)
{
    struct sonde_pending pending = {
        .operation = operation, .call_class = call_class, .persistent = true};
    sonde_pending_add((uintptr_t)request, &pending);
}

void sonde_requests_started(struct sonde_call call, int count, const MPI_Request *requests)
{
    struct sonde_served served = {0};
    for (int i = 0; i < count; i++) {
        struct sonde_origin origin = origin_of(call, call.ticks / (unsigned)count);
        struct sonde_pending pending;
        uint64_t id = call.thread->trace ? sonde_pending_new_id() : 0;
        bool known = sonde_pending_activate((uintptr_t)requests[i], origin, id, &pending);
        if (known && id)
            sonde_events_begun(call.thread, &pending.operation, id);
        if (known)
            book_start(origin, &pending.operation);
        served.requests[known ? pending.call_class : SONDE_CLASS_OTHER]++;
        served.total++;
    }
    sonde_served_book(&served, call);
}

enum sonde_class sonde_request_finished(struct sonde_thread *thread, uintptr_t handle,
                                        uint64_t stamp, enum sonde_take how,
                                        const MPI_Status *status)
{
    struct sonde_pending pending;
    if (!sonde_pending_take(handle, stamp, how, &pending))
        return SONDE_CLASS_OTHER;
    if (pending.origin.path)
        book_outcome(thread, pending.origin, pending.operation, status);
    if (SONDE_UNLIKELY(pending.id) && thread->trace)
        sonde_events_ended(thread, &pending.operation, pending.id, status);
    return pending.active ? pending.call_class : SONDE_CLASS_COUNT;
}
