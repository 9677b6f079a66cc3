/* Paradigms and roles, by which Cube's tools and scorep-score sort regions. */
#include "export/cubex/cube.h"

#include <fnmatch.h>

struct naming {
    const char *pattern, *name;
};

static const char *named(const struct naming *namings, const char *function, const char *usual)
{
    while (namings->pattern && fnmatch(namings->pattern, function, 0) != 0)
        namings++;
    return namings->pattern ? namings->name : usual;
}

const char *sonde_cube_paradigm(const struct sonde_function *function, struct sonde_cube_work work)
{
    static const char *const by_model[SONDE_MODEL_COUNT] = {
        "unknown", "opencl", "cuda", "hip", "kokkos", "openacc", "openmp target"};
    static const struct naming models[] = {
        {"cu*", "cuda"},
        {"hip*", "hip"},
        {"cl[A-Z]*", "opencl"},
        {"acc*", "openacc"},
        {"omp*", "openmp target"},
        {"[Kk]okkos*", "kokkos"},
        {0},
    };
    switch ((enum sonde_region_kind)function->kind) {
    case SONDE_KIND_MPI:
        return "mpi";
    case SONDE_KIND_THREAD:
        return "pthread";
    case SONDE_KIND_OPENMP:
        return "openmp";
    case SONDE_KIND_USER:
    case SONDE_KIND_PARAMETER:
        return "user";
    case SONDE_KIND_FUNCTION:
        return "compiler";
    case SONDE_KIND_LIBRARY:
        return "libwrap";
    case SONDE_KIND_IO:
        return "io";
    case SONDE_KIND_MEMORY:
        return "memory";
    case SONDE_KIND_SHMEM:
        return "shmem";
    case SONDE_KIND_DEVICE_API:
        return named(models, function->name, "unknown");
    case SONDE_KIND_DEVICE:
        return by_model[work.model < SONDE_MODEL_COUNT ? work.model : 0];
    case SONDE_KIND_KOKKOS:
        return "kokkos";
    case SONDE_KIND_COUNT:
        break;
    }
    return function->node_kind == SONDE_NODE_FRAME ? "sampling" : "measurement";
}

static const char *collective_role(const char *name)
{
    static const struct naming roles[] = {
        {"*[bB]arrier*", "barrier"}, {"*[aA]ll[gtr]*", "all2all"}, {"*educe_scatter*", "all2all"},
        {"*[bB]cast*", "one2all"},   {"*broadcast*", "one2all"},   {"*[sS]catter*", "one2all"},
        {"MPI*educe*", "all2one"},   {"*[gG]ather*", "all2one"},   {0},
    };
    return named(roles, name, "other collective");
}

static const char *communication_role(const struct sonde_function *function)
{
    static const struct naming accesses[] = {
        {"MPI_Win_*", "function"},
        {"*ccumulate*", "atomic"},
        {"*_and_*", "atomic"},
        {"*_atomic_*", "atomic"},
        {0},
    };
    static const struct naming files[] = {
        {"*read*", "file io"}, {"*write*", "file io"}, {"*sync*", "file io"}, {0}};
    switch (function->call_class) {
    case SONDE_CLASS_P2P:
        return "point2point";
    case SONDE_CLASS_COLLECTIVE:
        return collective_role(function->name);
    case SONDE_CLASS_RMA:
        return named(accesses, function->name, "rma");
    case SONDE_CLASS_IO:
        return named(files, function->name, "file io metadata");
    default:
        return "function";
    }
}

const char *sonde_cube_role(const struct sonde_function *function, struct sonde_cube_work work)
{
    static const struct naming threads[] = {
        {"omp parallel*", "parallel"},
        {"omp closing barrier*", "implicit barrier"},
        {"omp barrier*", "barrier"},
        {"omp for*", "loop"},
        {"omp sections*", "sections"},
        {"omp single*", "single"},
        {"omp critical*", "critical"},
        {"omp atomic*", "atomic"},
        {"omp ordered*", "ordered"},
        {"omp task[wgl]*", "taskwait"},
        {"omp task*", "task"},
        {"omp idle*", "artificial"},
        {"pthread_create", "thread create"},
        {"pthread_join", "thread wait"},
        {0},
    };
    switch (function->kind) {
    case 0:
        return function->node_kind == SONDE_NODE_FRAME ? "function" : "artificial";
    case SONDE_KIND_MPI:
    case SONDE_KIND_SHMEM:
        return communication_role(function);
    case SONDE_KIND_THREAD:
    case SONDE_KIND_OPENMP:
        return named(threads, function->name, "wrapper");
    case SONDE_KIND_FUNCTION:
        return "function";
    case SONDE_KIND_IO:
        return "file io";
    case SONDE_KIND_DEVICE:
        if (work.type == SONDE_WORK_ALLOCATION)
            return "allocate";
        return work.type == SONDE_WORK_KERNEL ? "kernel" : "data transfer";
    default:
        return sonde_kind_is_stretch(function->kind) ? "code" : "wrapper";
    }
}
