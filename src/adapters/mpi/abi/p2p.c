#include "adapters/mpi/abi/p2p.h"

#include "adapters/mpi/abi/pending.h"

struct sonde_operation sonde_receive_whole(MPI_Count count, MPI_Datatype type, int source,
                                           MPI_Comm handle)
{
    uint64_t bytes = source == MPI_PROC_NULL ? 0 : sonde_bytes(count, type);
    struct sonde_operation operation = sonde_operation(sonde_comm(handle), 0, bytes, bytes);
    operation.flags = SONDE_TRANSFER_INBOUND;
    return operation;
}

void sonde_message_matched(MPI_Message message, MPI_Comm handle)
{
    if (message == sonde_mpi.message_no_proc)
        return;
    struct sonde_pending matched = {.operation = sonde_receive(MPI_ANY_SOURCE, handle)};
    sonde_pending_add((uintptr_t)message, &matched);
}

struct sonde_operation sonde_receive_matched(const MPI_Message *message)
{
    struct sonde_pending matched = {
        .operation = {.flags = SONDE_TRANSFER_INBOUND, .outcome = SONDE_OUTCOME_ARRIVAL}};
    if (message && *message == sonde_mpi.message_no_proc)
        matched.operation.outcome = SONDE_OUTCOME_KNOWN;
    else if (message)
        sonde_pending_take((uintptr_t)*message, UINT64_MAX, SONDE_TAKE_ALWAYS, &matched);
    return matched.operation;
}
