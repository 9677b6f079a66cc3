/* Books and traces the operation of a blocking call. */
#ifndef SONDE_ADAPTERS_MPI_ABI_BLOCKING_H
#define SONDE_ADAPTERS_MPI_ABI_BLOCKING_H

#include "adapters/mpi/abi/events.h"

/* Whether the operation is worth describing. */
SONDE_HOT bool sonde_operation_matters(const struct sonde_mpi_call *call)
{
    return SONDE_LIKELY(call->measured.path) || sonde_mpi_is_traced(call);
}

SONDE_HOT void sonde_operation_done(const struct sonde_mpi_call *call,
                                    struct sonde_operation operation, const MPI_Status *status)
{
    const struct sonde_call *measured = &call->measured;
    sonde_operation_settle(&operation, status);
    if (SONDE_LIKELY(measured->path))
        sonde_operation_book(measured->thread, measured->path, &operation, measured->ticks);
    if (sonde_mpi_is_traced(call))
        sonde_events_done(measured->thread, &operation, status);
}

#endif
