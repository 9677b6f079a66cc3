/* The files of MPI-IO, for the part of the MPI adapter that knows their types. The guard is busy,
 * and errno is kept. A call whose `path` is NULL is not recorded, but its handle is tracked. */
#ifndef SONDE_ADAPTERS_IO_MPI_IO_H
#define SONDE_ADAPTERS_IO_MPI_IO_H

#include "adapters/io/booking.h"

/* Stays at its address, also after it is closed. */
struct sonde_io_mpi_file {
    struct sonde_io_handle handle;
    bool has_offsets; /* the library can be asked for them */
    bool is_sequential;
    struct sonde_io_mpi_file *next_free;
};

/* Says which file the calling thread is about to open or delete, and afterwards NULL. Of all that
 * the library opens meanwhile, only this one is the program's. */
SONDE_EXPORT void sonde_io_mpi_announce(const char *name);
const char *sonde_io_mpi_name(void);

/* The file that was announced is now open as `key`. NULL if it is not measured. */
SONDE_EXPORT struct sonde_io_mpi_file *sonde_io_mpi_open(const struct sonde_call *call,
                                                         uintptr_t key, uint8_t access,
                                                         enum sonde_io_manner manner);

/* Counts a call on the file that was announced. `found` is false if it failed. */
SONDE_EXPORT void sonde_io_mpi_named(const struct sonde_call *call,
                                     enum sonde_io_operation operation, bool found);

/* NULL for any key that is not of a measured, open file. */
SONDE_EXPORT struct sonde_io_mpi_file *sonde_io_mpi_file(uintptr_t key);

/* These ignore a NULL file. */
SONDE_EXPORT void sonde_io_mpi_data(const struct sonde_call *call, struct sonde_io_mpi_file *file,
                                    enum sonde_io_operation direction, enum sonde_io_manner manner,
                                    uint64_t bytes, int64_t offset);
SONDE_EXPORT void sonde_io_mpi_call(const struct sonde_call *call, struct sonde_io_mpi_file *file,
                                    enum sonde_io_operation operation);
SONDE_EXPORT void sonde_io_mpi_close(const struct sonde_call *call, struct sonde_io_mpi_file *file,
                                     uintptr_t key);

void sonde_io_mpi_forget(void);

#endif
