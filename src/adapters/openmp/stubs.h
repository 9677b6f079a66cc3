/* libgomp copies a task's argument and writes into it, so sonde cannot add to it. Instead each task
 * construct gets a stub of its own to stand for its body. For gates.S as well as C. */
#ifndef SONDE_ADAPTERS_OPENMP_STUBS_H
#define SONDE_ADAPTERS_OPENMP_STUBS_H

#define SONDE_OMP_STUBS 2048
#define SONDE_OMP_STUB_BITS 4 /* of the distance between two */

#ifndef __ASSEMBLER__
void sonde_omp_stubs(void *argument); /* the first */
void sonde_omp_run_task(void *argument, unsigned stub);
#endif

#endif
