#include "analysis/waits/traits.h"

#include "base/alloc.h"

#include <string.h>

unsigned sonde_traits(const struct sonde_function *function)
{
    static const struct {
        const char *prefix;
        unsigned traits;
    } named[] = {
        {"MPI_Probe", SONDE_PROBES},
        {"MPI_Iprobe", SONDE_PROBES},
        {"MPI_Mprobe", SONDE_PROBES},
        {"MPI_Improbe", SONDE_PROBES},
        {"MPI_Test", SONDE_PROBES},
        {"MPI_Request_get_status", SONDE_PROBES},
        {"MPI_Win_test", SONDE_PROBES},
        {"MPI_Win_fence", SONDE_FENCES},
        {"MPI_Win_lock", SONDE_NEEDS_LOCK},
        {"MPI_Win_flush", SONDE_NEEDS_LOCK},
        {"MPI_Win_unlock", SONDE_NEEDS_LOCK | SONDE_UNLOCKS},
        {"MPI_Bsend", SONDE_NEVER_BLOCKS},
    };
    if (!sonde_kind_communicates(function->kind)) {
        if (!function->kind || sonde_class_holds_work(function->call_class))
            return SONDE_HOLDS_WORK;
        bool of_team =
            function->kind == SONDE_KIND_OPENMP && function->call_class == SONDE_CLASS_BARRIER;
        return of_team ? SONDE_IS_TEAM_BARRIER : 0;
    }
    for (size_t i = 0; i < SONDE_COUNT_OF(named); i++) {
        if (strncmp(function->name, named[i].prefix, strlen(named[i].prefix)) == 0)
            return SONDE_IS_MPI | named[i].traits;
    }
    return SONDE_IS_MPI;
}

uint8_t *sonde_traits_of(const struct sonde_run *run)
{
    uint8_t *traits = sonde_calloc(run->node_count, sizeof *traits);
    for (uint32_t node = 0; node < run->node_count; node++)
        traits[node] = (uint8_t)sonde_traits(sonde_node_function(run, node));
    return traits;
}
