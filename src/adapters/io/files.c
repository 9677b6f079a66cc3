#include "adapters/io/files.h"

#include "adapters/io/file_systems.h"
#include "base/arena.h"
#include "base/decimal.h"
#include "base/file.h"
#include "base/lock.h"
#include "base/map.h"
#include "base/path_tidy.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct files {
    struct sonde_lock lock;
    struct sonde_map by_path; /* by two hashes of it */
    struct sonde_arena arena;
    struct sonde_io_file *other, *none;
    atomic_size_t count; /* of `by_path`, for those without the lock */
} files;

/* Under the lock. A signal handler's stack may have no room for it. */
static char full_path[2 * PATH_MAX];

static struct sonde_io_file *define(enum sonde_file_kind kind, const char *path)
{
    size_t size = strlen(path) + 1;
    struct sonde_io_file *file = sonde_arena_alloc(&files.arena, sizeof *file);
    struct sonde_rec_file *entry = NULL;
    if (file)
        entry =
            sonde_store_begin((enum sonde_rec_type)SONDE_REC_FILE, sizeof *entry + size, &file->id);
    if (!entry)
        return NULL;
    entry->id = file->id;
    entry->kind = kind;
    memcpy(entry->path, path, size);
    sonde_store_commit();
    file->needs_place = kind == SONDE_FILE_NAMED;
    return file;
}

bool sonde_io_files_start(void)
{
    files.other = define(SONDE_FILE_OTHER, "other");
    files.none = define(SONDE_FILE_NONE, "no file");
    return files.other && files.none;
}

/* The arena stays, for a call that is in progress. */
void sonde_io_files_forget(void)
{
    files = (struct files){0};
    sonde_io_file_systems_forget();
}

struct sonde_io_file *sonde_io_no_file(void)
{
    return files.none;
}

size_t sonde_io_file_count(void)
{
    return files.count;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool sonde_io_path_is_pseudo(const char *path)
{
    return starts_with(path, "/proc/") || starts_with(path, "/sys/") ||
           starts_with(path, "/memfd:") ||
           (starts_with(path, "/dev/") && !starts_with(path, "/dev/shm/"));
}

/* Leaves `full_path` empty where the kernel does not tell. */
static void locate_descriptor(int fd)
{
    static const char deleted[] = " (deleted)";
    long length = 0;
    if (fd == AT_FDCWD) {
        length = syscall(SYS_getcwd, full_path, (long)PATH_MAX) - 1;
    } else {
        char link[32] = "";
        char *start = sonde_decimal_before(&link[sizeof link - 1], (unsigned)fd);
        start -= strlen("/proc/self/fd/");
        memcpy(start, "/proc/self/fd/", strlen("/proc/self/fd/")); /* NOLINT: digits follow */
        length = syscall(SYS_readlinkat, (long)AT_FDCWD, start, full_path, PATH_MAX - 1L);
    }
    full_path[length > 0 ? length : 0] = '\0';
    if (sonde_path_has_suffix(full_path, deleted))
        full_path[strlen(full_path) - strlen(deleted)] = '\0';
}

/* Links are not resolved, which would cost a parallel file system a request for each. */
static bool locate(struct sonde_io_name name)
{
    full_path[0] = '\0';
    if (!name.path || name.path[0] != '/') {
        locate_descriptor(name.directory);
        if (full_path[0] != '/')
            return false;
    }
    if (name.path) {
        size_t start = strlen(full_path);
        size_t length = strnlen(name.path, PATH_MAX - 1);
        full_path[start++] = '/';
        memcpy(full_path + start, name.path, length);
        full_path[start + length] = '\0';
        sonde_path_tidy(full_path);
    }
    return true;
}

/* Half of the record is left to call paths and totals. */
static bool has_room(void)
{
    const struct sonde_options *options = sonde_process_options();
    return files.by_path.count < options->file_limit &&
           sonde_store_header()->size < options->record_limit / 2;
}

static struct sonde_io_file *file_at_path(bool adds)
{
    size_t length = strlen(full_path);
    uint64_t a = sonde_hash_bytes(0, full_path, length);
    uint64_t b = sonde_hash_bytes(a, full_path, length);
    struct sonde_io_file *file = (struct sonde_io_file *)sonde_map_get(&files.by_path, a, b);
    if (file || !adds)
        return file ? file : files.none;
    file = has_room() ? define(SONDE_FILE_NAMED, full_path) : NULL;
    if (!file || !sonde_map_put(&files.by_path, a, b, (uintptr_t)file))
        return files.other;
    files.count++;
    return file;
}

static struct sonde_io_file *look_up(struct sonde_io_name name, bool adds)
{
    struct sonde_io_file *file = NULL;
    sonde_lock(&files.lock);
    if (!locate(name))
        file = adds ? files.other : files.none;
    else if (!sonde_io_path_is_pseudo(full_path))
        file = file_at_path(adds);
    sonde_unlock(&files.lock);
    return file;
}

struct sonde_io_file *sonde_io_file_add(struct sonde_io_name name)
{
    return look_up(name, true);
}

struct sonde_io_file *sonde_io_file_find(struct sonde_io_name name)
{
    return look_up(name, false);
}

static void record_place(const struct sonde_io_file *file, const struct sonde_io_mount *mount,
                         struct sonde_io_stripes stripes, uint32_t block_size)
{
    size_t type_size = strlen(mount->type) + 1;
    size_t point_size = strlen(mount->point) + 1;
    struct sonde_rec_file_system *entry = sonde_store_begin(
        (enum sonde_rec_type)SONDE_REC_FILE_SYSTEM, sizeof *entry + type_size + point_size, NULL);
    if (!entry)
        return;
    entry->file = file->id;
    entry->block_size = block_size;
    entry->stripe_size = stripes.size;
    entry->stripe_count = stripes.count;
    memcpy(entry->text, mount->type, type_size);
    memcpy(entry->text + type_size, mount->point, point_size);
    sonde_store_commit();
}

void sonde_io_file_place(struct sonde_io_file *file, int fd, uint64_t device, uint32_t block_size)
{
    if (!__atomic_exchange_n(&file->needs_place, false, __ATOMIC_RELAXED))
        return;
    sonde_lock(&files.lock);
    const struct sonde_io_mount *mount = sonde_io_mount_known(device);
    if (!mount) {
        locate_descriptor(fd);
        mount = sonde_io_mount_learn(device, full_path, &files.arena);
    }
    sonde_unlock(&files.lock);
    record_place(file, mount, sonde_io_stripes_of(mount, fd), block_size);
}
