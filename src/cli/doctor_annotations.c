/* Which of the parts that annotated programs are built with are in this install. */
#include "base/alloc.h"
#include "cli/doctor.h"
#include "cli/install.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void sonde_doctor_annotations(void)
{
    static const struct {
        const char *name, *file, *finding, *lack;
    } parts[] = {
        {"annotations", "../include/sonde/annotate.h",
         "C, C++, Fortran, Python, and Score-P's macros", "their headers are not installed"},
        {"Fortran module", "../include/sonde/fortran/sonde.mod", "for gfortran",
         "sonde was built without gfortran; compile include/sonde/fortran/sonde.f90"},
    };
    struct sonde_error error;
    char *folder = sonde_find_library(&error);
    char *slash = folder ? strrchr(folder, '/') : NULL;
    for (size_t i = 0; slash && i < SONDE_COUNT_OF(parts); i++) {
        char *path = sonde_format("%.*s/%s", (int)(slash - folder), folder, parts[i].file);
        bool is_there = access(path, R_OK) == 0;
        sonde_doctor_line(parts[i].name, is_there, is_there ? parts[i].finding : parts[i].lack);
        free(path);
    }
    free(folder);
}
