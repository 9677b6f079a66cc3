#include "runtime/adapter.h"

#include "adapters/openmp/gates.h"
#include "adapters/openmp/ompt.h"
#include "adapters/openmp/teams.h"
#include "runtime/load.h"
#include "runtime/next.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <strings.h>

/* In these cases the runtime never asks sonde for a tool. */
static void start(void)
{
    if (!sonde_dlsym(RTLD_DEFAULT, "__kmpc_fork_call"))
        return;
    const char *setting = getenv("OMP_TOOL");
    if (setting && strcasecmp(setting, "disabled") == 0)
        sonde_store_note("OpenMP is not measured: OMP_TOOL is set to disabled");
    else if (!sonde_address_is_ours((uintptr_t)sonde_dlsym(RTLD_DEFAULT, "ompt_start_tool")))
        sonde_store_note(SONDE_OMPT_TAKEN);
}

static void on_moment(enum sonde_moment moment)
{
    if (moment == SONDE_MOMENT_RESUME)
        sonde_omp_resume_idle_threads();
}

static void forget(void)
{
    sonde_omp_sites_forget();
    sonde_omp_gates_forget();
}

const struct sonde_adapter sonde_openmp_adapter = {.feature = SONDE_FEATURE_OPENMP,
                                                   .start = start,
                                                   .moment = on_moment,
                                                   .forget = forget,
                                                   .thread_end = sonde_omp_end_thread};
