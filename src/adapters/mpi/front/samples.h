/* Uses the sampler's signal to record where a thread is, and what a long call waits for. */
#ifndef SONDE_ADAPTERS_MPI_FRONT_SAMPLES_H
#define SONDE_ADAPTERS_MPI_FRONT_SAMPLES_H

#include "adapters/mpi/contract.h"

void sonde_mpi_sampled(struct sonde_thread *thread, uint32_t node);

#endif
