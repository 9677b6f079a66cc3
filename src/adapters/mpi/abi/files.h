/* Describes MPI-IO operations, and books them on their files. */
#ifndef SONDE_ADAPTERS_MPI_ABI_FILES_H
#define SONDE_ADAPTERS_MPI_ABI_FILES_H

#include "adapters/io/mpi_io.h"
#include "adapters/mpi/abi/operation.h"

/* These two are for after the call has succeeded. */
struct sonde_operation sonde_mpi_file_read(MPI_File file, MPI_Count count, MPI_Datatype type);
struct sonde_operation sonde_mpi_file_write(MPI_File file, MPI_Count count, MPI_Datatype type);

/* A split collective is a request whose handle is its file. `status` is NULL after a failure. */
void sonde_split_begun(const struct sonde_mpi_call *call, MPI_File file,
                       struct sonde_operation operation);
void sonde_split_ended(struct sonde_call call, MPI_File file, const MPI_Status *status);

/* Where a transfer starts. It is found before the call, which moves the file's pointer. */
struct sonde_file_place {
    struct sonde_io_mpi_file *file; /* NULL if it is not measured */
    int64_t offset;                 /* in bytes, or SONDE_IO_NO_OFFSET */
};

struct sonde_file_place sonde_place_at(MPI_File file, MPI_Count count, MPI_Offset offset);
struct sonde_file_place sonde_place_own(MPI_File file, MPI_Count count);
struct sonde_file_place sonde_place_shared(MPI_File file);

/* After a transfer has succeeded or begun. Without a status it counts what was asked for.
 * Returns `operation` as it was. */
struct sonde_operation sonde_file_moved(const struct sonde_mpi_call *call,
                                        struct sonde_file_place place, enum sonde_io_manner manner,
                                        struct sonde_operation operation, const MPI_Status *status);

/* After MPI_File_open with any result, which `file` is NULL to say was a failure. */
void sonde_file_open_ended(const struct sonde_mpi_call *call, MPI_Comm comm, int mode,
                           const MPI_File *file);

/* After the success of MPI_File_set_view, and of a call that needs only counting. */
void sonde_file_viewed(const struct sonde_mpi_call *call, MPI_File file, MPI_Datatype type);
void sonde_file_called(const struct sonde_mpi_call *call, MPI_File file,
                       enum sonde_io_operation operation);

#endif
