#include "record/atomic.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool fail_to_write(const char *path, int cause, struct sonde_error *error)
{
    return sonde_fail(error, "cannot write %s: %s", path, strerror(cause));
}

static bool open_draft(struct sonde_atomic *file)
{
    for (;;) {
        file->fd = sonde_file_open(file->draft, O_WRONLY | O_CREAT | O_NOFOLLOW, 0666);
        if (file->fd < 0)
            return false;
        file->locked = sonde_file_lock(file->fd, LOCK_EX);
        /* While this writer waited, the one before it may have renamed or removed the draft. */
        if (sonde_file_is_at(file->fd, file->draft))
            return true;
        sonde_file_close(file->fd);
    }
}

bool sonde_atomic_begin(struct sonde_atomic *file, const char *path, struct sonde_error *error)
{
    if (!sonde_path(file->path, "%s", path) || !sonde_path(file->draft, "%s.tmp", path) ||
        !open_draft(file))
        return fail_to_write(path, errno, error);
    file->size = 0;
    file->failure = ftruncate(file->fd, 0) == 0 ? 0 : errno;
    return true;
}

void sonde_atomic_write(struct sonde_atomic *file, const void *bytes, size_t size)
{
    if (!file->failure && !sonde_file_write(file->fd, bytes, size, file->size))
        file->failure = errno;
    file->size += size;
}

/* The lock is released by name, since a child forked meanwhile shares the descriptor. */
static void release(struct sonde_atomic *file)
{
    sonde_file_lock(file->fd, LOCK_UN);
    sonde_file_close(file->fd);
}

bool sonde_atomic_commit(struct sonde_atomic *file, struct sonde_error *error)
{
    /* A network file system reports a full disk only when the data is flushed. */
    if (!file->failure && syscall(SYS_fdatasync, file->fd) != 0 && errno != EINVAL)
        file->failure = errno;
    if (!file->failure && rename(file->draft, file->path) != 0)
        file->failure = errno;
    if (file->failure) {
        sonde_atomic_cancel(file);
        return fail_to_write(file->path, file->failure, error);
    }
    release(file);
    return true;
}

void sonde_atomic_cancel(struct sonde_atomic *file)
{
    unlink(file->draft);
    release(file);
}

bool sonde_atomic_replace(const char *path, const void *bytes, size_t size,
                          struct sonde_error *error)
{
    struct sonde_atomic file;
    if (!sonde_atomic_begin(&file, path, error))
        return false;
    sonde_atomic_write(&file, bytes, size);
    return sonde_atomic_commit(&file, error);
}
