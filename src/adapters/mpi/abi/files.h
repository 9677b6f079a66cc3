/* Describes MPI-IO operations, after the call has succeeded. */
#ifndef SONDE_ADAPTERS_MPI_ABI_FILES_H
#define SONDE_ADAPTERS_MPI_ABI_FILES_H

#include "adapters/mpi/abi/operation.h"

struct sonde_operation sonde_file_read(MPI_File file, MPI_Count count, MPI_Datatype type);
struct sonde_operation sonde_file_write(MPI_File file, MPI_Count count, MPI_Datatype type);

/* A split collective is a request whose handle is its file. `status` is NULL after a failure. */
void sonde_split_begun(const struct sonde_mpi_call *call, MPI_File file,
                       struct sonde_operation operation);
void sonde_split_ended(struct sonde_call call, MPI_File file, const MPI_Status *status);

#endif
