/* Describes point-to-point operations, after the call has succeeded. */
#ifndef SONDE_ADAPTERS_MPI_ABI_P2P_H
#define SONDE_ADAPTERS_MPI_ABI_P2P_H

#include "adapters/mpi/abi/datatypes.h"
#include "adapters/mpi/abi/operation.h"
#include "adapters/mpi/abi/ranks.h"

SONDE_HOT struct sonde_operation sonde_send(MPI_Count count, MPI_Datatype type, int dest, int tag,
                                            MPI_Comm handle)
{
    const struct sonde_comm *comm = sonde_comm(handle);
    if (SONDE_UNLIKELY(!sonde_comm_has_peer(comm, dest)))
        return sonde_operation(comm, 0, 0, 0);
    uint64_t bytes = sonde_bytes(count, type);
    struct sonde_operation operation = sonde_operation(comm, bytes, 0, bytes);
    operation.peer = sonde_peer(comm, dest).word;
    operation.traffic = SONDE_TRAFFIC_MESSAGE;
    operation.envelope =
        (struct sonde_envelope){.event = SONDE_EVENT_SEND, .rank = dest, .tag = tag};
    return operation;
}

/* Adds a receive to an operation: to a send, it makes a Sendrecv. */
SONDE_HOT struct sonde_operation sonde_and_receive(struct sonde_operation operation, int source,
                                                   int tag)
{
    operation.envelope.receives = source != MPI_PROC_NULL;
    operation.envelope.source = source;
    operation.envelope.source_tag = tag;
    operation.outcome = source == MPI_PROC_NULL ? SONDE_OUTCOME_KNOWN : SONDE_OUTCOME_ARRIVAL;
    return operation;
}

SONDE_HOT struct sonde_operation sonde_receive(int source, int tag, MPI_Comm handle)
{
    struct sonde_operation operation = sonde_operation(sonde_comm(handle), 0, 0, 0);
    operation.flags = SONDE_TRANSFER_INBOUND;
    return sonde_and_receive(operation, source, tag);
}

/* sonde_and_receive for MPI_Isendrecv, whose status only Open MPI fills in. Elsewhere the room
 * offered stands for what arrived, and the report says so. */
struct sonde_operation sonde_and_receive_later(struct sonde_operation operation, MPI_Count room,
                                               MPI_Datatype type, int source, int tag);

/* A partitioned receive must be exactly as large as its send. */
struct sonde_operation sonde_send_parts(MPI_Count count, MPI_Datatype type, int dest, int tag,
                                        MPI_Comm handle);
struct sonde_operation sonde_receive_parts(MPI_Count count, MPI_Datatype type, int source, int tag,
                                           MPI_Comm handle);

/* A matched probe leaves its communicator for the receive, which is not told it. The receive is
 * described before the call, which resets the handle. */
void sonde_message_matched(MPI_Message message, int source, int tag, MPI_Comm handle);
struct sonde_operation sonde_receive_matched(const MPI_Message *message);

#endif
