#include "cli/doctor_companions.h"

#include "base/alloc.h"
#include "base/file.h"
#include "cli/doctor.h"
#include "cli/install.h"

#include <stdlib.h>
#include <unistd.h>

static void check(const char *library, const char *feature, const char *use)
{
    char *path = sonde_format("%.*ssonde/libsonde-%s.so", (int)(sonde_path_base(library) - library),
                              library, feature);
    char *lack = sonde_format("%s is missing", path);
    bool found = access(path, R_OK) == 0;
    sonde_doctor_line(feature, found, found ? use : lack);
    free(lack);
    free(path);
}

void sonde_doctor_companions(void)
{
    struct sonde_error error;
    char *library = sonde_find_library(&error);
    if (!library)
        return;
    check(library, "memory", "malloc, new, memkind, MPI's memory and the symmetric heap");
#ifdef __x86_64__
    check(library, "fpe", "exceptions of SSE and AVX; not those of long double");
#else
    sonde_doctor_line("fpe", false, "sonde traps floating-point exceptions only on x86-64");
#endif
    free(library);
}
