/* Tells from a call's meetings what it may have waited for, and under which pattern. */
#ifndef SONDE_ANALYSIS_WAITS_PATTERNS_H
#define SONDE_ANALYSIS_WAITS_PATTERNS_H

#include "analysis/waits/timeline.h"

/* What the analysis needs to know of a measured function. */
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

/* Makes `mark` the dependency if it is later than the one so far. */
void sonde_depend(struct sonde_dependency *dependency, enum sonde_pattern pattern,
                  const struct sonde_mark *mark);

/* Adds what this touch of a returning call depends on. The call's time is not yet added. */
void sonde_depend_on_touch(struct sonde_books *books, const struct sonde_interval *call,
                           unsigned traits, const struct sonde_touch *touch,
                           struct sonde_dependency *dependency);

#endif
