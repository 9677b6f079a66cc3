/* What a file lies on. Async-signal-safe; the functions on mounts need the caller's lock. */
#ifndef SONDE_ADAPTERS_IO_FILE_SYSTEMS_H
#define SONDE_ADAPTERS_IO_FILE_SYSTEMS_H

#include "base/arena.h"

#include <stdint.h>

/* Both are empty where unknown. */
struct sonde_io_mount {
    const char *type, *point;
};

struct sonde_io_stripes {
    uint32_t size, count;
};

/* NULL for a device that has not been learnt. */
const struct sonde_io_mount *sonde_io_mount_known(uint64_t device);

/* Finds the mount of `path`, which has no links, and remembers it as the device's. Never NULL. */
const struct sonde_io_mount *sonde_io_mount_learn(uint64_t device, const char *path,
                                                  struct sonde_arena *arena);

void sonde_io_file_systems_forget(void);

/* Zero, unless the file is on Lustre. */
struct sonde_io_stripes sonde_io_stripes_of(const struct sonde_io_mount *mount, int fd);

#endif
