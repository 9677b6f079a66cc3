#include "adapters/io/recent.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    RECENT_BITS = 6,
    RECENT_NAMES = 1 << RECENT_BITS,
    LONGEST_FOLDER = 512 /* a signal handler's stack may be small */
};

/* The thread's SONDE_PART_IO is an array of RECENT_NAMES of these. */
struct recent {
    uint64_t key;
    struct sonde_io_file *file;
    size_t file_count; /* a name that led to no file may lead to one that has been added since */
};

uint64_t sonde_io_folder_mark(struct sonde_io_name name)
{
    if (name.path[0] == '/')
        return 1;
    if (name.directory != AT_FDCWD)
        return 0;
    char folder[LONGEST_FOLDER];
    int saved_errno = errno;
    long size = syscall(SYS_getcwd, folder, sizeof folder);
    errno = saved_errno;
    return size > 0 ? sonde_hash_bytes(0, folder, (size_t)size) | 2 : 0;
}

static bool holds(const struct recent *recent, uint64_t key)
{
    return recent->file && recent->key == key &&
           (recent->file != sonde_io_no_file() || recent->file_count == sonde_io_file_count());
}

uint64_t sonde_io_name_key(struct sonde_io_name name, uint64_t folder, bool adds)
{
    return folder ? sonde_hash_bytes(sonde_hash_add(folder, adds), name.path, strlen(name.path))
                  : 0;
}

struct sonde_io_file *sonde_io_recent_file(const struct sonde_thread *thread, uint64_t key)
{
    const struct recent *all = thread->parts[SONDE_PART_IO];
    const struct recent *recent = all && key ? &all[sonde_hash_slot(key, RECENT_BITS)] : NULL;
    return recent && holds(recent, key) ? recent->file : NULL;
}

struct sonde_io_file *sonde_io_look_up(struct sonde_thread *thread, struct sonde_io_name name,
                                       uint64_t key, bool adds)
{
    struct recent found = {.key = key, .file_count = sonde_io_file_count()};
    found.file = adds ? sonde_io_file_add(name) : sonde_io_file_find(name);
    void **part = &thread->parts[SONDE_PART_IO];
    if (key && (*part || (*part = sonde_arena_alloc(&thread->arena, RECENT_NAMES * sizeof found))))
        ((struct recent *)*part)[sonde_hash_slot(key, RECENT_BITS)] = found;
    return found.file;
}
