#include "record/chunks.h"

#include "base/file.h"
#include "base/hash.h"
#include "record/filesystem.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SEARCH_BYTES = 4096
};

/* A word at a time, since every traced byte passes through here. */
static uint64_t checksum(const void *start, size_t size)
{
    const uint8_t *bytes = start;
    uint64_t sum = size;
    for (uint64_t word; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        sum = sonde_hash_spread((sum << 23 | sum >> 41) ^ word);
    }
    return sonde_hash_bytes(sum, bytes, size);
}

static uint64_t head_checksum(const struct sonde_chunk *head)
{
    return checksum(head, offsetof(struct sonde_chunk, checksum));
}

void sonde_chunk_seal(struct sonde_chunk *head, const void *body)
{
    head->body_checksum = checksum(body, sonde_chunk_size(head) - sizeof *head);
    head->checksum = head_checksum(head);
}

static uint32_t pack_part(uint8_t *place, const uint8_t *part, uint32_t size,
                          struct sonde_compressor *compressor)
{
    size_t stored =
        size && compressor ? sonde_compressor_run(compressor, place, size - 1, part, size) : 0;
    if (!stored)
        memcpy(place, part, size);
    return stored ? (uint32_t)stored : size;
}

void sonde_chunk_pack(struct sonde_stored_chunk *chunk, uint64_t process,
                      const struct sonde_rec_trace_buffer *buffer,
                      struct sonde_compressor *compressor)
{
    struct sonde_chunk *head = &chunk->head;
    *head = (struct sonde_chunk){.process = process,
                                 .sequence = buffer->sequence,
                                 .base_ticks = buffer->base_ticks,
                                 .size = buffer->fill,
                                 .thread = buffer->thread};
    memcpy(head->magic, SONDE_CHUNK_MAGIC, sizeof head->magic);
    head->stored.shape = pack_part(chunk->body, buffer->shape, head->size.shape, compressor);
    /* Times are mostly noise: compressing them would cost more than all else, and gain little. */
    head->stored.times =
        pack_part(chunk->body + head->stored.shape, buffer->times, head->size.times, NULL);
    sonde_chunk_seal(head, chunk->body);
}

/* Half of the process's limit, since others append meanwhile and reaching it raises SIGXFSZ. */
static uint64_t allowed_size(uint64_t limit)
{
    struct rlimit process;
    bool limited = getrlimit(RLIMIT_FSIZE, &process) == 0 && process.rlim_cur / 2 < limit;
    return limited ? process.rlim_cur / 2 : limit;
}

static int append_to(int fd, const struct sonde_stored_chunk *chunk, uint64_t limit)
{
    size_t size = sonde_chunk_size(&chunk->head);
    struct stat file;
    if (fstat(fd, &file) != 0)
        return errno;
    if ((uint64_t)file.st_size + size > allowed_size(limit))
        return EFBIG;
    if (sonde_disk_is_nearly_full(fd))
        return ENOSPC;
    /* One write, so that the chunks of different threads do not mix. */
    long written = syscall(SYS_write, fd, chunk, size);
    if (written < 0)
        return errno;
    return (size_t)written == size ? 0 : ENOSPC;
}

int sonde_chunk_append(const char *path, const struct sonde_stored_chunk *chunk, uint64_t limit)
{
    int fd = sonde_file_open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW, 0666);
    if (fd < 0)
        return errno;
    int failure = append_to(fd, chunk, limit);
    sonde_file_close(fd);
    return failure;
}

void sonde_trace_file_sync(const char *run, const char *host)
{
    char path[PATH_MAX];
    int fd = sonde_path(path, "%s/%s" SONDE_TRACE_SUFFIX, run, host)
                 ? sonde_file_open(path, O_WRONLY | O_NOFOLLOW, 0)
                 : -1;
    if (fd >= 0) {
        syscall(SYS_fdatasync, fd);
        sonde_file_close(fd);
    }
}

static bool is_sound(const struct sonde_chunk *head)
{
    return memcmp(head->magic, SONDE_CHUNK_MAGIC, sizeof head->magic) == 0 &&
           head->checksum == head_checksum(head) && head->size.shape <= SONDE_SHAPE_BYTES &&
           head->size.times <= SONDE_TIME_BYTES && head->stored.shape <= head->size.shape &&
           head->stored.times <= head->size.times;
}

bool sonde_chunk_find(int fd, uint64_t *offset, struct sonde_chunk *head)
{
    char window[SEARCH_BYTES];
    while (sonde_file_read(fd, head, sizeof *head, *offset)) {
        if (is_sound(head))
            return true;
        *offset += 1;
        ssize_t size = pread(fd, window, sizeof window, (off_t)*offset);
        if (size < (ssize_t)sizeof *head)
            return false;
        const char *magic = memmem(window, (size_t)size, SONDE_CHUNK_MAGIC, sizeof head->magic);
        *offset += magic ? (size_t)(magic - window) : (size_t)size - sizeof head->magic;
    }
    return false;
}

static bool unpack_part(uint8_t *part, uint32_t size, const uint8_t *place, uint32_t stored)
{
    if (stored < size)
        return sonde_decompress(part, size, place, stored);
    memcpy(part, place, size);
    return true;
}

bool sonde_chunk_load(int fd, uint64_t offset, struct sonde_stored_chunk *chunk,
                      struct sonde_chunk_parts *parts)
{
    const struct sonde_chunk *head = &chunk->head;
    if (!sonde_file_read(fd, &chunk->head, sizeof *head, offset) || !is_sound(head))
        return false;
    size_t body_size = sonde_chunk_size(head) - sizeof *head;
    return sonde_file_read(fd, chunk->body, body_size, offset + sizeof *head) &&
           head->body_checksum == checksum(chunk->body, body_size) &&
           unpack_part(parts->shape, head->size.shape, chunk->body, head->stored.shape) &&
           unpack_part(parts->times, head->size.times, chunk->body + head->stored.shape,
                       head->stored.times);
}
