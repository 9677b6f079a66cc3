#include "analysis/shmem.h"

#include "base/compiler.h"

#include <fnmatch.h>
#include <string.h>

const char *sonde_shmem_counterpart(const char *name)
{
    /* The first match counts. The patterns are fnmatch's extended ones. */
    static const struct {
        const char *pattern, *stem;
    } rows[] = {
        {"*_@(barrier|sync)?(_all)", "barrier"},
        {"*_broadcast*", "bcast"},
        {"*_to_all", "allreduce"},
        {"*_fcollect*", "allgather"},
        {"*_collect*", "allgatherv"},
        {"*_alltoall*", "alltoall"},
        {"*_@(p|?(i)put*)", "put"},
        {"*_@(g|?(i)get?(mem|+([0-9]))?(_nbi))", "get"},
        {"*_@(cswap|compare_swap*)", "compare_and_swap"},
        {"*_@(fadd|finc|swap*|fetch*)", "fetch_and_op"},
        {"*_@(add|inc|set|and|or|xor)", "accumulate"},
        {"*_quiet", "win_flush_all"},
    };
    for (size_t i = 0; i < SONDE_COUNT_OF(rows); i++) {
        if (fnmatch(rows[i].pattern, name, FNM_EXTMATCH) == 0)
            return rows[i].stem;
    }
    return NULL;
}

bool sonde_shmem_is_blocking(const struct sonde_function *function)
{
    return function->kind == SONDE_KIND_SHMEM && !strstr(function->name, "_nbi");
}

const char *sonde_communication_name(const struct sonde_run *run)
{
    bool mpi = false, shmem = false;
    for (size_t id = 1; id < run->function_count; id++) {
        mpi |= run->functions[id].kind == SONDE_KIND_MPI;
        shmem |= run->functions[id].kind == SONDE_KIND_SHMEM;
    }
    return !shmem ? "MPI" : mpi ? "MPI, OpenSHMEM" : "OpenSHMEM";
}
