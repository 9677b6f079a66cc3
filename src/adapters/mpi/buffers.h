/* Tells the MPI operations whose buffers are in a device's memory. No buffer is ever read. */
#ifndef SONDE_ADAPTERS_MPI_BUFFERS_H
#define SONDE_ADAPTERS_MPI_BUFFERS_H

#include "base/compiler.h"

#include <stdbool.h>

/* Is called with the guard busy, and with any address: also MPI_IN_PLACE, or one that MPI ignores.
 */
typedef bool sonde_buffer_test(const void *buffer);

/* NULL until a device's adapter sets it. Only the general wrappers look at it. */
extern SONDE_EXPORT sonde_buffer_test *_Atomic sonde_mpi_is_on_device;

/* Sets it, and takes the wrappers of the usual cases out of use. */
SONDE_EXPORT void sonde_mpi_watch_buffers(sonde_buffer_test *test);

#endif
