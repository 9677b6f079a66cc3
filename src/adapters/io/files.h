/* The files that the process has used, by name. Nothing here calls malloc, and all of it is
 * async-signal-safe. The guard is busy. errno may change. */
#ifndef SONDE_ADAPTERS_IO_FILES_H
#define SONDE_ADAPTERS_IO_FILES_H

#include "record/format_io.h"

#include <stddef.h>

/* Never freed. */
struct sonde_io_file {
    uint32_t id;
    bool needs_place;       /* its file system has yet to be recorded */
    const void *last_mover; /* of its position; see positions.h */
};

/* As in openat. Without `path`, the file that `directory` itself has open. */
struct sonde_io_name {
    int directory;
    const char *path;
};

/* False if the record has no room even for the first entries. */
bool sonde_io_files_start(void);
void sonde_io_files_forget(void);

/* Stands for the names that lead to no file. */
struct sonde_io_file *sonde_io_no_file(void);

/* Both give NULL for a name in /proc, /sys or /dev. For one that is new the first adds a file, or
 * beyond the limit gives the one for all others; the second gives sonde_io_no_file. */
struct sonde_io_file *sonde_io_file_add(struct sonde_io_name name);
struct sonde_io_file *sonde_io_file_find(struct sonde_io_name name);

/* How many have been added. */
size_t sonde_io_file_count(void);

/* Records the file system of a file that `fd` has open, unless that has been done. */
void sonde_io_file_place(struct sonde_io_file *file, int fd, uint64_t device, uint32_t block_size);

/* Whether the path lies where the kernel keeps things that only look like files. */
bool sonde_io_path_is_pseudo(const char *path);

#endif
