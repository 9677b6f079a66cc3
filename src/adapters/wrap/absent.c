/* Stands in where there is no trampoline for the processor. */
#include "runtime/adapter.h"
#include "runtime/process.h"
#include "runtime/store.h"

static void start(void)
{
    if (sonde_process_options()->wrap)
        sonde_store_note("--wrap measured nothing: it needs x86-64");
}

const struct sonde_adapter sonde_wrap_adapter = {.start = start};
