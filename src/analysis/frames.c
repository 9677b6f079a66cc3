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
    {"*/sonde/mpi-*.so", "*", SONDE_FRAME_SONDE},
    {"*", "sonde_[fs]_*_", SONDE_FRAME_SONDE},   /* libsonde_annotate.a */
    {"*", "__sonde_enter__", SONDE_FRAME_SONDE}, /* adapters/functions/relay.s */
    {"*", "__return__", SONDE_FRAME_SONDE},
    {"*/sonde/opencl.so", "*", SONDE_FRAME_SONDE},

    {"libgomp[.-]*", "*", SONDE_FRAME_OPENMP},
    {"libomp[.-]*", "*", SONDE_FRAME_OPENMP},
    {"libomp5*", "*", SONDE_FRAME_OPENMP},
    {"libiomp5*", "*", SONDE_FRAME_OPENMP},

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

enum sonde_frame_role sonde_frame_role(const char *module_path,
                                       const struct sonde_location *location)
{
    if (location->file && fnmatch("*/sonde/annotate.h", location->file, 0) == 0)
        return SONDE_FRAME_SONDE;
    const char *slash = strrchr(module_path, '/');
    const char *name = slash ? slash + 1 : module_path;
    for (size_t i = 0; i < SONDE_COUNT_OF(rules); i++) {
        const struct rule *rule = &rules[i];
        if (fnmatch(rule->file, rule->file[0] == '*' ? module_path : name, 0) == 0 &&
            fnmatch(rule->function, location->function, 0) == 0)
            return rule->role;
    }
    return SONDE_FRAME_SHOWN;
}

bool sonde_module_is_opaque(const char *module_path)
{
    return fnmatch("*/lib[cm].so*", module_path, 0) == 0;
}
