#include "record/check.h"

#include "base/pages.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

bool sonde_version_check(uint64_t version, const char *path, struct sonde_error *error)
{
    if (version > SONDE_FORMAT_VERSION)
        return sonde_fail(error,
                          "%s has format version %" PRIu64 ", newer than the version %d that this "
                          "sonde reads",
                          path, version, SONDE_FORMAT_VERSION);
    return version || sonde_fail(error, "%s is damaged: it has no format version", path);
}

bool sonde_header_check(const struct sonde_rec_header *header, const char *path,
                        struct sonde_error *error)
{
    if (memcmp(header->magic, SONDE_RECORD_MAGIC, sizeof header->magic) != 0)
        return sonde_fail(error, "%s is not a sonde record", path);
    if (!sonde_version_check(header->version, path, error))
        return false;
    if (header->header_size < sizeof *header || header->header_size > header->size ||
        header->size > SONDE_LARGEST_RECORD || header->header_size % 8 || header->size % 8)
        return sonde_fail(error, "%s is damaged: a record's size is impossible", path);
    return true;
}

bool sonde_record_check(const struct sonde_rec_header *header, size_t size, const char *path,
                        struct sonde_error *error)
{
    if (size < sizeof *header || header->size != size)
        return sonde_fail(error, "%s is damaged: a record's size is wrong", path);
    if (!sonde_header_check(header, path, error))
        return false;
    for (size_t offset = header->header_size; offset < size;) {
        const struct sonde_rec_entry *entry = (const void *)((const char *)header + offset);
        if (!entry->words || entry->words > (size - offset) / 8)
            return sonde_fail(error, "%s is damaged: the entry at byte %zu has a wrong length",
                              path, offset);
        offset += (size_t)entry->words * 8;
    }
    return true;
}

void sonde_record_free(struct sonde_rec_header *header)
{
    if (header)
        sonde_pages_free(header, header->size);
}

bool sonde_fail_to_read(const char *path, struct sonde_error *error)
{
    if (errno == ENODATA)
        return sonde_fail(error, "%s is truncated", path);
    return sonde_fail(error, "cannot read %s: %s", path, strerror(errno));
}
