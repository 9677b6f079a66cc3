#include "adapters/io/handles.h"

#include "base/pages.h"
#include "runtime/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    MAX_DESCRIPTORS = 1 << 16
};

struct sonde_io_state sonde_io;

/* Of /proc and /sys, into which links such as /etc/mtab lead. */
static dev_t pseudo_devices[2];

static dev_t device_of(const char *path)
{
    struct stat status;
    return syscall(SYS_newfstatat, (long)AT_FDCWD, path, &status, 0L) == 0 ? status.st_dev : 0;
}

bool sonde_io_handles_start(void)
{
    pseudo_devices[0] = device_of("/proc/self");
    pseudo_devices[1] = device_of("/sys/kernel");
    sonde_io.handles = sonde_pages_alloc(MAX_DESCRIPTORS * sizeof *sonde_io.handles);
    if (sonde_io.handles)
        __atomic_store_n(&sonde_io.descriptors, MAX_DESCRIPTORS, __ATOMIC_RELEASE);
    return sonde_io.handles;
}

/* Reads first, so that pages of the table that are not in use stay untouched. */
static void set_file(int fd, struct sonde_io_file *file)
{
    if ((unsigned)fd < sonde_io.descriptors && sonde_io_file_of(&sonde_io.handles[fd]) != file)
        __atomic_store_n(&sonde_io.handles[fd].file, file, __ATOMIC_RELEASE);
}

void sonde_io_forget(int fd)
{
    set_file(fd, NULL);
}

void sonde_io_forget_range(unsigned first, unsigned last)
{
    for (unsigned fd = first; fd <= last && fd < sonde_io.descriptors; fd++)
        set_file((int)fd, NULL);
}

void sonde_io_ignore(int fd)
{
    set_file(fd, &sonde_io.ignored);
}

void sonde_io_handle_reset(struct sonde_io_handle *handle, struct sonde_io_file *file,
                           uint32_t block_size, uint8_t access, uint8_t flags)
{
    static uint64_t last_id;
    handle->id = __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED);
    handle->position = SONDE_IO_NO_OFFSET;
    handle->ends[SONDE_IO_READ] = handle->ends[SONDE_IO_WRITE] = 0;
    handle->block_size = block_size;
    handle->unread = 0;
    handle->flags = flags;
    handle->access = access;
    handle->last_direction = SONDE_IO_DIRECTIONS;
    __atomic_store_n(&handle->file, file, __ATOMIC_RELEASE);
}

void sonde_io_alias(int fd, int copy)
{
    const struct sonde_io_handle *original = sonde_io_handle(fd);
    struct sonde_io_file *file = original ? sonde_io_file_of(original) : NULL;
    if (!file || (unsigned)copy >= sonde_io.descriptors)
        sonde_io_forget(copy);
    else
        sonde_io_handle_reset(&sonde_io.handles[copy], file, original->block_size, original->access,
                              original->flags);
}

/* Unlike fstat, statx need not ask a parallel file system's servers for the size. */
static bool ask_status(int fd, struct stat *status)
{
#ifdef STATX_TYPE
    struct statx brief;
    if (syscall(SYS_statx, (long)fd, "", (long)(AT_EMPTY_PATH | AT_STATX_DONT_SYNC),
                (long)STATX_TYPE, &brief) == 0) {
        status->st_mode = brief.stx_mode;
        status->st_blksize = brief.stx_blksize;
        status->st_dev = makedev(brief.stx_dev_major, brief.stx_dev_minor);
        return true;
    }
#endif
    return syscall(SYS_fstat, (long)fd, status) == 0;
}

static bool is_file(int fd, struct stat *status)
{
    if (!ask_status(fd, status))
        return false;
    bool is_real = S_ISREG(status->st_mode) && status->st_dev != pseudo_devices[0] &&
                   status->st_dev != pseudo_devices[1];
    if (!is_real)
        sonde_io_ignore(fd);
    return is_real;
}

bool sonde_io_is_file(int fd)
{
    struct stat status;
    return is_file(fd, &status);
}

static uint8_t access_of(int fd)
{
    long flags = syscall(SYS_fcntl, (long)fd, (long)F_GETFL);
    return ((flags & O_ACCMODE) != O_WRONLY ? SONDE_IO_MAY_READ : 0) |
           ((flags & O_ACCMODE) != O_RDONLY ? SONDE_IO_MAY_WRITE : 0) |
           (flags & O_APPEND ? SONDE_IO_APPENDS : 0);
}

struct sonde_io_handle *sonde_io_examine(int fd, struct sonde_io_name name, uint8_t flags)
{
    struct stat status;
    if (!is_file(fd, &status))
        return NULL;
    if ((unsigned)fd >= sonde_io.descriptors) {
        sonde_store_note("I/O on descriptors from %d up was not measured.", MAX_DESCRIPTORS);
        return NULL;
    }
    struct sonde_io_file *file = sonde_io_file_add(name);
    if (!file) {
        sonde_io_ignore(fd);
        return NULL;
    }
    uint32_t block_size = (uint32_t)status.st_blksize;
    sonde_io_file_place(file, fd, status.st_dev, block_size);
    sonde_io_handle_reset(&sonde_io.handles[fd], file, block_size, access_of(fd), flags);
    return &sonde_io.handles[fd];
}
