#include "adapters/mpi/abi/rma.h"

#include "adapters/mpi/abi/datatypes.h"
#include "adapters/mpi/abi/ranks.h"

static struct sonde_operation access_window(uint64_t sent, uint64_t received, unsigned traffic,
                                            int target, MPI_Win window)
{
    const struct sonde_comm *comm = sonde_comm_known((uintptr_t)window);
    if (target == MPI_PROC_NULL)
        sent = received = 0;
    struct sonde_operation operation =
        sonde_operation(comm, sent, received, traffic & SONDE_TRAFFIC_GET ? received : sent);
    if (traffic == SONDE_TRAFFIC_GET)
        operation.flags = SONDE_TRANSFER_INBOUND;
    if (comm && sonde_comm_has_peer(comm, target)) {
        operation.peer = sonde_peer(comm, target).word;
        operation.traffic = traffic;
        operation.envelope =
            (struct sonde_envelope){.event = SONDE_EVENT_RMA, .rank = target, .tag = comm->windows};
    }
    return operation;
}

struct sonde_operation sonde_put(MPI_Count count, MPI_Datatype type, int target, MPI_Win window)
{
    return access_window(sonde_bytes(count, type), 0, SONDE_TRAFFIC_PUT, target, window);
}

struct sonde_operation sonde_get(MPI_Count count, MPI_Datatype type, int target, MPI_Win window)
{
    return access_window(0, sonde_bytes(count, type), SONDE_TRAFFIC_GET, target, window);
}

struct sonde_operation sonde_fetch(MPI_Count count, MPI_Datatype type, MPI_Count old_count,
                                   MPI_Datatype old_type, int target, MPI_Win window)
{
    return access_window(sonde_bytes(count, type), sonde_bytes(old_count, old_type),
                         SONDE_TRAFFIC_GET | (count > 0 ? SONDE_TRAFFIC_PUT : 0), target, window);
}
