/* Records in host files, read in two steps so that several threads can unpack them. Nothing here
 * says what is wrong with a file: record/reader.h does. Private to the analysis. */
#ifndef SONDE_ANALYSIS_PACKED_H
#define SONDE_ANALYSIS_PACKED_H

#include "record/hostfile.h"

#include <stddef.h>

/* Where a record lies in its process's `file`. */
struct sonde_packed {
    struct sonde_section section;
    uint64_t offset; /* of the stored bytes */
};

/* The stored bytes, to be freed; or NULL. */
void *sonde_packed_read(const struct sonde_packed *packed, int fd);

/* The record, not yet checked, to be freed; or NULL. Frees `stored`, which may be NULL. */
struct sonde_rec_header *sonde_packed_open(const struct sonde_packed *packed, void *stored);

/* Tells whether a record that is read again is still the one that was checked. */
uint64_t sonde_record_digest(const struct sonde_rec_header *record, size_t size);

#endif
