#include "analysis/frames.h"

#include "base/compiler.h"

#include <fnmatch.h>
#include <string.h>

/* The patterns are narrow, since a program's own libmpiutils.so must stay in its paths. */
static const struct rule {
    const char *file; /* the binary's name without its folder, or the whole path after a '*' */
    const char *function;
    enum sonde_frame_role role;
} rules[] = {
    {"*", "__libc_start_*", SONDE_FRAME_START},
    {"*", "_start", SONDE_FRAME_SYSTEM},
    {"libc.so*", "*", SONDE_FRAME_SYSTEM},
    {"libc-[0-9]*", "*", SONDE_FRAME_SYSTEM},
    {"libpthread[.-]*", "*", SONDE_FRAME_SYSTEM},
    {"ld-*.so*", "*", SONDE_FRAME_SYSTEM},

    {"linux-vdso*", "*", SONDE_FRAME_SUPPORT},
    {"?vdso?", "*", SONDE_FRAME_SUPPORT},
    {"libuc[mpst][._]*", "*", SONDE_FRAME_SUPPORT},
    {"libfabric*", "*", SONDE_FRAME_SUPPORT},
    {"libpsm*", "*", SONDE_FRAME_SUPPORT},
    {"libibverbs*", "*", SONDE_FRAME_SUPPORT},
    {"libpmi[x2.]*", "*", SONDE_FRAME_SUPPORT},
    {"libevent*", "*", SONDE_FRAME_SUPPORT},
    {"libhwloc*", "*", SONDE_FRAME_SUPPORT},

    {"libsonde[._-]*", "*", SONDE_FRAME_SONDE},
    {"*", "sonde_[fs]_*_", SONDE_FRAME_SONDE},   /* libsonde_annotate.a */
    {"*", "__sonde_enter__", SONDE_FRAME_SONDE}, /* adapters/functions/relay.s */
    {"*", "__return__", SONDE_FRAME_SONDE},
    {"*/lib/sonde/*.so", "*", SONDE_FRAME_SONDE},

    {"libgomp[.-]*", "*", SONDE_FRAME_OPENMP},
    {"libomp[.-]*", "*", SONDE_FRAME_OPENMP},
    {"libomp5*", "*", SONDE_FRAME_OPENMP},
    {"libiomp5*", "*", SONDE_FRAME_OPENMP},
    {"libomptarget*", "*", SONDE_FRAME_OPENMP},

    {"libcuda[.-]*", "*", SONDE_FRAME_DEVICE},
    {"libcudart[.-]*", "*", SONDE_FRAME_DEVICE},
    {"libcupti[.-]*", "*", SONDE_FRAME_DEVICE},
    {"libnccl[.-]*", "*", SONDE_FRAME_DEVICE},
    {"libnvToolsExt[.-]*", "*", SONDE_FRAME_DEVICE},
    {"libamdhip64[.-]*", "*", SONDE_FRAME_DEVICE},
    {"libhsa-runtime64[.-]*", "*", SONDE_FRAME_DEVICE},
    {"libOpenCL[.-]*", "*", SONDE_FRAME_DEVICE},
    {"libpocl[.-]*", "*", SONDE_FRAME_DEVICE},
    {"*", "__cudart[0-9]*", SONDE_FRAME_DEVICE},
    {"*", "libcudart_static_*", SONDE_FRAME_DEVICE},
    {"*", "__device_stub__*", SONDE_FRAME_DEVICE},
    {"*", "__cudaLaunchKernel*", SONDE_FRAME_DEVICE},
    {"*", "nvtxRange[PSE]*", SONDE_FRAME_DEVICE},
    {"*", "nvtxDomainRange[PSE]*", SONDE_FRAME_DEVICE},
    {"*", "nvtx3::*", SONDE_FRAME_DEVICE},

    {"libkokkoscore[.-]*", "*", SONDE_FRAME_KOKKOS},
    {"libtrilinos_kokkoscore[.-]*", "*", SONDE_FRAME_KOKKOS},

    {"libmpi.so*", "*", SONDE_FRAME_MPI},
    {"libmpi_mpifh*", "*", SONDE_FRAME_MPI},
    {"libmpi_usempi*", "*", SONDE_FRAME_MPI},
    {"libmpi_cxx*", "*", SONDE_FRAME_MPI},
    {"libmpi_java*", "*", SONDE_FRAME_MPI},
    {"libmpi_abi*", "*", SONDE_FRAME_MPI},
    {"libmpi_ilp64*", "*", SONDE_FRAME_MPI},
    {"libmpi_cray*", "*", SONDE_FRAME_MPI},
    {"libmpi_gnu*", "*", SONDE_FRAME_MPI},
    {"libmpi_intel*", "*", SONDE_FRAME_MPI},
    {"libmpich*", "*", SONDE_FRAME_MPI},
    {"libmpifort*", "*", SONDE_FRAME_MPI},
    {"libmpicxx*", "*", SONDE_FRAME_MPI},
    {"libopen-*", "*", SONDE_FRAME_MPI},
    {"libmca_*", "*", SONDE_FRAME_MPI},
    {"mca_*.so", "*", SONDE_FRAME_MPI},
    {"*/mpi4py/MPI.*", "*", SONDE_FRAME_MPI},
    {"*", "MPI::*", SONDE_FRAME_MPI},
    {"*", "PMPI::*", SONDE_FRAME_MPI},
};

