/* Follows non-blocking and persistent operations from their start to their completion. Their bytes
 * are booked on the call that started them: at once if known, otherwise when the status tells. */
#ifndef SONDE_ADAPTERS_MPI_ABI_REQUESTS_H
#define SONDE_ADAPTERS_MPI_ABI_REQUESTS_H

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
    for (unsigned which = SONDE_CLASS_P2P; call.path && requests_left;
         which = (which + 1) % SONDE_CLASS_COUNT) {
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
        sonde_events_begun(call.thread, &pending->operation, pending->id);
    if (!call.path)
        return;
    if (operation->outcome == SONDE_OUTCOME_KNOWN) {
        sonde_operation_book(call.thread, call.path, operation, call.ticks);
        return;
    }
    pending->origin =
        (struct sonde_origin){call.thread, call.path, call.ticks, call.thread->live->generation};
    call.path->calls->bytes_sent += operation->sent;
    sonde_count_traffic(call.thread, operation);
}

SONDE_HOT void sonde_request_begun(const struct sonde_mpi_call *call, uintptr_t handle,
                                   enum sonde_class call_class, struct sonde_operation operation)
{
    struct sonde_pending *pending = sonde_pending_add(handle);
    if (SONDE_UNLIKELY(!pending))
        return;
    bool traced = sonde_mpi_is_traced(call);
    pending->call_class = call_class;
    pending->persistent = false;
    if (traced || operation.outcome != SONDE_OUTCOME_KNOWN)
        pending->operation = operation;
    sonde_request_start(pending, call->measured, traced, &operation);
    sonde_pending_close(pending);
}

void sonde_requests_started(struct sonde_call call, int count, const MPI_Request *requests);

/* `status` is NULL if the operation failed. Returns its class, SONDE_CLASS_OTHER for a request
 * that sonde did not see begin, or SONDE_CLASS_COUNT for one that was not active. */
enum sonde_class sonde_request_finished(struct sonde_thread *thread, uintptr_t handle,
                                        uint64_t stamp, enum sonde_take how,
                                        const MPI_Status *status);

#endif
