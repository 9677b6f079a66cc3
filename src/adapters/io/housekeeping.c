#include "adapters/io/housekeeping.h"

#include "adapters/io/mpi_io.h"
#include "adapters/sampling/life.h"
#include "adapters/threads/calls.h"
#include "base/file.h"
#include "base/signals.h"
#include "runtime/unwind/modules.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

enum verdict {
    OF_PROGRAM = 1,
    OF_LIBRARY
};

/* By the start of their names. The parts that carry out MPI-IO are not among them, so that its
 * files are still seen where MPI's calls are not. */
static const char *const libraries[] = {
    "libopen-", "libmca_common_sm", "mca_sharedfp_", "mca_btl_", "mca_osc_", "mca_shmem_",
    "mca_gds_", "libpmi",           "libhwloc",      "libucm.",  "libucp.",  "libucs.",
    "libuct",   "libfabric",        "libibverbs",    "libpsm",   "libnuma."};

static enum verdict judge(uintptr_t caller)
{
    struct sonde_module module;
    if (sonde_is_on_signal_stack() || !sonde_modules_find(caller - 1, true, &module) ||
        !module.image.dlpi_name)
        return OF_PROGRAM;
    const char *name = sonde_path_base(module.image.dlpi_name);
    for (size_t i = 0; i < SONDE_COUNT_OF(libraries); i++) {
        if (strncmp(name, libraries[i], strlen(libraries[i])) == 0)
            return OF_LIBRARY;
    }
    return OF_PROGRAM;
}

/* For constructors and destructors, and for MPI calls that are not being recorded. */
static bool is_called_by_library(struct sonde_thread *thread, uintptr_t caller)
{
    enum sonde_guard guard = sonde_guard_enter();
    uint64_t verdict = sonde_map_get(&thread->memo, (uintptr_t)libraries, caller);
    if (!verdict) {
        int saved_errno = errno;
        int cancel_state;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        verdict = judge(caller);
        sonde_thread_remember(thread, (uintptr_t)libraries, caller, verdict);
        pthread_setcancelstate(cancel_state, NULL);
        errno = saved_errno;
    }
    sonde_guard_set(guard);
    return verdict == OF_LIBRARY;
}

static bool is_inside_library(uintptr_t sp)
{
    const struct sonde_path *call = sonde_threads_opaque_call(sp);
    return call && (sonde_kind_communicates(call->kind) || call->kind == SONDE_KIND_DEVICE_API);
}

bool sonde_io_is_housekeeping(struct sonde_frame from)
{
    struct sonde_thread *thread = sonde_local.thread;
    return sonde_life_serves_mpi() || sonde_io_mpi_name() || is_inside_library(from.sp) ||
           is_called_by_library(thread, from.record[1]);
}
