/* Describes one-sided operations, after the call has succeeded. */
#ifndef SONDE_ADAPTERS_MPI_ABI_RMA_H
#define SONDE_ADAPTERS_MPI_ABI_RMA_H

#include "adapters/mpi/abi/operation.h"

struct sonde_operation sonde_put(MPI_Count count, MPI_Datatype type, int target, MPI_Win window);
struct sonde_operation sonde_get(MPI_Count count, MPI_Datatype type, int target, MPI_Win window);

/* Sends `count` elements, which may be none, and fetches the target's old value. */
struct sonde_operation sonde_fetch(MPI_Count count, MPI_Datatype type, MPI_Count old_count,
                                   MPI_Datatype old_type, int target, MPI_Win window);

#endif
