#include "record/hostfile.h"

#include "base/hash.h"
#include "base/pages.h"
#include "record/check.h"
#include "record/codec.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

bool sonde_hostfile_path(char path[PATH_MAX], const char *run, const char *host)
{
    return sonde_path(path, "%s/%s" SONDE_HOSTFILE_SUFFIX, run, host);
}

uint64_t sonde_section_checksum(const struct sonde_section *section, const void *stored)
{
    uint64_t hash = sonde_hash_bytes(0, section, offsetof(struct sonde_section, checksum));
    return sonde_hash_bytes(hash, stored, section->stored_size);
}

void sonde_hostfile_write_start(struct sonde_atomic *file)
{
    struct sonde_hostfile_header header = {.version = SONDE_FORMAT_VERSION};
    memcpy(header.magic, SONDE_HOSTFILE_MAGIC, sizeof header.magic);
    sonde_atomic_write(file, &header, sizeof header);
}

void sonde_hostfile_write_section(struct sonde_atomic *file, const struct sonde_section *section,
                                  const void *stored)
{
    struct sonde_section sealed = *section;
    sealed.checksum = sonde_section_checksum(section, stored);
    sonde_atomic_write(file, &sealed, sizeof sealed);
    sonde_atomic_write(file, stored, section->stored_size);
}

void sonde_hostfile_write_checkpoint(struct sonde_atomic *file,
                                     const struct sonde_checkpoint *checkpoint)
{
    struct sonde_section section = {.type = SONDE_SECTION_CHECKPOINT,
                                    .size = sizeof *checkpoint,
                                    .stored_size = sizeof *checkpoint};
    sonde_hostfile_write_section(file, &section, checkpoint);
}

static void write_record(struct sonde_atomic *file, enum sonde_section_type type,
                         const struct sonde_rec_header *record, bool compress)
{
    void *frame = compress ? sonde_pages_alloc(record->size) : NULL;
    size_t frame_size = frame ? sonde_compress(frame, record->size, record, record->size) : 0;
    struct sonde_section section = {
        .type = type,
        .codec = frame_size ? SONDE_CODEC_ZSTD : SONDE_CODEC_RAW,
        .id = record->id,
        .size = record->size,
        .stored_size = frame_size ? frame_size : record->size,
    };
    sonde_hostfile_write_section(file, &section, frame_size ? frame : record);
    sonde_pages_free(frame, record->size);
}

void sonde_hostfile_write_record(struct sonde_atomic *file, const struct sonde_rec_header *record,
                                 bool compress)
{
    write_record(file, SONDE_SECTION_RECORD, record, compress);
}

void sonde_hostfile_write_running(struct sonde_atomic *file, const struct sonde_rec_header *record,
                                  bool compress)
{
    write_record(file, SONDE_SECTION_RUNNING, record, compress);
}

void sonde_hostfile_write_end(struct sonde_atomic *file)
{
    sonde_hostfile_write_section(file, &(struct sonde_section){.type = SONDE_SECTION_END}, "");
}

static bool read_start(struct sonde_hostfile *file, struct sonde_error *error)
{
    struct stat status;
    struct sonde_hostfile_header header;
    if (file->fd < 0 || fstat(file->fd, &status) != 0 ||
        !sonde_file_read(file->fd, &header, sizeof header, 0))
        return sonde_fail_to_read(file->path, error);
    if (memcmp(header.magic, SONDE_HOSTFILE_MAGIC, sizeof header.magic) != 0)
        return sonde_fail(error, "%s is not a sonde host file", file->path);
    file->size = (uint64_t)status.st_size;
    file->offset = sizeof header;
    return sonde_version_check(header.version, file->path, error);
}

bool sonde_hostfile_open(struct sonde_hostfile *file, const char *path, struct sonde_error *error)
{
    *file = (struct sonde_hostfile){.fd = sonde_file_open(path, O_RDONLY, 0), .path = path};
    if (read_start(file, error))
        return true;
    sonde_hostfile_close(file);
    return false;
}

