/* The adapter of a build that found no UCX headers. */
#include "base/options.h"
#include "runtime/adapter.h"
#include "runtime/store.h"

static void start(void)
{
    sonde_store_note("UCX was not measured: this sonde was built without UCX's headers");
}

const struct sonde_adapter sonde_ucx_adapter = {.feature = SONDE_FEATURE_UCX, .start = start};
