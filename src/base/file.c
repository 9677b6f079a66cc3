#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool fail_with(int cause)
{
    errno = cause;
    return false;
}

bool sonde_path(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    return (length >= 0 && length < PATH_MAX) || fail_with(ENAMETOOLONG);
}

const char *sonde_path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool sonde_path_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path);
    return length >= strlen(suffix) && !strcmp(path + length - strlen(suffix), suffix);
}

int sonde_file_open(const char *path, int flags, mode_t mode)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NONBLOCK, mode);
}

void sonde_file_close(int fd)
{
    int saved_errno = errno;
    syscall(SYS_close, fd);
    errno = saved_errno;
}

/* Repeats pread or pwrite until all is moved. */
static bool transfer(long call, int fd, const char *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        long count = syscall(call, fd, bytes + done, size - done, offset + done);
        if (count == 0)
            return fail_with(ENODATA);
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool sonde_file_read(int fd, void *bytes, size_t size, uint64_t offset)
{
    return transfer(SYS_pread64, fd, bytes, size, offset);
}

static bool may_grow_to(uint64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur || fail_with(EFBIG);
}

bool sonde_file_write(int fd, const void *bytes, size_t size, uint64_t offset)
{
    return may_grow_to(offset + size) && transfer(SYS_pwrite64, fd, bytes, size, offset);
}

static bool write_zeros(int fd, uint64_t offset, uint64_t size)
{
    static const char zeros[4096];
    for (uint64_t done = 0; done < size; done += sizeof zeros) {
        size_t part = size - done < sizeof zeros ? size - done : sizeof zeros;
        if (!transfer(SYS_pwrite64, fd, zeros, part, offset + done))
            return false;
    }
    return true;
}

bool sonde_file_reserve(int fd, uint64_t offset, uint64_t size)
{
    if (!may_grow_to(offset + size))
        return false;
    while (syscall(SYS_fallocate, fd, 0, offset, size) != 0) {
        if (errno == EOPNOTSUPP || errno == ENOSYS)
            return write_zeros(fd, offset, size);
        if (errno != EINTR)
            return false;
    }
    return true;
}

bool sonde_file_lock(int fd, int operation)
{
    while (syscall(SYS_flock, fd, operation) != 0) {
        if (errno != EINTR)
            return false;
    }
    return true;
}

bool sonde_file_is_at(int fd, const char *path)
{
    struct stat opened;
    struct stat named;
    return fstat(fd, &opened) == 0 && lstat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

ssize_t sonde_file_text(const char *path, char *text, size_t size)
{
    text[0] = '\0';
    int fd = sonde_file_open(path, O_RDONLY, 0);
    if (fd < 0)
        return -1;
    size_t length = 0;
    long count = 1;
    while (count > 0 && length + 1 < size) {
        count = syscall(SYS_read, fd, text + length, size - 1 - length);
        length += count > 0 ? (size_t)count : 0;
    }
    sonde_file_close(fd);
    text[length] = '\0';
    return count < 0 ? -1 : (ssize_t)length;
}

bool sonde_directory_visit(const char *path, bool (*visit)(void *context, const char *name),
                           void *context)
{
    int fd = sonde_file_open(path, O_RDONLY | O_DIRECTORY, 0);
    if (fd < 0)
        return false;
    struct dirent64 buffer[16];
    long size = 0;
    bool more = true;
    while (more && (size = syscall(SYS_getdents64, fd, buffer, sizeof buffer)) > 0) {
        for (long offset = 0; more && offset < size;) {
            const struct dirent64 *entry = (const void *)((const char *)buffer + offset);
            offset += entry->d_reclen;
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                more = visit(context, entry->d_name);
        }
    }
    sonde_file_close(fd);
    return size >= 0;
}
