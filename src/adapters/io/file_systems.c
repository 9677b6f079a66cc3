#include "adapters/io/file_systems.h"

#include "base/file.h"
#include "base/map.h"
#include "base/mounts.h"
#include "base/pages.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOUNT_TABLE_BYTES = 1 << 20,
    LAYOUT_BYTES = 1 << 16 /* the most that an extended attribute holds */
};

static struct sonde_map mounts; /* by device */

const struct sonde_io_mount *sonde_io_mount_known(uint64_t device)
{
    return (const struct sonde_io_mount *)sonde_map_get(&mounts, device, 0);
}

static const char *keep(struct sonde_arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = sonde_arena_alloc(arena, size);
    return copy ? memcpy(copy, text, size) : "";
}

const struct sonde_io_mount *sonde_io_mount_learn(uint64_t device, const char *path,
                                                  struct sonde_arena *arena)
{
    static const struct sonde_io_mount unknown = {"", ""};
    struct sonde_io_mount *mount = sonde_arena_alloc(arena, sizeof *mount);
    if (!mount)
        return &unknown;
    *mount = unknown;
    char *table = sonde_pages_alloc(MOUNT_TABLE_BYTES);
    struct sonde_mount found;
    if (table && sonde_file_text("/proc/self/mounts", table, MOUNT_TABLE_BYTES) > 0 &&
        sonde_mount_find(table, path, &found))
        *mount = (struct sonde_io_mount){keep(arena, found.type), keep(arena, found.point)};
    sonde_pages_free(table, MOUNT_TABLE_BYTES);
    sonde_map_put(&mounts, device, 0, (uintptr_t)mount);
    return mount;
}

void sonde_io_file_systems_forget(void)
{
    mounts = (struct sonde_map){0};
}

struct sonde_io_stripes sonde_io_stripes_of(const struct sonde_io_mount *mount, int fd)
{
    struct sonde_io_stripes stripes = {0};
    void *layout = strcmp(mount->type, "lustre") == 0 ? sonde_pages_alloc(LAYOUT_BYTES) : NULL;
    if (!layout)
        return stripes;
    long size = syscall(SYS_fgetxattr, (long)fd, "lustre.lov", layout, (long)LAYOUT_BYTES);
    if (size > 0)
        sonde_lustre_stripes(layout, (size_t)size, &stripes.size, &stripes.count);
    sonde_pages_free(layout, LAYOUT_BYTES);
    return stripes;
}
