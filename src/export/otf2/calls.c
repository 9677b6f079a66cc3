/* The roles of regions, and the records that MPI's functions get, as Score-P assigns them. */
#include "export/otf2/archive.h"

#include "analysis/replay/roles.h"
#include "base/alloc.h"

#include <string.h>

static const struct sonde_otf2_call mpi_calls[] = {
    {"barrier", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_BARRIER,
     .role = OTF2_REGION_ROLE_BARRIER},
    {"bcast", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_BCAST,
     .role = OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"scatter", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_SCATTER,
     .role = OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"scatterv", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_SCATTERV,
     .role = OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"reduce", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_REDUCE,
     .role = OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"gather", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_GATHER,
     .role = OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"gatherv", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_GATHERV,
     .role = OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"allreduce", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_ALLREDUCE,
     .role = OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"allgather", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_ALLGATHER,
     .role = OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"allgatherv", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_ALLGATHERV,
     .role = OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"alltoall", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_ALLTOALL,
     .role = OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"alltoallv", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_ALLTOALLV,
     .role = OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"alltoallw", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_ALLTOALLW,
     .role = OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"reduce_scatter", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_REDUCE_SCATTER,
     .role = OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"reduce_scatter_block", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK,
     .role = OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"scan", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_SCAN, .role = OTF2_REGION_ROLE_COLL_OTHER},
    {"exscan", SONDE_OTF2_COLLECTIVE, OTF2_COLLECTIVE_OP_EXSCAN,
     .role = OTF2_REGION_ROLE_COLL_OTHER},
    {"win_create", SONDE_OTF2_WINDOW, .code = OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"win_create_dynamic", SONDE_OTF2_WINDOW, .code = OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"win_allocate", SONDE_OTF2_WINDOW, .code = OTF2_COLLECTIVE_OP_CREATE_HANDLE_AND_ALLOCATE},
    {"win_allocate_shared", SONDE_OTF2_WINDOW,
     .code = OTF2_COLLECTIVE_OP_CREATE_HANDLE_AND_ALLOCATE},
    {"win_free", SONDE_OTF2_WINDOW, .code = OTF2_COLLECTIVE_OP_DESTROY_HANDLE},
    {"win_fence", SONDE_OTF2_WINDOW, .code = OTF2_COLLECTIVE_OP_BARRIER},
    {"put", SONDE_OTF2_PUT, 0, .role = OTF2_REGION_ROLE_RMA},
    {"rput", SONDE_OTF2_PUT, 0, .role = OTF2_REGION_ROLE_RMA},
    {"get", SONDE_OTF2_GET, 0, .role = OTF2_REGION_ROLE_RMA},
    {"rget", SONDE_OTF2_GET, 0, .role = OTF2_REGION_ROLE_RMA},
    {"accumulate", SONDE_OTF2_ATOMIC, OTF2_RMA_ATOMIC_TYPE_ACCUMULATE,
     .role = OTF2_REGION_ROLE_RMA},
    {"raccumulate", SONDE_OTF2_ATOMIC, OTF2_RMA_ATOMIC_TYPE_ACCUMULATE,
     .role = OTF2_REGION_ROLE_RMA},
    {"get_accumulate", SONDE_OTF2_ATOMIC, OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE,
     .role = OTF2_REGION_ROLE_RMA},
    {"rget_accumulate", SONDE_OTF2_ATOMIC, OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE,
     .role = OTF2_REGION_ROLE_RMA},
    {"fetch_and_op", SONDE_OTF2_ATOMIC, OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE,
     .role = OTF2_REGION_ROLE_RMA},
    {"compare_and_swap", SONDE_OTF2_ATOMIC, OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP,
     .role = OTF2_REGION_ROLE_RMA},
    {"win_lock", SONDE_OTF2_LOCK, .code = OTF2_LOCK_EXCLUSIVE},
    {"win_lock_all", SONDE_OTF2_LOCK, .code = OTF2_LOCK_SHARED},
    {"win_unlock", .action = SONDE_OTF2_UNLOCK},
    {"win_unlock_all", .action = SONDE_OTF2_UNLOCK},
    {"win_flush", .action = SONDE_OTF2_FLUSH},
    {"win_flush_all", .action = SONDE_OTF2_FLUSH},
    {"win_flush_local", .action = SONDE_OTF2_FLUSH},
    {"win_flush_local_all", .action = SONDE_OTF2_FLUSH},
    {"win_sync", .action = SONDE_OTF2_SYNC},
    {"win_post", .action = SONDE_OTF2_OPEN_EPOCH},
    {"win_start", .action = SONDE_OTF2_OPEN_EPOCH},
    {"win_complete", SONDE_OTF2_CLOSE_EPOCH, .code = true},
    {"win_wait", SONDE_OTF2_CLOSE_EPOCH, .code = false},
    {"win_test", SONDE_OTF2_CLOSE_EPOCH, .code = false},
};

