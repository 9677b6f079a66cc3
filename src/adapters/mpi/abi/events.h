/* Puts MPI operations into the trace. All of it is for threads that have one, also in calls that
 * are not being recorded: a message left out would shift the matching of all that follow. */
#ifndef SONDE_ADAPTERS_MPI_ABI_EVENTS_H
#define SONDE_ADAPTERS_MPI_ABI_EVENTS_H

#include "adapters/mpi/abi/operation.h"
#include "runtime/trace.h"

/* Until MPI_Cancel is called, the status of a send is not looked at: some MPIs leave it unset. */
extern atomic_bool sonde_cancels_expected __attribute__((visibility("hidden")));

/* Partitioned messages match only each other. */
SONDE_HOT int64_t sonde_tag_of(const struct sonde_envelope *envelope, int tag)
{
    return envelope->partitioned ? tag + (INT64_C(1) << 32) : tag;
}

SONDE_HOT void sonde_trace_outgoing(struct sonde_thread *thread,
                                    const struct sonde_operation *operation, uint64_t id)
{
    const struct sonde_envelope *envelope = &operation->envelope;
    if (!envelope->event)
        return;
    sonde_trace_event_inline(thread,
                             (struct sonde_event){.type = envelope->event,
                                                  .id = id,
                                                  .comm = operation->comm,
                                                  .peer = envelope->rank,
                                                  .tag = sonde_tag_of(envelope, envelope->tag),
                                                  .sent = operation->sent,
                                                  .received = operation->received});
}

SONDE_HOT void sonde_trace_end(struct sonde_thread *thread, enum sonde_event_type type, uint64_t id)
{
    sonde_trace_event_inline(thread, (struct sonde_event){.type = type, .id = id});
}

SONDE_HOT void sonde_trace_post(struct sonde_thread *thread,
                                const struct sonde_operation *operation, uint64_t id)
{
    const struct sonde_envelope *envelope = &operation->envelope;
    int tag = envelope->source_tag;
    sonde_trace_event_inline(
        thread, (struct sonde_event){
                    .type = SONDE_EVENT_POST,
                    .id = id,
                    .comm = operation->comm,
                    .peer = envelope->source == MPI_ANY_SOURCE ? SONDE_ANY_RANK : envelope->source,
                    .tag = tag == MPI_ANY_TAG ? SONDE_ANY_TAG : sonde_tag_of(envelope, tag)});
}

SONDE_HOT void sonde_trace_arrival(struct sonde_thread *thread,
                                   const struct sonde_operation *operation, uint64_t id,
                                   const MPI_Status *status)
{
    const struct sonde_envelope *envelope = &operation->envelope;
    bool told = status && operation->outcome == SONDE_OUTCOME_ARRIVAL;
    int source = told ? status->MPI_SOURCE : envelope->source;
    int tag = told ? status->MPI_TAG : envelope->source_tag;
    if (envelope->probe_id)
        id = envelope->probe_id;
    if (told && sonde_status_cancelled(status)) {
        sonde_trace_end(thread, SONDE_EVENT_CANCELLED, id);
    } else if (!status || source == MPI_ANY_SOURCE || tag == MPI_ANY_TAG) {
        sonde_trace_end(thread, SONDE_EVENT_ABANDONED, id);
    } else {
        uint64_t bytes = told ? sonde_status_bytes(status) : operation->received;
        sonde_trace_event_inline(thread, (struct sonde_event){.type = SONDE_EVENT_RECEIVE,
                                                              .id = id,
                                                              .comm = operation->comm,
                                                              .peer = source,
                                                              .tag = sonde_tag_of(envelope, tag),
                                                              .received = bytes});
    }
}

/* A blocking operation, settled with `status`. */
SONDE_HOT void sonde_events_done(struct sonde_thread *thread,
                                 const struct sonde_operation *operation, const MPI_Status *status)
{
    sonde_trace_outgoing(thread, operation, 0);
    if (operation->envelope.receives)
        sonde_trace_arrival(thread, operation, 0, status);
}

/* The start of a request. `id` is even, and a receive has the odd one after it. */
SONDE_HOT void sonde_events_begun(struct sonde_thread *thread,
                                  const struct sonde_operation *operation, uint64_t id)
{
    sonde_trace_outgoing(thread, operation, id);
    if (operation->envelope.receives && !operation->envelope.probe_id)
        sonde_trace_post(thread, operation, id + 1);
}

/* Its end. Without a status it has failed or was freed. */
SONDE_HOT void sonde_events_ended(struct sonde_thread *thread,
                                  const struct sonde_operation *operation, uint64_t id,
                                  const MPI_Status *status)
{
    const struct sonde_envelope *envelope = &operation->envelope;
    if (envelope->event) {
        bool cancelled = status && sonde_cancels_expected && envelope->event == SONDE_EVENT_SEND &&
                         !envelope->receives && sonde_status_cancelled(status);
        enum sonde_event_type end = status ? SONDE_EVENT_DONE : SONDE_EVENT_ABANDONED;
        sonde_trace_end(thread, cancelled ? SONDE_EVENT_CANCELLED : end, id);
    }
    if (envelope->receives)
        sonde_trace_arrival(thread, operation, id + 1, status);
}

/* These check for a trace themselves. `window` may be NULL; `target` may be SONDE_ALL_RANKS. */
void sonde_events_window(const struct sonde_comm *window, int target);
void sonde_events_window_target(MPI_Win window, int target);
void sonde_events_window_group(MPI_Win window, MPI_Group group);

SONDE_HOT void sonde_events_window_all(MPI_Win window)
{
    if (sonde_local.thread->trace)
        sonde_events_window(sonde_comm_known((uintptr_t)window), SONDE_ALL_RANKS);
}

#endif
