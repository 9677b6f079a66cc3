/* The handlers that entries.def names. All but the one for locks serve libgomp only. */
#ifndef SONDE_ADAPTERS_OPENMP_GOMP_H
#define SONDE_ADAPTERS_OPENMP_GOMP_H

#include "adapters/openmp/gates.h"

sonde_omp_handler sonde_gomp_parallel, sonde_gomp_parallel_reductions;
sonde_omp_handler sonde_gomp_work, sonde_gomp_loop, sonde_gomp_single, sonde_gomp_nowait;
sonde_omp_handler sonde_gomp_wait, sonde_gomp_lock, sonde_gomp_task;

#endif
