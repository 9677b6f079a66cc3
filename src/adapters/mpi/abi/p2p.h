/* Describes point-to-point operations, after the call has succeeded. */
#ifndef SONDE_ADAPTERS_MPI_ABI_P2P_H
#define SONDE_ADAPTERS_MPI_ABI_P2P_H

#include "adapters/mpi/abi/datatypes.h"
#include "adapters/mpi/abi/operation.h"
#include "adapters/mpi/abi/ranks.h"

SONDE_HOT struct sonde_operation sonde_send(MPI_Count count, MPI_Datatype type, int dest,
                                            MPI_Comm handle)
{
    const struct sonde_comm *comm = sonde_comm(handle);
    if (SONDE_UNLIKELY(dest == MPI_PROC_NULL))
        return sonde_operation(comm, 0, 0, 0);
    uint64_t bytes = sonde_bytes(count, type);
    struct sonde_operation operation = sonde_operation(comm, bytes, 0, bytes);
    operation.peer = sonde_peer(comm, dest);
    operation.traffic = SONDE_TRAFFIC_MESSAGE;
    return operation;
}

SONDE_HOT struct sonde_operation sonde_receive(int source, MPI_Comm handle)
{
    struct sonde_operation operation = sonde_operation(sonde_comm(handle), 0, 0, 0);
    operation.flags = SONDE_TRANSFER_INBOUND;
    operation.outcome = source == MPI_PROC_NULL ? SONDE_OUTCOME_KNOWN : SONDE_OUTCOME_ARRIVAL;
    return operation;
}

SONDE_HOT struct sonde_operation sonde_exchange(MPI_Count count, MPI_Datatype type, int dest,
                                                int source, MPI_Comm handle)
{
    struct sonde_operation operation = sonde_send(count, type, dest, handle);
    operation.outcome = source == MPI_PROC_NULL ? SONDE_OUTCOME_KNOWN : SONDE_OUTCOME_ARRIVAL;
    return operation;
}

/* A partitioned receive, which must be exactly as large as its send. */
struct sonde_operation sonde_receive_whole(MPI_Count count, MPI_Datatype type, int source,
                                           MPI_Comm handle);

/* A matched probe leaves its communicator for the receive, which is not told it. The receive is
 * described before the call, which resets the handle. */
void sonde_message_matched(MPI_Message message, MPI_Comm handle);
struct sonde_operation sonde_receive_matched(const MPI_Message *message);

#endif
