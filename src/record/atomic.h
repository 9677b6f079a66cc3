/* Replaces a file as a whole: readers, and a kill at any moment, find the old content or the new.
 *
 * The new content is written to PATH.tmp under a lock, so writers of one path take turns, and each
 * may build on what the last one left. Never calls malloc. */
#ifndef SONDE_RECORD_ATOMIC_H
#define SONDE_RECORD_ATOMIC_H

#include "base/diag.h"
#include "base/file.h"

struct sonde_atomic {
    int fd;
    int failure; /* the errno of the first write that failed, or 0 */
    bool locked; /* false where the file system has no locks: writers then do not take turns */
    uint64_t size;
    char path[PATH_MAX];
    char draft[PATH_MAX];
};

/* Waits for other writers of `path`. Success must be followed by a commit or a cancel. */
bool sonde_atomic_begin(struct sonde_atomic *file, const char *path, struct sonde_error *error);

/* Appends. A failure is reported by the commit. */
void sonde_atomic_write(struct sonde_atomic *file, const void *bytes, size_t size);

/* On failure the old content stays. */
bool sonde_atomic_commit(struct sonde_atomic *file, struct sonde_error *error);

void sonde_atomic_cancel(struct sonde_atomic *file);

/* All three steps in one. */
bool sonde_atomic_replace(const char *path, const void *bytes, size_t size,
                          struct sonde_error *error);

#endif
