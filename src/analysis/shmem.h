/* OpenSHMEM's functions, in the terms of MPI that the analysis and the exports know. */
#ifndef SONDE_ANALYSIS_SHMEM_H
#define SONDE_ANALYSIS_SHMEM_H

#include "analysis/run.h"

/* The stem of the MPI function that does the same, as in "bcast"; or NULL. */
const char *sonde_shmem_counterpart(const char *name);

/* Whether an access is over, as far as its caller can tell, when the call returns. */
bool sonde_shmem_is_blocking(const struct sonde_function *function);

/* What to call the run's communication: "MPI", "OpenSHMEM" or "MPI, OpenSHMEM". */
const char *sonde_communication_name(const struct sonde_run *run);

#endif
