/* Reads the kernel's descriptions of file systems. Async-signal-safe. */
#ifndef SONDE_BASE_MOUNTS_H
#define SONDE_BASE_MOUNTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sonde_mount {
    const char *point, *type;
};

/* Finds the mount of an absolute path in the text of /proc/self/mounts, which it cuts up and which
 * the result points into. */
bool sonde_mount_find(char *table, const char *path, struct sonde_mount *mount);

/* Reads the attribute "lustre.lov". Of a layout in several parts, the first counts. */
bool sonde_lustre_stripes(const void *layout, size_t size, uint32_t *stripe_size,
                          uint32_t *stripe_count);

#endif
