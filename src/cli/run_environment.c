#include "base/alloc.h"
#include "base/file.h"
#include "base/option_table.h"
#include "cli/run.h"
#include "record/atomic.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define METRIC_PREFIX "SCOREP_METRIC_"

static void prepend(const char *variable, const char *item, const char *separator)
{
    const char *old = getenv(variable);
    char *value = old && *old ? sonde_format("%s%s%s", item, separator, old) : sonde_strdup(item);
    setenv(variable, value, 1);
    free(value);
}

static void preload(const char *library)
{
    /* LD_PRELOAD is split at blanks; LD_LIBRARY_PATH is not. */
    if (strchr(library, ' ')) {
        const char *name = sonde_path_base(library);
        char *folder = sonde_format("%.*s", (int)(name - library - 1), library);
        prepend("LD_LIBRARY_PATH", folder, ":");
        free(folder);
        library = name;
    }
    prepend("LD_PRELOAD", library, ":");
}

/* Wrappers that would cost something even while their feature is off have a library of their own.
 * Where it is missing, the report says so. */
static void preload_companion(const char *library, const char *feature)
{
    int folder = (int)(sonde_path_base(library) - library);
    char *path = sonde_format("%.*ssonde/libsonde-%s.so", folder, library, feature);
    if (access(path, R_OK) == 0)
        preload(path);
    free(path);
}

void sonde_run_export(const char *library, const char *run, uint32_t features)
{
    if (features & SONDE_FEATURE_MEMORY)
        preload_companion(library, "memory");
    if (features & SONDE_FEATURE_FPE)
        preload_companion(library, "fpe");
    preload(library);
    /* Otherwise a program built with ASan refuses to start behind a preloaded library. */
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0", ":");
    setenv(SONDE_RUN_VARIABLE, run, 1);
}

/* Open MPI refuses -x flags beside mca_base_env_list, but takes them beside a file of further -x
 * flags. So the list is used only where the user has chosen it. */
#define LIST_VARIABLE "OMPI_MCA_mca_base_env_list"

static void forward(struct sonde_atomic *file, const char *variable)
{
    if (!getenv(variable))
        return;
    const char *separator = getenv(LIST_VARIABLE "_delimiter");
    char *line = sonde_format("-x %s\n", variable);
    if (file)
        sonde_atomic_write(file, line, strlen(line));
    else
        prepend(LIST_VARIABLE, variable, separator ? separator : ";");
    free(line);
}

/* Each metric plugin has a variable of its own. */
static void forward_plugin_settings(struct sonde_atomic *file)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    for (size_t i = 0; environ[i]; i++) {
        size_t length = strspn(environ[i], letters);
        if (strncmp(environ[i], METRIC_PREFIX, strlen(METRIC_PREFIX)) != 0 ||
            environ[i][length] != '=')
            continue;
        char *name = sonde_format("%.*s", (int)length, environ[i]);
        forward(file, name);
        free(name);
    }
}

static void forward_all(struct sonde_atomic *file)
{
    char variable[SONDE_VARIABLE_SIZE];
    const char *preload = getenv("LD_PRELOAD");
    if (preload && preload[0] != '/')
        forward(file, "LD_LIBRARY_PATH");
    forward(file, "LD_PRELOAD");
    forward(file, "ASAN_OPTIONS");
    forward(file, SONDE_RUN_VARIABLE);
    forward(file, "SONDE_SYSFS");
    for (const struct sonde_option *option = sonde_option_table; option->name; option++)
        forward(file, sonde_option_variable(option, variable));
    for (const struct sonde_foreign_variable *row = sonde_foreign_variables; row->name; row++) {
        if (strncmp(row->name, METRIC_PREFIX, strlen(METRIC_PREFIX)) != 0)
            forward(file, row->name);
    }
    forward_plugin_settings(file);
}

char *sonde_run_forward(const char *run)
{
    if (getenv(LIST_VARIABLE)) {
        forward_all(NULL);
        return NULL;
    }
    char *path = sonde_format("%s/.open-mpi", run);
    struct sonde_atomic file;
    struct sonde_error ignored;
    if (!strpbrk(path, ",: ") && sonde_atomic_begin(&file, path, &ignored)) {
        forward_all(&file);
        if (sonde_atomic_commit(&file, &ignored))
            prepend("OMPI_MCA_mca_base_envar_file_prefix", path, ",");
    }
    return path;
}
