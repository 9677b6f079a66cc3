/* What the analysis of waits needs to know of a measured function. */
#ifndef SONDE_ANALYSIS_WAITS_TRAITS_H
#define SONDE_ANALYSIS_WAITS_TRAITS_H

#include "analysis/run.h"

enum sonde_trait {
    SONDE_HOLDS_WORK = 1 << 0, /* the program's own code runs inside */
    SONDE_IS_MPI = 1 << 1,
    SONDE_PROBES = 1 << 2, /* may wait for something that a later call completes */
    SONDE_FENCES = 1 << 3,
    SONDE_NEEDS_LOCK = 1 << 4, /* MPI may put off taking a lock until any of these calls */
    SONDE_UNLOCKS = 1 << 5,
    SONDE_NEVER_BLOCKS = 1 << 6, /* a buffered send */
    SONDE_IS_TEAM_BARRIER = 1 << 7,
};

unsigned sonde_traits(const struct sonde_function *function);

/* The traits of each of the run's nodes. The caller frees them. */
uint8_t *sonde_traits_of(const struct sonde_run *run);

#endif
