/* Records how each communicator came to be, so that the analysis can recognise it in every rank's
 * record; see enum sonde_comm_origin. Each function follows a successful call, which may have made
 * MPI_COMM_NULL on this rank. None sends a message. */
#ifndef SONDE_ADAPTERS_MPI_ABI_IDENTITY_H
#define SONDE_ADAPTERS_MPI_ABI_IDENTITY_H

#include "adapters/mpi/abi/comms.h"
#include "adapters/mpi/contract.h"

/* For a valid communicator that sonde did not see being made. Never NULL. */
__attribute__((returns_nonnull)) struct sonde_comm *sonde_comm_discover(MPI_Comm handle);

/* The facts of a valid communicator. Never NULL. */
SONDE_HOT struct sonde_comm *sonde_comm(MPI_Comm handle)
{
    struct sonde_comm *comm = sonde_comm_known((uintptr_t)handle);
    return SONDE_LIKELY(comm) ? comm : sonde_comm_discover(handle);
}

/* MPI_COMM_WORLD, MPI_COMM_SELF, and the link to the parent of a spawned process. */
void sonde_comms_predefine(void);

/* Asks MPI nothing about `made`, which after MPI_Comm_idup is not yet usable. */
void sonde_comm_duplicated(const struct sonde_mpi_function *by, MPI_Comm parent, MPI_Comm made);

/* Made by a call that is collective over `parent`. `tag` tells its results apart. */
void sonde_comm_derived(const struct sonde_mpi_function *by, MPI_Comm parent, MPI_Comm made,
                        int tag);

/* The same, where only their members tell the results apart. */
void sonde_comm_partitioned(const struct sonde_mpi_function *by, MPI_Comm parent, MPI_Comm made);

/* Made by a call among its members alone, who all gave `tag`. */
void sonde_comm_grouped(const struct sonde_mpi_function *by, MPI_Comm made, uint64_t tag);

void sonde_comm_spawned(const struct sonde_mpi_function *by, MPI_Comm parent, MPI_Comm made);
void sonde_comm_named(MPI_Comm handle, const char *name);
void sonde_window_opened(MPI_Win window, MPI_Comm handle);
void sonde_file_opened(MPI_File file, MPI_Comm handle);

#endif
