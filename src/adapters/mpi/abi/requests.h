/* Follows non-blocking and persistent operations from their start to their completion. Their bytes
 * are booked on the call that started them: at once if known, otherwise when the status tells. */
#ifndef SONDE_ADAPTERS_MPI_ABI_REQUESTS_H
#define SONDE_ADAPTERS_MPI_ABI_REQUESTS_H

#include "adapters/mpi/abi/events.h"
#include "adapters/mpi/abi/pending.h"

/* Shares one call's time among the classes of the requests that it served. */
struct sonde_served {
    uint32_t requests[SONDE_CLASS_COUNT];
    uint32_t total;
};

SONDE_HOT void sonde_served_book(const struct sonde_served *served, struct sonde_call call)
{
    uint32_t requests_left = served->total;
    uint64_t ticks_left = call.ticks;
    unsigned first = served->requests[SONDE_CLASS_OTHER] ? SONDE_CLASS_OTHER : SONDE_CLASS_P2P;
    for (unsigned which = first; call.path && requests_left; which++) {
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

/* Books all that is known when an operation starts, and notes in `pending` what is left to do. */
SONDE_HOT void sonde_request_start(struct sonde_pending *pending, struct sonde_call call,
                                   bool traced, const struct sonde_operation *operation)
{
    pending->active = true;
    pending->origin.path = NULL;
    pending->id = traced ? sonde_pending_new_id() : 0;
    if (traced)
        sonde_events_begun(call.thread, operation, pending->id);
    if (!call.path)
        return;
    if (operation->outcome == SONDE_OUTCOME_KNOWN) {
        sonde_operation_book(call.thread, call.path, operation, call.ticks);
        return;
    }
    pending->origin =
        (struct sonde_origin){call.thread, call.path, call.ticks, call.thread->live->generation};
    call.path->calls->bytes_sent += operation->sent;
    sonde_count_traffic(call.thread, call.path, operation);
}

/* The latest sends that have no entry, so that a wait which hangs can tell whom they are for. */
extern struct sonde_sends {
    struct sonde_send {
        uint32_t handle; /* its low bits */
        uint32_t comm;
        int dest, tag; /* `dest` is below 0 for MPI_PROC_NULL */
    } recent[UINT8_MAX + 1];
    uint8_t next;
} sonde_sends __attribute__((visibility("hidden")));

SONDE_HOT void sonde_send_remember(uintptr_t handle, const struct sonde_operation *operation)
{
    const struct sonde_envelope *envelope = &operation->envelope;
    sonde_sends.recent[sonde_sends.next++] = (struct sonde_send){
        (uint32_t)handle, operation->comm, envelope->event ? envelope->rank : -1, envelope->tag};
}

SONDE_HOT void sonde_request_begun(const struct sonde_mpi_call *call, uintptr_t handle,
                                   enum sonde_class call_class, struct sonde_operation operation)
{
    bool traced = sonde_mpi_is_traced(call);
    /* A request without an entry is taken for a send. Beside other threads it needs one all the
     * same, or its wait could take that of the handle's previous owner. */
    if (call_class == SONDE_CLASS_P2P && operation.outcome == SONDE_OUTCOME_KNOWN &&
        !operation.envelope.receives && !traced && !sonde_mpi.concurrent) {
        sonde_send_remember(handle, &operation);
        if (SONDE_LIKELY(call->measured.path))
            sonde_operation_book(call->measured.thread, call->measured.path, &operation,
                                 call->measured.ticks);
        return;
    }
    struct sonde_pending *pending = sonde_pending_add(handle);
    if (SONDE_UNLIKELY(!pending))
        return;
    pending->call_class = call_class;
    pending->persistent = false;
    pending->operation = operation;
    sonde_request_start(pending, call->measured, traced, &operation);
    sonde_pending_close(pending);
}

/* For a request that moves no data, such as a generalised one. */
void sonde_request_of_other_kind(MPI_Request request);

void sonde_requests_started(struct sonde_call call, int count, const MPI_Request *requests);

/* `status` is NULL if the operation failed. Returns its class, or SONDE_CLASS_COUNT if it was not
 * active. */
enum sonde_class sonde_request_finished(struct sonde_thread *thread, uintptr_t handle,
                                        uint64_t stamp, enum sonde_take how,
                                        const MPI_Status *status);

#endif
