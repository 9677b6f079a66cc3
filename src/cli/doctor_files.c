/* The features that need only their files to be in this install. */
#include "cli/doctor.h"
#include "cli/install.h"

#include <stdlib.h>
#include <unistd.h>

static void check_file(const char *name, const char *file, const char *use, const char *lack)
{
    struct sonde_error error;
    char *library = sonde_find_library(&error);
    if (!library)
        return;
    char *path = sonde_beside_library(library, file);
    bool found = access(path, R_OK) == 0;
    sonde_fail(&error, "%s is missing", path);
    sonde_doctor_line(name, found, found ? use : lack ? lack : error.text);
    free(path);
    free(library);
}

void sonde_doctor_annotations(void)
{
    check_file("instrumentation", "sonde/relay.s",
               "sonde cc, and code built with -finstrument-functions", NULL);
    check_file("annotations", "../include/sonde/annotate.h",
               "C, C++, Fortran, Python, and Score-P's macros", "their headers are not installed");
    check_file("Fortran module", "../include/sonde/fortran/sonde.mod", "for gfortran",
               "sonde was built without gfortran; compile include/sonde/fortran/sonde.f90");
}

void sonde_doctor_companions(void)
{
    check_file("memory", "sonde/libsonde-memory.so",
               "malloc, new, memkind, MPI's memory and the symmetric heap", NULL);
#ifdef __x86_64__
    check_file("fpe", "sonde/libsonde-fpe.so",
               "exceptions of SSE and AVX; not those of long double", NULL);
#else
    sonde_doctor_line("fpe", false, "sonde traps floating-point exceptions only on x86-64");
#endif
}
