/* Collects CUPTI's records of work on devices: once a second, and at exit. No flush waits for a
 * device. */
#ifndef SONDE_ADAPTERS_CUDA_ACTIVITY_H
#define SONDE_ADAPTERS_CUDA_ACTIVITY_H

#include "base/diag.h"

/* The guard is busy. */
bool sonde_cuda_activity_start(struct sonde_error *error);

/* Takes the buffers whose work has all ended. Does nothing after the flush at exit. */
void sonde_cuda_flush(void);

#endif
