/* Describes collective operations, after the call has succeeded. Arguments that MPI ignores on this
 * rank are never looked at. MPI_IN_PLACE changes no count. */
#ifndef SONDE_ADAPTERS_MPI_ABI_COLLECTIVES_H
#define SONDE_ADAPTERS_MPI_ABI_COLLECTIVES_H

#include "adapters/mpi/abi/datatypes.h"
#include "adapters/mpi/abi/operation.h"

/* Marks an operation as a collective one for the trace. */
SONDE_HOT struct sonde_operation sonde_collective(struct sonde_operation operation)
{
    operation.envelope =
        (struct sonde_envelope){.event = SONDE_EVENT_COLLECTIVE, .rank = SONDE_NO_ROOT};
    return operation;
}

/* Also MPI_Scan. */
SONDE_HOT struct sonde_operation sonde_allreduce(MPI_Count count, MPI_Datatype type,
                                                 MPI_Comm handle)
{
    uint64_t bytes = sonde_bytes(count, type);
    return sonde_collective(sonde_operation(sonde_comm(handle), bytes, bytes, bytes));
}

struct sonde_operation sonde_bcast(MPI_Count count, MPI_Datatype type, int root, MPI_Comm handle);
struct sonde_operation sonde_reduce(MPI_Count count, MPI_Datatype type, int root, MPI_Comm handle);
struct sonde_operation sonde_exscan(MPI_Count count, MPI_Datatype type, MPI_Comm handle);
struct sonde_operation sonde_reduce_scatter(struct sonde_blocks blocks, MPI_Comm handle);
struct sonde_operation sonde_gather(struct sonde_blocks out, struct sonde_blocks in, int root,
                                    MPI_Comm handle);
struct sonde_operation sonde_scatter(struct sonde_blocks out, struct sonde_blocks in, int root,
                                     MPI_Comm handle);
struct sonde_operation sonde_allgather(const void *sendbuf, struct sonde_blocks out,
                                       struct sonde_blocks in, MPI_Comm handle);
struct sonde_operation sonde_alltoall(const void *sendbuf, struct sonde_blocks out,
                                      struct sonde_blocks in, MPI_Comm handle);
struct sonde_operation sonde_neighbor_allgather(struct sonde_blocks out, struct sonde_blocks in,
                                                MPI_Comm handle);
struct sonde_operation sonde_neighbor_alltoall(struct sonde_blocks out, struct sonde_blocks in,
                                               MPI_Comm handle);

#endif
