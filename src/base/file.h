/* Files, for code that may run inside a measured process. These go straight to the kernel, so they
 * are not seen by wrappers (sonde's own or another tool's), are no cancellation points, and never
 * call malloc. They set errno on failure. */
#ifndef SONDE_BASE_FILE_H
#define SONDE_BASE_FILE_H

#include "base/compiler.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Formats a path. Fails if it is too long. */
bool sonde_path(char path[PATH_MAX], const char *format, ...) SONDE_PRINTF(2, 3);

/* The part after the last slash. */
const char *sonde_path_base(const char *path);

bool sonde_path_has_suffix(const char *path, const char *suffix);

/* Adds O_CLOEXEC, and O_NONBLOCK so that a FIFO in a file's place cannot stall the caller. */
int sonde_file_open(const char *path, int flags, mode_t mode);

/* Keeps errno. */
void sonde_file_close(int fd);

/* Reads exactly `size` bytes. Where the file ends before that, errno is ENODATA. */
bool sonde_file_read(int fd, void *bytes, size_t size, uint64_t offset);

/* These two fail with EFBIG where the limit on file sizes would raise SIGXFSZ. Reserving allots
 * disk blocks to a range past the end of the file. */
bool sonde_file_write(int fd, const void *bytes, size_t size, uint64_t offset);
bool sonde_file_reserve(int fd, uint64_t offset, uint64_t size);

/* flock, tried again when a signal interrupts it. */
bool sonde_file_lock(int fd, int operation);

/* Whether `path` still names the open file. */
bool sonde_file_is_at(int fd, const char *path);

/* Reads at most `size` - 1 bytes and ends them with NUL. Returns their number, or -1. */
ssize_t sonde_file_text(const char *path, char *text, size_t size);

/* Calls `visit` for the names in a directory, other than "." and "..", until it returns false.
 * Fails only if the directory cannot be read. */
bool sonde_directory_visit(const char *path, bool (*visit)(void *context, const char *name),
                           void *context);

#endif
