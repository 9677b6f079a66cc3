/* The text file that makes a directory a run. See docs/format.md. Never calls malloc. */
#ifndef SONDE_RECORD_MANIFEST_H
#define SONDE_RECORD_MANIFEST_H

#include "base/diag.h"

#include <stdint.h>

#define SONDE_MANIFEST "manifest"

struct sonde_manifest {
    int64_t started; /* seconds since 1970 */
    uint64_t job;    /* only this job's processes may join the run */
    char command[1024];
};

/* Fails, with errno set, if there is a manifest already (EEXIST) or none can be written. */
bool sonde_manifest_create(const char *run, const struct sonde_manifest *manifest);

/* Fails if `run` is missing, is not a run directory, or is of a newer format. Unless it is NULL,
 * `listed` is called with the name of each file that the manifest lists. */
bool sonde_manifest_read(const char *run, struct sonde_manifest *manifest,
                         void (*listed)(void *context, const char *name), void *context,
                         struct sonde_error *error);

/* Lists the present host files in the manifest, so that a reader notices when one goes missing. */
bool sonde_manifest_list_files(const char *run, struct sonde_error *error);

#endif
