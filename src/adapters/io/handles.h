/* What is known of each descriptor. One that no wrapper saw being opened is examined at its first
 * use. So it is always safe to forget a descriptor, and every way to close one must do that. */
#ifndef SONDE_ADAPTERS_IO_HANDLES_H
#define SONDE_ADAPTERS_IO_HANDLES_H

#include "adapters/io/files.h"
#include "base/compiler.h"

enum {
    SONDE_IO_NO_OFFSET = -1
};

/* Threads that share one race for all but `file`, which can only spoil offsets. */
struct sonde_io_handle {
    struct sonde_io_file *file; /* NULL until examined; sonde_io.ignored for a socket or the like */
    uint64_t id;
    int64_t position; /* or SONDE_IO_NO_OFFSET */
    uint64_t ends[SONDE_IO_DIRECTIONS];
    uint32_t block_size;
    uint32_t unread;        /* bytes that ungetc gave back, and that have been counted */
    uint8_t flags;          /* enum sonde_io_flag */
    uint8_t access;         /* enum sonde_io_access */
    uint8_t last_direction; /* SONDE_IO_DIRECTIONS at first */
};

extern __attribute__((visibility("hidden"))) struct sonde_io_state {
    unsigned descriptors; /* 0 while I/O is not measured */
    uint8_t flags;        /* enum sonde_io_flag, for all calls */
    struct sonde_io_handle *handles;
    struct sonde_io_file ignored;
} sonde_io;

SONDE_HOT struct sonde_io_file *sonde_io_file_of(const struct sonde_io_handle *handle)
{
    return __atomic_load_n(&handle->file, __ATOMIC_ACQUIRE);
}

/* NULL if the descriptor is known not to be measured. */
SONDE_HOT struct sonde_io_handle *sonde_io_handle(int fd)
{
    if ((unsigned)fd >= sonde_io.descriptors)
        return NULL;
    struct sonde_io_handle *handle = &sonde_io.handles[fd];
    return sonde_io_file_of(handle) == &sonde_io.ignored ? NULL : handle;
}

SONDE_HOT int sonde_io_descriptor(const struct sonde_io_handle *handle)
{
    return (int)(handle - sonde_io.handles);
}

bool sonde_io_handles_start(void);

/* Any number may be given to these. */
void sonde_io_forget(int fd);
void sonde_io_forget_range(unsigned first, unsigned last);
void sonde_io_ignore(int fd);

/* Makes `copy` another descriptor of the file of `fd`, as far as that is known. */
void sonde_io_alias(int fd, int copy);

/* Readies a handle for a file that has just been opened. */
void sonde_io_handle_reset(struct sonde_io_handle *handle, struct sonde_io_file *file,
                           uint32_t block_size, uint8_t access, uint8_t flags);

/* These ask the kernel. The guard is busy, and errno may change. */

/* Whether `fd` is a file. If it is open and anything else, it is ignored from now on. */
bool sonde_io_is_file(int fd);

/* Examines `fd`, which was opened as `name`. Returns its handle, or NULL if it is ignored. */
struct sonde_io_handle *sonde_io_examine(int fd, struct sonde_io_name name, uint8_t flags);

#endif
