/* For outputs that have no place for a run's warnings. */
#ifndef SONDE_ANALYSIS_WARNINGS_H
#define SONDE_ANALYSIS_WARNINGS_H

#include "analysis/run.h"

/* Prints them on standard error, from the one with the index `first`. */
static inline void sonde_run_say_warnings(const struct sonde_run *run, size_t first)
{
    for (size_t i = first; i < run->warning_count; i++)
        sonde_say("warning: %s", run->warnings[i]);
}

#endif
