#include "cli/install.h"

#include "base/alloc.h"
#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static bool is_executable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = EISDIR;
    return !S_ISDIR(status.st_mode) && access(path, X_OK) == 0;
}

char *sonde_find_program(const char *name)
{
    if (strchr(name, '/'))
        return is_executable(name) ? sonde_strdup(name) : NULL;
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin"; folder;) {
        int length = (int)strcspn(folder, ":");
        char *path = sonde_format("%.*s%s%s", length, folder, length ? "/" : "", name);
        if (is_executable(path))
            return path;
        free(path);
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    errno = ENOENT;
    return NULL;
}
