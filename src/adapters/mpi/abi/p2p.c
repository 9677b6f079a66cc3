#include "adapters/mpi/abi/p2p.h"

#include "adapters/mpi/abi/events.h"
#include "adapters/mpi/abi/pending.h"
#include "runtime/store.h"

static struct sonde_operation fill_room(struct sonde_operation operation, MPI_Count room,
                                        MPI_Datatype type)
{
    operation.received = operation.envelope.receives ? sonde_bytes(room, type) : 0;
    operation.volume += operation.received;
    operation.outcome = SONDE_OUTCOME_KNOWN;
    return operation;
}

struct sonde_operation sonde_and_receive_later(struct sonde_operation operation, MPI_Count room,
                                               MPI_Datatype type, int source, int tag)
{
    static atomic_bool noted;
    operation = sonde_and_receive(operation, source, tag);
    if (sonde_mpi.isendrecv_has_status)
        return operation;
    if (!noted && !atomic_exchange(&noted, true))
        sonde_store_note("MPI_Isendrecv counts the room offered as received: this MPI does not say "
                         "how much arrived");
    return fill_room(operation, room, type);
}

struct sonde_operation sonde_send_parts(MPI_Count count, MPI_Datatype type, int dest, int tag,
                                        MPI_Comm handle)
{
    struct sonde_operation operation = sonde_send(count, type, dest, tag, handle);
    operation.envelope.partitioned = true;
    return operation;
}

struct sonde_operation sonde_receive_parts(MPI_Count count, MPI_Datatype type, int source, int tag,
                                           MPI_Comm handle)
{
    struct sonde_operation operation = fill_room(sonde_receive(source, tag, handle), count, type);
    operation.size = operation.received;
    operation.envelope.partitioned = true;
    return operation;
}

void sonde_message_matched(MPI_Message message, int source, int tag, MPI_Comm handle)
{
    if (message == sonde_mpi.message_no_proc)
        return;
    struct sonde_operation operation = sonde_receive(source, tag, handle);
    if (sonde_local.thread->trace) {
        uint64_t id = sonde_pending_new_id();
        sonde_events_begun(sonde_local.thread, &operation, id);
        operation.envelope.probe_id = id + 1;
    }
    sonde_pending_keep((uintptr_t)message, operation, SONDE_CLASS_P2P);
}

struct sonde_operation sonde_receive_matched(const MPI_Message *message)
{
    struct sonde_operation operation = {.flags = SONDE_TRANSFER_INBOUND};
    if (!message || *message == sonde_mpi.message_no_proc)
        return operation;
    operation.outcome = SONDE_OUTCOME_ARRIVAL;
    struct sonde_pending *matched =
        sonde_pending_find((uintptr_t)*message, UINT64_MAX, SONDE_TAKE_ALWAYS);
    if (matched) {
        if (matched->persistent)
            operation = matched->operation;
        sonde_pending_close(matched);
    }
    return operation;
}
