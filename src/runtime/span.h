/* The span of a parallel program: from the end of MPI's or OpenSHMEM's start to the beginning of
 * its end. Each function keeps the record's header up to date, and tells the adapters. */
#ifndef SONDE_RUNTIME_SPAN_H
#define SONDE_RUNTIME_SPAN_H

#include "base/compiler.h"

SONDE_EXPORT void sonde_span_starting(void);

/* The header has the rank by now. A span that had ended goes on. */
SONDE_EXPORT void sonde_span_started(void);

SONDE_EXPORT void sonde_span_ending(void);

#endif
