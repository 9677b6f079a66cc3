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
    {"*", "__libc_start_*", SONDE_FRAME_START},   {"*", "_start", SONDE_FRAME_SYSTEM},
    {"libc.so*", "*", SONDE_FRAME_SYSTEM},        {"libc-[0-9]*", "*", SONDE_FRAME_SYSTEM},
    {"libpthread[.-]*", "*", SONDE_FRAME_SYSTEM}, {"ld-*.so*", "*", SONDE_FRAME_SYSTEM},

    {"libsonde[._-]*", "*", SONDE_FRAME_HIDDEN},  {"libmpi.so*", "*", SONDE_FRAME_HIDDEN},
    {"libmpi_mpifh*", "*", SONDE_FRAME_HIDDEN},   {"libmpi_usempi*", "*", SONDE_FRAME_HIDDEN},
    {"libmpi_cxx*", "*", SONDE_FRAME_HIDDEN},     {"libmpi_java*", "*", SONDE_FRAME_HIDDEN},
    {"libmpi_abi*", "*", SONDE_FRAME_HIDDEN},     {"libmpi_ilp64*", "*", SONDE_FRAME_HIDDEN},
    {"libmpi_cray*", "*", SONDE_FRAME_HIDDEN},    {"libmpi_gnu*", "*", SONDE_FRAME_HIDDEN},
    {"libmpi_intel*", "*", SONDE_FRAME_HIDDEN},   {"libmpich*", "*", SONDE_FRAME_HIDDEN},
    {"libmpifort*", "*", SONDE_FRAME_HIDDEN},     {"libmpicxx*", "*", SONDE_FRAME_HIDDEN},
    {"libopen-*", "*", SONDE_FRAME_HIDDEN},       {"libmca_*", "*", SONDE_FRAME_HIDDEN},
    {"mca_*.so", "*", SONDE_FRAME_HIDDEN},        {"*/mpi4py/MPI.*", "*", SONDE_FRAME_HIDDEN},
    {"*", "MPI::*", SONDE_FRAME_HIDDEN},          {"*", "PMPI::*", SONDE_FRAME_HIDDEN},
};

enum sonde_frame_role sonde_frame_role(const char *module_path,
                                       const struct sonde_location *location)
{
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
