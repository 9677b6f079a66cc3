#include "adapters/mpi/abi/events.h"

#include "adapters/mpi/abi/operation.h"

static atomic_bool cancels_expected;

void sonde_events_expect_cancels(void)
{
    cancels_expected = true;
}

/* Partitioned messages match only each other. */
static int64_t tag_of(const struct sonde_envelope *envelope, int tag)
{
    return envelope->partitioned ? tag + (INT64_C(1) << 32) : tag;
}

static void write_outgoing(struct sonde_thread *thread, const struct sonde_operation *operation,
                           uint64_t id)
{
    const struct sonde_envelope *envelope = &operation->envelope;
    if (!envelope->event)
        return;
    sonde_trace_event(thread, &(struct sonde_event){.type = envelope->event,
                                                    .id = id,
                                                    .comm = operation->comm,
                                                    .peer = envelope->rank,
                                                    .tag = tag_of(envelope, envelope->tag),
                                                    .sent = operation->sent,
                                                    .received = operation->received});
}

static void write_end(struct sonde_thread *thread, enum sonde_event_type type, uint64_t id)
{
    sonde_trace_event(thread, &(struct sonde_event){.type = type, .id = id});
}

static void write_post(struct sonde_thread *thread, const struct sonde_operation *operation,
                       uint64_t id)
{
    const struct sonde_envelope *envelope = &operation->envelope;
    int tag = envelope->source_tag;
    sonde_trace_event(
        thread, &(struct sonde_event){
                    .type = SONDE_EVENT_POST,
                    .id = id,
                    .comm = operation->comm,
                    .peer = envelope->source == MPI_ANY_SOURCE ? SONDE_ANY_RANK : envelope->source,
                    .tag = tag == MPI_ANY_TAG ? SONDE_ANY_TAG : tag_of(envelope, tag)});
}

static void write_arrival(struct sonde_thread *thread, const struct sonde_operation *operation,
                          uint64_t id, const MPI_Status *status)
{
    const struct sonde_envelope *envelope = &operation->envelope;
    bool told = status && operation->outcome == SONDE_OUTCOME_ARRIVAL;
    int source = told ? status->MPI_SOURCE : envelope->source;
    int tag = told ? status->MPI_TAG : envelope->source_tag;
    if (envelope->probe_id)
        id = envelope->probe_id;
    if (told && sonde_status_cancelled(status)) {
        write_end(thread, SONDE_EVENT_CANCELLED, id);
    } else if (!status || source == MPI_ANY_SOURCE || tag == MPI_ANY_TAG) {
        write_end(thread, SONDE_EVENT_ABANDONED, id);
    } else {
        uint64_t bytes = told ? sonde_status_bytes(status) : operation->received;
        sonde_trace_event(thread, &(struct sonde_event){.type = SONDE_EVENT_RECEIVE,
                                                        .id = id,
                                                        .comm = operation->comm,
                                                        .peer = source,
                                                        .tag = tag_of(envelope, tag),
                                                        .received = bytes});
    }
}

void sonde_events_done(struct sonde_thread *thread, const struct sonde_operation *operation,
                       const MPI_Status *status)
{
    write_outgoing(thread, operation, 0);
    if (operation->envelope.receives)
        write_arrival(thread, operation, 0, status);
}

void sonde_events_begun(struct sonde_thread *thread, const struct sonde_operation *operation,
                        uint64_t id)
{
    write_outgoing(thread, operation, id);
    if (operation->envelope.receives && !operation->envelope.probe_id)
        write_post(thread, operation, id + 1);
}

void sonde_events_ended(struct sonde_thread *thread, const struct sonde_operation *operation,
                        uint64_t id, const MPI_Status *status)
{
    const struct sonde_envelope *envelope = &operation->envelope;
    if (envelope->event) {
        bool cancelled = status && cancels_expected && envelope->event == SONDE_EVENT_SEND &&
                         !envelope->receives && sonde_status_cancelled(status);
        enum sonde_event_type end = status ? SONDE_EVENT_DONE : SONDE_EVENT_ABANDONED;
        write_end(thread, cancelled ? SONDE_EVENT_CANCELLED : end, id);
    }
    if (envelope->receives)
        write_arrival(thread, operation, id + 1, status);
}

void sonde_events_window(const struct sonde_comm *window, int target)
{
    if (!window || !sonde_local.thread->trace)
        return;
    sonde_trace_event(sonde_local.thread, &(struct sonde_event){.type = SONDE_EVENT_RMA_SYNC,
                                                                .comm = window->id,
                                                                .peer = target,
                                                                .tag = window->windows});
}

void sonde_events_window_target(MPI_Win window, int target)
{
    if (sonde_local.thread->trace && target != MPI_PROC_NULL)
        sonde_events_window(sonde_comm_known((uintptr_t)window), target);
}

void sonde_events_window_group(MPI_Win window, MPI_Group group)
{
    MPI_Group whole;
    int size = 0;
    if (!sonde_local.thread->trace || sonde_mpi.Group_size(group, &size) != MPI_SUCCESS ||
        sonde_mpi.Win_get_group(window, &whole) != MPI_SUCCESS)
        return;
    for (int member = 0; member < size; member++) {
        int target = MPI_UNDEFINED;
        sonde_mpi.Group_translate_ranks(group, 1, &member, whole, &target);
        if (target != MPI_UNDEFINED)
            sonde_events_window_target(window, target);
    }
    sonde_mpi.Group_free(&whole);
}
