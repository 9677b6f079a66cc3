/* The adapter for processors on which sonde cannot trap. */
#include "base/options.h"
#include "runtime/adapter.h"
#include "runtime/store.h"

static void start(void)
{
    sonde_store_note("No floating-point exception was recorded: sonde traps them only on x86-64.");
}

const struct sonde_adapter sonde_fpe_adapter = {.feature = SONDE_FEATURE_FPE, .start = start};
