/* What the user needs to know before MPI_Abort ends the job. */
#ifndef SONDE_RUNTIME_ABORT_H
#define SONDE_RUNTIME_ABORT_H

#include "base/compiler.h"

/* Hydra then exits at once, and nothing that a `sonde run` inside it prints is seen. In that case
 * this says how to get the summary. */
SONDE_EXPORT void sonde_abort_ahead(void);

#endif
