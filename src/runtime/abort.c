#include "runtime/abort.h"

#include "base/diag.h"
#include "record/roll.h"
#include "runtime/local.h"
#include "runtime/process.h"

#include <stdlib.h>

void sonde_abort_ahead(void)
{
    enum sonde_guard guard = sonde_guard_enter();
    const char *run = getenv(SONDE_RUN_VARIABLE);
    bool in_hydra = getenv("MPI_LOCALNRANKS") != NULL;
    if (run && in_hydra && !sonde_process_options()->quiet && sonde_roll_has_host(run))
        sonde_say("Hydra shows no summary after MPI_Abort; read it with 'sonde report %s'", run);
    sonde_guard_set(guard);
}
