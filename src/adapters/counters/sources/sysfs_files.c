#include "adapters/counters/sources/sysfs_files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *sonde_sysfs_root(void)
{
    static char root[PATH_MAX];
    if (!root[0]) {
        const char *given = getenv("SONDE_SYSFS");
        sonde_path(root, "%s", given && *given ? given : "/sys");
    }
    return root;
}

bool sonde_sysfs_text(const char *folder, const char *name, char *text, size_t size)
{
    char path[PATH_MAX];
    if (!sonde_path(path, "%s/%s", folder, name) || sonde_file_text(path, text, size) < 0)
        return false;
    text[strcspn(text, "\n")] = '\0';
    return true;
}

bool sonde_sysfs_number(const char *folder, const char *name, uint64_t *number)
{
    char text[32];
    if (!sonde_sysfs_text(folder, name, text, sizeof text))
        return false;
    char *end = NULL;
    *number = strtoull(text, &end, 10);
    errno = ENODATA;
    return text[0] >= '0' && text[0] <= '9' && !*end;
}