static void drop_section(struct sonde_hostfile *file)
{
    sonde_pages_free(file->stored, file->section.stored_size + 1);
    file->stored = NULL;
}

static bool read_section(struct sonde_hostfile *file)
{
    struct sonde_section *section = &file->section;
    if (!sonde_file_read(file->fd, section, sizeof *section, file->offset))
        return false;
    uint64_t start = file->offset + sizeof *section;
    errno = ENODATA;
    if (start > file->size || section->stored_size > file->size - start)
        return false;
    file->offset = start + section->stored_size;
    file->stored = sonde_pages_alloc(section->stored_size + 1);
    errno = ENOMEM;
    return file->stored && sonde_file_read(file->fd, file->stored, section->stored_size, start);
}

bool sonde_hostfile_next(struct sonde_hostfile *file, struct sonde_error *error)
{
    drop_section(file);
    uint64_t offset = file->offset;
    if (!read_section(file)) {
        file->ended = true;
        return sonde_fail_to_read(file->path, error);
    }
    if (file->section.checksum != sonde_section_checksum(&file->section, file->stored)) {
        /* An empty section that is wrong is more likely a stretch of zeros than a section. */
        file->ended = file->offset == file->size || !file->section.stored_size;
        return sonde_fail(error, "%s is damaged: wrong checksum in the section at byte %" PRIu64,
                          file->path, offset);
    }
    file->ended = file->section.type == SONDE_SECTION_END;
    if (file->ended && file->offset != file->size)
        return sonde_fail(error, "%s is damaged: other data follows its end", file->path);
    return true;
}

static bool decode(const struct sonde_hostfile *file, void *output, struct sonde_error *error)
{
    const struct sonde_section *section = &file->section;
    if (section->codec == SONDE_CODEC_RAW && section->size == section->stored_size) {
        memcpy(output, file->stored, section->size);
        return true;
    }
    if (section->codec == SONDE_CODEC_ZSTD && !sonde_zstd_version())
        return sonde_fail(error, "cannot read %s without " SONDE_ZSTD_LIBRARY, file->path);
    return (section->codec == SONDE_CODEC_ZSTD &&
            sonde_decompress(output, section->size, file->stored, section->stored_size)) ||
           sonde_fail(error, "%s is damaged: a record cannot be decompressed", file->path);
}

struct sonde_rec_header *sonde_hostfile_record(const struct sonde_hostfile *file,
                                               struct sonde_error *error)
{
    size_t size = file->section.size;
    void *record = size <= SONDE_LARGEST_RECORD ? sonde_pages_alloc(size) : NULL;
    if (!record)
        sonde_fail(error, "cannot read %s: no room for a record of %zu bytes", file->path, size);
    else if (decode(file, record, error) && sonde_record_check(record, size, file->path, error))
        return record;
    sonde_pages_free(record, size);
    return NULL;
}

bool sonde_hostfile_checkpoint(const struct sonde_hostfile *file,
                               struct sonde_checkpoint *checkpoint)
{
    if (file->section.type != SONDE_SECTION_CHECKPOINT ||
        file->section.stored_size < sizeof *checkpoint)
        return false;
    memcpy(checkpoint, file->stored, sizeof *checkpoint);
    return true;
}

bool sonde_hostfile_is_checkpoint(const char *path)
{
    struct sonde_hostfile file;
    struct sonde_section first;
    struct sonde_error ignored;
    if (!sonde_hostfile_open(&file, path, &ignored))
        return false;
    bool found = sonde_file_read(file.fd, &first, sizeof first, file.offset) &&
                 first.type == SONDE_SECTION_CHECKPOINT;
    sonde_hostfile_close(&file);
    return found;
}

void sonde_hostfile_close(struct sonde_hostfile *file)
{
    drop_section(file);
    if (file->fd >= 0)
        sonde_file_close(file->fd);
    file->fd = -1;
}