/* Every frame is held against every rule, and most of them need no fnmatch. */
static bool matches(const char *pattern, const char *text)
{
    if (pattern[0] == '*' && !pattern[1])
        return true;
    size_t plain = strcspn(pattern, "*?[");
    return strncmp(pattern, text, plain) == 0 && fnmatch(pattern, text, 0) == 0;
}

/* `patterns` ends with NULL. */
static bool matches_any(const char *const *patterns, const char *text)
{
    while (*patterns && !matches(*patterns, text))
        patterns++;
    return *patterns;
}

/* Past the return type, which the name of a function template starts with. */
static const char *qualified_name(const char *function)
{
    const char *name = function;
    int depth = 0;
    for (const char *c = function; *c && (depth || *c != '('); c++) {
        depth += (*c == '<') - (*c == '>');
        if (*c == ' ' && !depth)
            name = c + 1;
    }
    return name;
}

/* Kokkos is mostly compiled into the program. Its views' elements and its reducers are the
 * program's work, and stay. */
static bool dispatches_for_kokkos(const struct sonde_location *location)
{
    static const char *const functions[] = {"Kokkos::parallel_*",
                                            "Kokkos::Impl::Parallel*",
                                            "Kokkos::Tools::*",
                                            "Kokkos::Profiling::*",
                                            "Kokkos::deep_copy*",
                                            "Kokkos::fence*",
                                            "Kokkos::View<*>::View[<(]*",
                                            "Kokkos::Impl::*allocate*",
                                            "Kokkos::Impl::SharedAllocation*",
                                            "Kokkos::Impl::ViewValueFunctor*",
                                            NULL};
    /* A template that is made for a lambda may have only a plain name. */
    static const char *const files[] = {"*/Kokkos_*Parallel*.hpp", "*/Kokkos_Serial.hpp",
                                        "*/Kokkos_Profiling.hpp", "*/Kokkos_Tools*.hpp", NULL};
    return (location->file && matches_any(files, location->file)) ||
           (strstr(location->function, "Kokkos::") &&
            matches_any(functions, qualified_name(location->function)));
}

/* nvcc links the runtime into the program, where only its lack of lines tells its functions from a
 * program's own with such names. */
static bool is_static_cuda(const struct sonde_location *location)
{
    return fnmatch("cuda[A-Z]*", location->function, 0) == 0 &&
           (!location->file || fnmatch("*/cuda_runtime.h", location->file, 0) == 0);
}

enum sonde_frame_role sonde_frame_role(const char *module_path,
                                       const struct sonde_location *location)
{
    if (location->file && fnmatch("*/sonde/annotate.h", location->file, 0) == 0)
        return SONDE_FRAME_SONDE;
    const char *slash = strrchr(module_path, '/');
    const char *name = slash ? slash + 1 : module_path;
    for (size_t i = 0; i < SONDE_COUNT_OF(rules); i++) {
        const struct rule *rule = &rules[i];
        if (matches(rule->file, rule->file[0] == '*' ? module_path : name) &&
            matches(rule->function, location->function))
            return rule->role;
    }
    if (is_static_cuda(location))
        return SONDE_FRAME_DEVICE;
    return dispatches_for_kokkos(location) ? SONDE_FRAME_KOKKOS : SONDE_FRAME_SHOWN;
}

bool sonde_module_is_opaque(const char *module_path)
{
    return fnmatch("*/lib[cm].so*", module_path, 0) == 0;
}
