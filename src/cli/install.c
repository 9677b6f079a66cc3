#include "cli/install.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/programs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

char *sonde_find_library(struct sonde_error *error)
{
    const char *chosen = getenv("SONDE_LIBRARY");
    char self[PATH_MAX] = "";
    char path[PATH_MAX] = "../lib/libsonde.so";
    if (chosen && *chosen)
        sonde_path(path, "%s", chosen);
    else if (realpath("/proc/self/exe", self))
        sonde_path(path, "%.*s../lib/libsonde.so", (int)(sonde_path_base(self) - self), self);
    char *library = realpath(path, NULL);
    if (!library)
        sonde_fail(error, "cannot find the library %s: %s", path, strerror(errno));
    return library;
}

char *sonde_beside_library(const char *library, const char *file)
{
    return sonde_format("%.*s%s", (int)(sonde_path_base(library) - library), library, file);
}

char *sonde_companion_of(const char *library, const char *feature)
{
    char file[PATH_MAX];
    sonde_path(file, "sonde/libsonde-%s.so", feature);
    return sonde_beside_library(library, file);
}

char *sonde_find_program(const char *name)
{
    char path[PATH_MAX];
    return sonde_program_path(name, path) ? sonde_strdup(path) : NULL;
}
