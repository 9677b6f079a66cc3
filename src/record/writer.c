#include "record/writer.h"

#include "base/pages.h"
#include "record/filesystem.h"
#include "record/live.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    CACHE_LINE = 64,
    SMALLEST_CHUNK = 16 * 1024,
    LARGEST_CHUNK = 1024 * 1024,
};

/* The whole limit is mapped at once, past the end of the file, so entries never move. Only the
 * part whose disk blocks are reserved is ever touched. */
struct sonde_writer {
    struct sonde_rec_header *header;
    size_t limit;
    size_t reserved;
    size_t used; /* including the entry that is not yet published */
    bool cannot_grow;
    bool leaves_room;
    dev_t device;
    ino_t inode;
    char path[PATH_MAX];
};

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* A raw system call, since MPI libraries hook mmap and take locks in their hooks. */
static void *map(void *address, size_t size, int flags, int fd)
{
    return (void *)syscall(SYS_mmap, address, size, (long)(PROT_READ | PROT_WRITE), (long)flags,
                           (long)fd, 0L);
}

static bool reserve(const struct sonde_writer *writer, int fd, size_t end)
{
    if (writer->leaves_room && sonde_disk_is_nearly_full(fd)) {
        errno = ENOSPC;
        return false;
    }
    return sonde_file_reserve(fd, writer->reserved, end - writer->reserved);
}

static bool map_new_file(struct sonde_writer *writer, int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !reserve(writer, fd, SMALLEST_CHUNK))
        return false;
    writer->device = status.st_dev;
    writer->inode = status.st_ino;
    writer->reserved = SMALLEST_CHUNK;

    /* Without locks the record is still worth having; see sonde_live_open. */
    sonde_file_lock(fd, LOCK_EX | LOCK_NB);
    void *mapping = map(NULL, writer->limit, MAP_SHARED, fd);
    writer->header = mapping == MAP_FAILED ? NULL : mapping;
    return writer->header != NULL;
}

static void write_header(struct sonde_writer *writer, const struct sonde_rec_header *header)
{
    *writer->header = *header;
    memcpy(writer->header->magic, SONDE_RECORD_MAGIC, sizeof header->magic);
    writer->header->version = SONDE_FORMAT_VERSION;
    writer->header->header_size = sizeof *header;
    writer->header->size = writer->used = sizeof *header;
}

static bool create_file(struct sonde_writer *writer, const struct sonde_rec_header *header)
{
    char draft[PATH_MAX];
    if (!sonde_path(draft, "%s.new", writer->path))
        return false;
    int fd = sonde_file_open(draft, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW, 0600);
    if (fd < 0)
        return false;
    bool mapped = map_new_file(writer, fd);
    sonde_file_close(fd);
    if (mapped) {
        write_header(writer, header);
        if (rename(draft, writer->path) == 0)
            return true;
    }
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

static struct sonde_writer *create(const char *run, const char *host,
                                   const struct sonde_rec_header *header, size_t limit,
                                   bool leaves_room, struct sonde_error *error)
{
    struct sonde_writer *writer = sonde_pages_alloc(sizeof *writer);
    if (!writer) {
        sonde_fail(error, "cannot record in %s: out of memory", run);
        return NULL;
    }
    writer->leaves_room = leaves_room;
    writer->limit = limit < SMALLEST_CHUNK ? SMALLEST_CHUNK : limit;
    if (sonde_live_path(writer->path, run, host, header->id) && create_file(writer, header))
        return writer;
    sonde_fail(error, "cannot record in %s: %s", run, strerror(errno));
    sonde_pages_free(writer->header, writer->limit);
    sonde_pages_free(writer, sizeof *writer);
    return NULL;
}

struct sonde_writer *sonde_writer_create(const char *run, const char *host,
                                         const struct sonde_rec_header *header, size_t limit,
                                         struct sonde_error *error)
{
    return create(run, host, header, limit, false, error);
}

struct sonde_writer *sonde_writer_create_spooled(const char *spool, const char *host,
                                                 const struct sonde_rec_header *header,
                                                 size_t limit, struct sonde_error *error)
{
    return create(spool, host, header, limit, true, error);
}

struct sonde_rec_header *sonde_writer_header(struct sonde_writer *writer)
{
    return writer->header;
}

static bool reserve_up_to(struct sonde_writer *writer, size_t end)
{
    int fd = sonde_file_open(writer->path, O_RDWR | O_NOFOLLOW, 0);
    if (fd < 0) {
        writer->cannot_grow = errno != EMFILE && errno != ENFILE;
        return false;
    }
    struct stat status;
    writer->cannot_grow = fstat(fd, &status) != 0 || status.st_dev != writer->device ||
                          status.st_ino != writer->inode || !reserve(writer, fd, end);
    sonde_file_close(fd);
    if (!writer->cannot_grow)
        writer->reserved = end;
    return !writer->cannot_grow;
}

/* A lasting failure is remembered, so that a full disk does not cost system calls on every call. */
static bool make_room(struct sonde_writer *writer, size_t needed)
{
    if (needed > writer->limit)
        return false;
    if (needed <= writer->reserved)
        return true;
    if (writer->cannot_grow)
        return false;
    size_t chunk = writer->reserved < LARGEST_CHUNK ? writer->reserved : LARGEST_CHUNK;
    size_t end = round_up(needed, chunk);
    int saved_errno = errno;
    bool grown = reserve_up_to(writer, end < writer->limit ? end : writer->limit);
    errno = saved_errno;
    return grown;
}

static void *append(struct sonde_writer *writer, enum sonde_rec_type type, size_t size)
{
    struct sonde_rec_entry *entry = (void *)((char *)writer->header + writer->used);
    *entry = (struct sonde_rec_entry){.type = type, .words = (uint16_t)(size / 8)};
    writer->used += size;
    return entry;
}

void *sonde_writer_add(struct sonde_writer *writer, enum sonde_rec_type type, size_t size,
                       bool own_line)
{
    if (size > (size_t)UINT16_MAX * 8)
        return NULL;
    size = size ? round_up(size, 8) : 8;
    size_t padding = own_line ? round_up(writer->used, CACHE_LINE) - writer->used : 0;
    if (!make_room(writer, writer->used + padding + size))
        return NULL;
    if (padding)
        append(writer, SONDE_REC_PADDING, padding);
    return append(writer, type, size);
}

void sonde_writer_publish(struct sonde_writer *writer)
{
    __atomic_store_n(&writer->header->size, writer->used, __ATOMIC_RELEASE);
}

void sonde_writer_discard(struct sonde_writer *writer)
{
    int saved_errno = errno;
    unlink(writer->path);
    errno = saved_errno;
}

void sonde_writer_abandon(struct sonde_writer *writer)
{
    int saved_errno = errno;
    struct sonde_rec_header header = *writer->header;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    if (map(writer->header, writer->limit, flags, -1) != MAP_FAILED)
        *writer->header = header;
    writer->limit = 0;
    errno = saved_errno;
}
