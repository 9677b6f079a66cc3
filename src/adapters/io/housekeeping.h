/* Tells the program's files from those that MPI and its like keep for themselves. It keeps
 * errno and may run in a signal handler. The thread has state. */
#ifndef SONDE_ADAPTERS_IO_HOUSEKEEPING_H
#define SONDE_ADAPTERS_IO_HOUSEKEEPING_H

#include "runtime/unwind/unwind.h"

/* Whether a call from there is made by or for such a library. */
bool sonde_io_is_housekeeping(struct sonde_frame from);

#endif
