#include "analysis/replay/roles.h"

#include "analysis/shmem.h"
#include "base/alloc.h"

#include <string.h>
#include <strings.h>

static const struct sonde_role roles[] = {
    {"barrier", .flow = SONDE_FLOW_BARRIER},
    {"allreduce", .flow = SONDE_FLOW_ALL_TO_ALL},
    {"allgather", .flow = SONDE_FLOW_ALL_TO_ALL},
    {"allgatherv", .flow = SONDE_FLOW_ALL_TO_ALL, .uneven = true},
    {"alltoall", .flow = SONDE_FLOW_ALL_TO_ALL},
    {"alltoallv", .flow = SONDE_FLOW_ALL_TO_ALL, .uneven = true},
    {"alltoallw", .flow = SONDE_FLOW_ALL_TO_ALL, .uneven = true},
    {"reduce_scatter", .flow = SONDE_FLOW_ALL_TO_ALL},
    {"reduce_scatter_block", .flow = SONDE_FLOW_ALL_TO_ALL},
    {"bcast", .flow = SONDE_FLOW_FROM_ROOT},
    {"scatter", .flow = SONDE_FLOW_FROM_ROOT},
    {"scatterv", .flow = SONDE_FLOW_FROM_ROOT},
    {"reduce", .flow = SONDE_FLOW_TO_ROOT},
    {"gather", .flow = SONDE_FLOW_TO_ROOT},
    {"gatherv", .flow = SONDE_FLOW_TO_ROOT, .uneven = true},
    {"scan", .flow = SONDE_FLOW_OTHER},
    {"exscan", .flow = SONDE_FLOW_OTHER},
    {"win_create", .window = SONDE_WINDOW_CREATE},
    {"win_create_dynamic", .window = SONDE_WINDOW_CREATE},
    {"win_allocate", .window = SONDE_WINDOW_CREATE},
    {"win_allocate_shared", .window = SONDE_WINDOW_CREATE},
    {"win_free", .window = SONDE_WINDOW_FREE},
    {"win_fence", .window = SONDE_WINDOW_FENCE},
    {"win_post", .window = SONDE_WINDOW_POST},
    {"win_start", .window = SONDE_WINDOW_START},
    {"win_complete", .window = SONDE_WINDOW_COMPLETE},
    {"win_wait", .window = SONDE_WINDOW_WAIT},
    {"win_test", .window = SONDE_WINDOW_WAIT},
};

static bool is_stem(const char *text, const char *stem)
{
    size_t length = strlen(stem);
    return strncasecmp(text, stem, length) == 0 &&
           (!text[length] || strcmp(text + length, "_c") == 0);
}

bool sonde_mpi_name_is(const char *name, const char *stem)
{
    const char *rest = strchr(name, '_');
    return rest && (is_stem(rest + 1, stem) || (rest[1] == 'I' && is_stem(rest + 2, stem)));
}

bool sonde_function_acts_as(const struct sonde_function *function, const char *stem)
{
    if (function->kind != SONDE_KIND_SHMEM)
        return function->kind == SONDE_KIND_MPI && sonde_mpi_name_is(function->name, stem);
    const char *counterpart = sonde_shmem_counterpart(function->name);
    return counterpart && strcmp(counterpart, stem) == 0;
}

struct sonde_role *sonde_roles_of(const struct sonde_run *run)
{
    struct sonde_role *found = sonde_calloc(run->function_count + 1, sizeof *found);
    for (size_t id = 1; id < run->function_count; id++) {
        const struct sonde_function *function = &run->functions[id];
        for (size_t i = 0; i < SONDE_COUNT_OF(roles); i++) {
            if (sonde_function_acts_as(function, roles[i].stem))
                found[id] = roles[i];
        }
    }
    return found;
}
