/* All that the generated wrappers, and so the rows of meanings.txt, may use. */
#ifndef SONDE_ADAPTERS_MPI_ABI_WRAPPER_H
#define SONDE_ADAPTERS_MPI_ABI_WRAPPER_H

#include "adapters/mpi/abi/allocations.h"
#include "adapters/mpi/abi/awaited.h"
#include "adapters/mpi/abi/blocking.h"
#include "adapters/mpi/abi/collectives.h"
#include "adapters/mpi/abi/files.h"
#include "adapters/mpi/abi/lifecycle.h"
#include "adapters/mpi/abi/p2p.h"
#include "adapters/mpi/abi/rma.h"
#include "adapters/mpi/abi/sync.h"
#include "adapters/mpi/abi/watch.h"

#include <string.h>

extern SONDE_EXPORT const struct sonde_mpi_module sonde_mpi_module;

#endif
