/* The places that a run's files are in. Never calls malloc. */
#ifndef SONDE_RECORD_FILESYSTEM_H
#define SONDE_RECORD_FILESYSTEM_H

#include <stdbool.h>
#include <stdint.h>

/* The name of a network file system with this statfs type, or NULL for a local one. */
const char *sonde_network_filesystem(uint32_t type);

/* The same for the file system that holds `path`. */
const char *sonde_network_filesystem_at(const char *path);

/* Whether what is left of the file's disk belongs to the program. Async-signal-safe. */
bool sonde_disk_is_nearly_full(int fd);

/* Whether `path` is a symbolic link that is neither this user's nor root's. */
bool sonde_is_foreign_link(const char *path);

/* Removes the files in `folder` whose names begin with `prefix`. */
void sonde_remove_files(const char *folder, const char *prefix);

#endif