/* By the start of the name. */
static const struct {
    const char *name;
    OTF2_RegionRole role;
} thread_roles[] = {
    {"omp parallel", OTF2_REGION_ROLE_PARALLEL},
    {"omp closing barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {"omp barrier", OTF2_REGION_ROLE_BARRIER},
    {"omp for", OTF2_REGION_ROLE_LOOP},
    {"omp sections", OTF2_REGION_ROLE_SECTIONS},
    {"omp single", OTF2_REGION_ROLE_SINGLE},
    {"omp critical", OTF2_REGION_ROLE_CRITICAL},
    {"omp atomic", OTF2_REGION_ROLE_ATOMIC},
    {"omp ordered", OTF2_REGION_ROLE_ORDERED},
    {"omp taskwait", OTF2_REGION_ROLE_TASK_WAIT},
    {"omp taskgroup", OTF2_REGION_ROLE_TASK_WAIT},
    {"omp taskloop", OTF2_REGION_ROLE_TASK_WAIT},
    {"omp task", OTF2_REGION_ROLE_TASK},
    {"omp idle", OTF2_REGION_ROLE_ARTIFICIAL},
    {"pthread_create", OTF2_REGION_ROLE_THREAD_CREATE},
    {"pthread_join", OTF2_REGION_ROLE_THREAD_WAIT},
};

static bool starts_with(const char *name, const char *start)
{
    return strncmp(name, start, strlen(start)) == 0;
}

static OTF2_RegionRole memory_role(const char *name)
{
    if (strstr(name, "free") || strstr(name, "delete") || strstr(name, "munmap"))
        return OTF2_REGION_ROLE_DEALLOCATE;
    return strstr(name, "realloc") ? OTF2_REGION_ROLE_REALLOCATE : OTF2_REGION_ROLE_ALLOCATE;
}

/* Device work that turns out to be a transfer gets its role when it is written. */
static OTF2_RegionRole role_of_kind(const struct sonde_function *function)
{
    switch (function->kind) {
    case SONDE_KIND_SHMEM:
        return function->call_class == SONDE_CLASS_RMA ? OTF2_REGION_ROLE_RMA
                                                       : OTF2_REGION_ROLE_FUNCTION;
    case SONDE_KIND_MPI:
    case SONDE_KIND_FUNCTION:
    case SONDE_KIND_DEVICE:
        return OTF2_REGION_ROLE_FUNCTION;
    case SONDE_KIND_USER:
    case SONDE_KIND_KOKKOS:
        return OTF2_REGION_ROLE_CODE;
    case SONDE_KIND_PARAMETER:
        return OTF2_REGION_ROLE_ARTIFICIAL;
    case SONDE_KIND_IO:
        return OTF2_REGION_ROLE_FILE_IO;
    case SONDE_KIND_MEMORY:
        return memory_role(function->name);
    default:
        return OTF2_REGION_ROLE_WRAPPER;
    }
}

static OTF2_RegionRole plain_role(const struct sonde_function *function)
{
    if (function->node_kind != SONDE_NODE_REGION)
        return function->node_kind == SONDE_NODE_FRAME ? OTF2_REGION_ROLE_FUNCTION
                                                       : OTF2_REGION_ROLE_ARTIFICIAL;
    if (function->call_class == SONDE_CLASS_P2P)
        return OTF2_REGION_ROLE_POINT2POINT;
    if (function->call_class == SONDE_CLASS_COLLECTIVE)
        return OTF2_REGION_ROLE_COLL_OTHER;
    if (function->call_class == SONDE_CLASS_IO)
        return OTF2_REGION_ROLE_FILE_IO;
    bool is_of_threads = function->kind == SONDE_KIND_THREAD || function->kind == SONDE_KIND_OPENMP;
    for (size_t i = 0; is_of_threads && i < SONDE_COUNT_OF(thread_roles); i++) {
        if (starts_with(function->name, thread_roles[i].name))
            return thread_roles[i].role;
    }
    return role_of_kind(function);
}

OTF2_Paradigm sonde_otf2_model_paradigm(unsigned model)
{
    static const OTF2_Paradigm paradigms[SONDE_MODEL_COUNT] = {
        [SONDE_MODEL_OPENCL] = OTF2_PARADIGM_OPENCL,   [SONDE_MODEL_CUDA] = OTF2_PARADIGM_CUDA,
        [SONDE_MODEL_HIP] = OTF2_PARADIGM_HIP,         [SONDE_MODEL_KOKKOS] = OTF2_PARADIGM_KOKKOS,
        [SONDE_MODEL_OPENACC] = OTF2_PARADIGM_OPENACC, [SONDE_MODEL_OPENMP] = OTF2_PARADIGM_OPENMP};
    return model && model < SONDE_MODEL_COUNT ? paradigms[model] : OTF2_PARADIGM_NONE;
}

/* A call's region does not tell its model, but its name does. */
static unsigned model_of_call(const char *name)
{
    static const struct {
        const char *start;
        enum sonde_device_model model;
    } starts[] = {{"cl", SONDE_MODEL_OPENCL},     {"cu", SONDE_MODEL_CUDA},
                  {"nccl", SONDE_MODEL_CUDA},     {"hip", SONDE_MODEL_HIP},
                  {"Kokkos", SONDE_MODEL_KOKKOS}, {"kokkos", SONDE_MODEL_KOKKOS},
                  {"acc", SONDE_MODEL_OPENACC},   {"omp", SONDE_MODEL_OPENMP}};
    for (size_t i = 0; i < SONDE_COUNT_OF(starts); i++) {
        if (starts_with(name, starts[i].start))
            return starts[i].model;
    }
    return 0;
}

static OTF2_Paradigm paradigm_of(const struct sonde_function *function)
{
    static const OTF2_Paradigm paradigms[SONDE_KIND_COUNT] = {
        [0] = OTF2_PARADIGM_SAMPLING,
        [SONDE_KIND_MPI] = OTF2_PARADIGM_MPI,
        [SONDE_KIND_THREAD] = OTF2_PARADIGM_PTHREAD,
        [SONDE_KIND_OPENMP] = OTF2_PARADIGM_OPENMP,
        [SONDE_KIND_USER] = OTF2_PARADIGM_USER,
        [SONDE_KIND_PARAMETER] = OTF2_PARADIGM_USER,
        [SONDE_KIND_FUNCTION] = OTF2_PARADIGM_COMPILER,
        [SONDE_KIND_SHMEM] = OTF2_PARADIGM_SHMEM,
        [SONDE_KIND_KOKKOS] = OTF2_PARADIGM_KOKKOS};
    if (function->kind == SONDE_KIND_DEVICE_API)
        return sonde_otf2_model_paradigm(model_of_call(function->name));
    bool has_own = function->kind < SONDE_KIND_COUNT && paradigms[function->kind];
    return has_own ? paradigms[function->kind] : OTF2_PARADIGM_NONE;
}

struct sonde_otf2_call *sonde_otf2_calls_of(const struct sonde_run *run)
{
    struct sonde_otf2_call *calls = sonde_calloc(run->function_count + 1, sizeof *calls);
    for (size_t id = 1; id < run->function_count; id++) {
        const struct sonde_function *function = &run->functions[id];
        for (size_t i = 0; i < SONDE_COUNT_OF(mpi_calls); i++) {
            if (sonde_function_acts_as(function, mpi_calls[i].stem))
                calls[id] = mpi_calls[i];
        }
        if (calls[id].role == OTF2_REGION_ROLE_UNKNOWN)
            calls[id].role = plain_role(function);
        calls[id].paradigm = paradigm_of(function);
        calls[id].fanout = sonde_fanout_of(function);
    }
    return calls;
}
