/* The start and the end of MPI in the process, by MPI_Init, by sessions, or by both. The span of
 * the efficiency metrics runs from the first start to the last end. */
#ifndef SONDE_ADAPTERS_MPI_ABI_LIFECYCLE_H
#define SONDE_ADAPTERS_MPI_ABI_LIFECYCLE_H

#include "adapters/mpi/abi/library.h"
#include "runtime/abort.h"

void sonde_mpi_starting(void);
void sonde_mpi_world_started(void);
void sonde_mpi_ending(void);
void sonde_mpi_ended(void);
void sonde_mpi_world_ended(void);

#ifdef MPI_SESSION_NULL
void sonde_mpi_session_started(MPI_Session session);
void sonde_mpi_session_ending(const MPI_Session *session);
#endif

/* Catches up if the program initialised MPI by a way that sonde did not see. */
void sonde_mpi_notice_world(void);

/* The group of all processes that were launched together, for the caller to free. */
bool sonde_mpi_world_group(MPI_Group *group);

#endif
