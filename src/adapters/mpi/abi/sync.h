/* --sync-time: a barrier before each blocking collective tells waiting from transfer. */
#ifndef SONDE_ADAPTERS_MPI_ABI_SYNC_H
#define SONDE_ADAPTERS_MPI_ABI_SYNC_H

#include "adapters/mpi/abi/library.h"
#include "runtime/call.h"

/* Before and after MPI_Init. Unless every rank of the world has the option, it is turned off. */
void sonde_sync_propose(void);
void sonde_sync_agree(void);

/* Runs the barrier, also in a pause, since other ranks may not be paused. Returns its ticks. */
uint64_t sonde_sync_wait(MPI_Comm handle);

/* `call` has been stopped, and its time includes the wait. */
void sonde_sync_book(struct sonde_call call, uint64_t wait_ticks);

#endif
