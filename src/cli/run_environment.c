#include "base/alloc.h"
#include "base/file.h"
#include "base/programs.h"
#include "cli/install.h"
#include "cli/run.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void prepend(const char *variable, const char *item)
{
    const char *old = getenv(variable);
    char *value = old && *old ? sonde_format("%s:%s", item, old) : sonde_strdup(item);
    setenv(variable, value, 1);
    free(value);
}

static void preload(const char *library)
{
    /* LD_PRELOAD is split at blanks; LD_LIBRARY_PATH is not. */
    if (strchr(library, ' ')) {
        const char *name = sonde_path_base(library);
        char *folder = sonde_format("%.*s", (int)(name - library - 1), library);
        prepend("LD_LIBRARY_PATH", folder);
        free(folder);
        library = name;
    }
    prepend("LD_PRELOAD", library);
    prepend(SONDE_PRELOAD_VARIABLE, library);
}

/* Wrappers that would cost something even while their feature is off have a library of their own.
 * Where it is missing, the report says so. */
static void preload_companion(const char *library, const char *feature)
{
    char *path = sonde_companion_of(library, feature);
    if (access(path, R_OK) == 0)
        preload(path);
    free(path);
}

void sonde_run_export(const char *library, const char *run, uint32_t features)
{
    unsetenv(SONDE_PRELOAD_VARIABLE);
    if (features & SONDE_FEATURE_MEMORY)
        preload_companion(library, "memory");
    if (features & SONDE_FEATURE_FPE)
        preload_companion(library, "fpe");
    preload(library);
    prepend("ASAN_OPTIONS", SONDE_ASAN_OPTION);
    setenv(SONDE_RUN_VARIABLE, run, 1);
}
