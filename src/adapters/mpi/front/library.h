/* The MPI library that the process has loaded, however it did so. Callers set the guard to busy.
 * There is no lock, since the loader's own may be held: racing threads reach the same result. */
#ifndef SONDE_ADAPTERS_MPI_FRONT_LIBRARY_H
#define SONDE_ADAPTERS_MPI_FRONT_LIBRARY_H

#include "adapters/mpi/contract.h"

/* The ABI part for the library, loaded and connected. NULL, said once, if there is none. */
const struct sonde_mpi_module *sonde_mpi_load_module(uintptr_t caller);

/* An address in the library, or 0 before sonde_mpi_load_module has found it. */
uintptr_t sonde_mpi_library_address(void);

/* A symbol of the library's, such as PMPI_Send, or NULL. */
void *sonde_mpi_library_symbol(const char *name);

#endif
