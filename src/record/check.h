/* Checks on what was read from a run's files. Each failure names the file and the cause. */
#ifndef SONDE_RECORD_CHECK_H
#define SONDE_RECORD_CHECK_H

#include "base/diag.h"
#include "record/format.h"

#include <stddef.h>

/* No record is larger, whatever a damaged length may claim. */
#define SONDE_LARGEST_RECORD (UINT64_C(1) << 30)

/* Whether a file of this format version can be read. */
bool sonde_version_check(uint64_t version, const char *path, struct sonde_error *error);

/* Whether this starts a record of this format and of a possible size. */
bool sonde_header_check(const struct sonde_rec_header *header, const char *path,
                        struct sonde_error *error);

/* Whether `size` bytes are a record whose entries tile it exactly. */
bool sonde_record_check(const struct sonde_rec_header *header, size_t size, const char *path,
                        struct sonde_error *error);

/* Releases a checked record that was loaded from a file. NULL is ignored. */
void sonde_record_free(struct sonde_rec_header *header);

/* Explains the errno that sonde_file_open or sonde_file_read left, and returns false. */
bool sonde_fail_to_read(const char *path, struct sonde_error *error);

#endif
