/* Target regions and their transfers, through the events that OpenMP 5.1 added to OMPT. */
#ifndef SONDE_ADAPTERS_OPENMP_TARGET_H
#define SONDE_ADAPTERS_OPENMP_TARGET_H

#include "adapters/openmp/ompt.h"

/* Asks for the events. Leaves a note if the program offloads and its runtime lacks them. */
void sonde_omp_watch_targets(ompt_set_callback *set);

#endif
