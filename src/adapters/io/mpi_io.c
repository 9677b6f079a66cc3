#include "adapters/io/mpi_io.h"

#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

static struct open_files {
    struct sonde_lock lock;
    struct sonde_map by_key;
    struct sonde_arena arena;
    struct sonde_io_mpi_file *first_free;
} open_files;

static _Thread_local const char *announced;

void sonde_io_mpi_announce(const char *name)
{
    announced = name;
}

const char *sonde_io_mpi_name(void)
{
    return announced;
}

void sonde_io_mpi_forget(void)
{
    open_files = (struct open_files){0};
}

/* A prefix as in "lustre:data" is no part of the name if the library opened the file without it,
 * or if an absolute path follows. */
static struct sonde_io_file *announced_file(void)
{
    struct sonde_io_name name = {AT_FDCWD, announced};
    const char *colon = announced + strcspn(announced, ":/");
    if (*colon == ':') {
        struct sonde_io_name rest = {AT_FDCWD, colon + 1};
        if (colon[1] == '/' || sonde_io_file_find(rest) != sonde_io_no_file())
            name = rest;
    }
    return sonde_io_file_add(name);
}

static union sonde_io_key key_of(const struct sonde_io_file *file, unsigned operation,
                                 unsigned manner)
{
    return sonde_io_key(file, operation, SONDE_IO_MPI, manner, 0);
}

static struct sonde_io_mpi_file *add(uintptr_t key)
{
    sonde_lock(&open_files.lock);
    struct sonde_io_mpi_file *file = open_files.first_free;
    if (file)
        open_files.first_free = file->next_free;
    else
        file = sonde_arena_alloc(&open_files.arena, sizeof *file);
    bool added = file && sonde_map_put(&open_files.by_key, key, 0, (uintptr_t)file);
    sonde_unlock(&open_files.lock);
    return added ? file : NULL;
}

struct sonde_io_mpi_file *sonde_io_mpi_open(const struct sonde_call *call, uintptr_t key,
                                            uint8_t access, enum sonde_io_manner manner)
{
    int saved_errno = errno;
    struct sonde_io_file *named = sonde_io.descriptors && announced ? announced_file() : NULL;
    struct sonde_io_mpi_file *file = named ? add(key) : NULL;
    errno = saved_errno;
    if (!file)
        return NULL;
    sonde_io_handle_reset(&file->handle, named, 0, access, 0);
    if (call->path)
        sonde_io_book_call(call, key_of(named, SONDE_IO_OPEN, manner), file->handle.id,
                           SONDE_IO_NO_OFFSET, access);
    return file;
}

void sonde_io_mpi_named(const struct sonde_call *call, enum sonde_io_operation operation,
                        bool found)
{
    if (!sonde_io.descriptors || !call->path)
        return;
    int saved_errno = errno;
    struct sonde_io_file *file = found && announced ? announced_file() : NULL;
    errno = saved_errno;
    sonde_io_book_call(call,
                       key_of(file ? file : sonde_io_no_file(), operation, SONDE_IO_INDEPENDENT), 0,
                       SONDE_IO_NO_OFFSET, 0);
}

struct sonde_io_mpi_file *sonde_io_mpi_file(uintptr_t key)
{
    sonde_lock(&open_files.lock);
    uint64_t file = sonde_map_get(&open_files.by_key, key, 0);
    sonde_unlock(&open_files.lock);
    return (struct sonde_io_mpi_file *)file;
}

void sonde_io_mpi_data(const struct sonde_call *call, struct sonde_io_mpi_file *file,
                       enum sonde_io_operation direction, enum sonde_io_manner manner,
                       uint64_t bytes, int64_t offset)
{
    if (file && call->path)
        sonde_io_book_data(call, key_of(file->handle.file, direction, manner), &file->handle, bytes,
                           offset);
}

void sonde_io_mpi_call(const struct sonde_call *call, struct sonde_io_mpi_file *file,
                       enum sonde_io_operation operation)
{
    if (file && call->path)
        sonde_io_book_call(call, key_of(file->handle.file, operation, SONDE_IO_INDEPENDENT),
                           file->handle.id, SONDE_IO_NO_OFFSET, 0);
}

void sonde_io_mpi_close(const struct sonde_call *call, struct sonde_io_mpi_file *file,
                        uintptr_t key)
{
    if (!file)
        return;
    sonde_io_mpi_call(call, file, SONDE_IO_CLOSE);
    sonde_lock(&open_files.lock);
    /* Another thread may already have been given the same key. */
    if (sonde_map_get(&open_files.by_key, key, 0) == (uintptr_t)file)
        sonde_map_remove(&open_files.by_key, key, 0);
    file->next_free = open_files.first_free;
    open_files.first_free = file;
    sonde_unlock(&open_files.lock);
}
