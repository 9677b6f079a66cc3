/* Wrappers of the calls that take a file's name: those that open it, and the rest. */
#include "adapters/io/calls.h"
#include "adapters/io/housekeeping.h"
#include "adapters/io/mpi_io.h"
#include "adapters/io/recent.h"
#include "base/signals.h"
#include "runtime/process.h"
#include "runtime/unwind/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

/* What becomes of the descriptor that a call opens. */
enum fate {
    FORGOTTEN, /* to be examined at its first use */
    IGNORED,
    NAMED,
};

struct named_call {
    struct sonde_io_call call;
    struct sonde_io_name name;
    uint64_t folder; /* its mark, for a call that programs repeat */
    enum fate fate;
    bool measured;
};

/* A bad pointer must get its EFAULT. */
static bool is_readable(const char *path)
{
    int saved_errno = errno;
    bool readable = sonde_memory_probe((uintptr_t)path, 1);
    errno = saved_errno;
    return readable;
}

/* MPI may have taken off a prefix that names the file system, as in "ufs:data". */
static bool is_file_of_mpi_io(const char *path)
{
    const char *name = sonde_io_mpi_name();
    const char *colon = name ? strchr(name, ':') : NULL;
    return name && (strcmp(name, path) == 0 || (colon && strcmp(colon + 1, path) == 0));
}

static enum fate fate_of(struct named_call *named, struct sonde_frame from)
{
    const char *path = named->name.path;
    if (sonde_local.guard != SONDE_GUARD_OPEN)
        return IGNORED;
    if (!sonde_thread_is_known() || !sonde_io_is_own_process())
        return FORGOTTEN;
    bool is_housekeeping = sonde_io_is_housekeeping(from);
    if (is_housekeeping && !sonde_io_mpi_name())
        return IGNORED;
    if (!is_readable(path) || sonde_io_path_is_pseudo(path))
        return FORGOTTEN;
    bool counts_mpi_io = sonde_process_options()->mpi_groups & SONDE_MPI_GROUP_IO;
    named->call.flags = is_housekeeping && counts_mpi_io ? SONDE_IO_BENEATH_MPI : 0;
    return !is_housekeeping || is_file_of_mpi_io(path) ? NAMED : IGNORED;
}

static void begin(struct named_call *named, const struct sonde_io_function *function, int directory,
                  const char *path, struct sonde_frame from)
{
    named->name = (struct sonde_io_name){directory, path};
    named->fate = sonde_io.descriptors ? fate_of(named, from) : FORGOTTEN;
    bool repeats = named->fate == NAMED && function->operation == SONDE_IO_STAT;
    named->folder = repeats ? sonde_io_folder_mark(named->name) : 0;
    named->measured = named->fate == NAMED && sonde_io_enter(&named->call, function, from);
}

static void book(struct named_call *named, struct sonde_io_file *file, uint64_t id, uint8_t access)
{
    named->call.file = file ? file : sonde_io_no_file();
    if (named->call.file) /* not so in the child of a fork */
        sonde_io_book_call(&named->call.measured, sonde_io_call_key(&named->call), id,
                           SONDE_IO_NO_OFFSET, access);
    sonde_call_end(&named->call.measured);
}

/* `is_file` says that the name is now known to be a file's, and counts only after success. */
static void end_named(struct named_call *named, int result, bool is_file)
{
    if (!named->measured)
        return;
    struct sonde_thread *thread = named->call.measured.thread;
    sonde_call_stop(&named->call.measured);
    uint64_t key = result == 0 ? sonde_io_name_key(named->name, named->folder, is_file) : 0;
    struct sonde_io_file *file = sonde_io_recent_file(thread, key);
    if (file || result != 0) {
        book(named, file, 0, 0);
        return;
    }
    int saved_errno = errno;
    uint64_t mask = sonde_io_hold_signals();
    book(named, sonde_io_look_up(thread, named->name, key, is_file), 0, 0);
    sonde_signals_restore(mask);
    errno = saved_errno;
}

/* `has_name` is false for a temporary file, which only its descriptor leads to. */
static void end_open(struct named_call *named, int fd, bool has_name)
{
    if (named->fate != NAMED) {
        (named->fate == IGNORED ? sonde_io_ignore : sonde_io_forget)(fd);
        return;
    }
    if (fd < 0) {
        end_named(named, fd, false);
        return;
    }
    int saved_errno = errno;
    if (named->measured)
        sonde_call_stop(&named->call.measured);
    uint64_t mask = sonde_io_hold_signals();
    sonde_guard_set(SONDE_GUARD_BUSY);
    struct sonde_io_name name = has_name ? named->name : (struct sonde_io_name){fd, NULL};
    const struct sonde_io_handle *handle = sonde_io_examine(fd, name, named->call.flags);
    if (named->measured && handle)
        book(named, sonde_io_file_of(handle), handle->id, handle->access);
    else if (named->measured)
        book(named, NULL, 0, 0);
    sonde_guard_set(SONDE_GUARD_OPEN);
    sonde_signals_restore(mask);
    errno = saved_errno;
}

/* `prepare` is a statement before the call, and `ending` one that may use `result` after it. */
#define ON_NAME(interface, operation, type, symbol, shown, parameters, arguments, directory,       \
                prepare, ending)                                                                   \
    SONDE_IO_WRAPPER(interface, operation, type, symbol, shown, symbol, parameters)                \
    {                                                                                              \
        __typeof__(&sonde_wrap_##symbol) real = SONDE_IO_REAL(symbol);                             \
        prepare;                                                                                   \
        struct named_call named;                                                                   \
        begin(&named, &about_##symbol, directory, path, SONDE_CALLER());                           \
        type result = real arguments;                                                              \
        ending;                                                                                    \
        return result;                                                                             \
    }

static bool is_nameless(int flags)
{
    return (flags & O_TMPFILE) == O_TMPFILE;
}

#define TAKE_MODE                                                                                  \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    mode_t mode = (flags & O_CREAT) || is_nameless(flags) ? va_arg(rest, mode_t) : 0;              \
    va_end(rest)

#define OPEN(symbol, shown, parameters, arguments, directory, prepare, has_name)                   \
    ON_NAME(POSIX, OPEN, int, symbol, shown, parameters, arguments, directory, prepare,            \
            end_open(&named, result, has_name))

#define OPEN_WITH_MODE(symbol, shown)                                                              \
    OPEN(symbol, shown, (const char *path, int flags, ...), (path, flags, mode), AT_FDCWD,         \
         TAKE_MODE, !is_nameless(flags))

#define OPEN_AT_WITH_MODE(symbol)                                                                  \
    OPEN(symbol, openat, (int at, const char *path, int flags, ...), (at, path, flags, mode), at,  \
         TAKE_MODE, !is_nameless(flags))

#define OPEN_PLAIN(symbol, shown, parameters, arguments, directory)                                \
    OPEN(symbol, shown, parameters, arguments, directory, , true)

#define OPEN_STREAM(symbol, shown, parameters, arguments, prepare, has_name)                       \
    ON_NAME(STDIO, OPEN, FILE *, symbol, shown, parameters, arguments, AT_FDCWD, prepare,          \
            end_open(&named, sonde_io_stream_descriptor(result), has_name))

#define ON_FILE(operation, symbol, shown, parameters, arguments, directory, is_file)               \
    ON_NAME(POSIX, operation, int, symbol, shown, parameters, arguments, directory, ,              \
            end_named(&named, result, result == 0 && (is_file)))

#define STAT(symbol, shown)                                                                        \
    ON_FILE(STAT, symbol, shown, (const char *path, struct stat *status), (path, status),          \
            AT_FDCWD, S_ISREG(status->st_mode))

#define OLD_STAT(symbol, shown)                                                                    \
    ON_FILE(STAT, symbol, shown, (int version, const char *path, struct stat *status),             \
            (version, path, status), AT_FDCWD, S_ISREG(status->st_mode))

#define STAT_AT(symbol)                                                                            \
    ON_FILE(STAT, symbol, fstatat, (int at, const char *path, struct stat *status, int flags),     \
            (at, path, status, flags), at, S_ISREG(status->st_mode))

#define OLD_STAT_AT(symbol)                                                                        \
    ON_FILE(STAT, symbol, fstatat,                                                                 \
            (int version, int at, const char *path, struct stat *status, int flags),               \
            (version, at, path, status, flags), at, S_ISREG(status->st_mode))

/* clang-format off */
OPEN_WITH_MODE(open, open)
OPEN_WITH_MODE(open64, open)
OPEN_AT_WITH_MODE(openat)
OPEN_AT_WITH_MODE(openat64)
OPEN_PLAIN(__open_2, open, (const char *path, int flags), (path, flags), AT_FDCWD)
OPEN_PLAIN(__open64_2, open, (const char *path, int flags), (path, flags), AT_FDCWD)
OPEN_PLAIN(__openat_2, openat, (int at, const char *path, int flags), (at, path, flags), at)
OPEN_PLAIN(__openat64_2, openat, (int at, const char *path, int flags), (at, path, flags), at)
OPEN_PLAIN(creat, creat, (const char *path, mode_t mode), (path, mode), AT_FDCWD)
OPEN_PLAIN(creat64, creat, (const char *path, mode_t mode), (path, mode), AT_FDCWD)
OPEN_PLAIN(mkstemp, mkstemp, (char *path), (path), AT_FDCWD)
OPEN_PLAIN(mkstemp64, mkstemp, (char *path), (path), AT_FDCWD)
OPEN_PLAIN(mkostemp, mkostemp, (char *path, int flags), (path, flags), AT_FDCWD)
OPEN_PLAIN(mkostemp64, mkostemp, (char *path, int flags), (path, flags), AT_FDCWD)
OPEN_PLAIN(mkstemps, mkstemps, (char *path, int suffix), (path, suffix), AT_FDCWD)
OPEN_PLAIN(mkstemps64, mkstemps, (char *path, int suffix), (path, suffix), AT_FDCWD)
OPEN_PLAIN(mkostemps, mkostemps, (char *path, int suffix, int flags), (path, suffix, flags),
           AT_FDCWD)
OPEN_PLAIN(mkostemps64, mkostemps, (char *path, int suffix, int flags), (path, suffix, flags),
           AT_FDCWD)

OPEN_STREAM(fopen, fopen, (const char *path, const char *mode), (path, mode), , true)
OPEN_STREAM(fopen64, fopen, (const char *path, const char *mode), (path, mode), , true)
OPEN_STREAM(freopen, freopen, (const char *path, const char *mode, FILE *stream),
            (path, mode, stream), sonde_io_forget(sonde_io_stream_descriptor(stream)), true)
OPEN_STREAM(freopen64, freopen, (const char *path, const char *mode, FILE *stream),
            (path, mode, stream), sonde_io_forget(sonde_io_stream_descriptor(stream)), true)
OPEN_STREAM(tmpfile, tmpfile, (void), (), const char *path = "", false)
OPEN_STREAM(tmpfile64, tmpfile, (void), (), const char *path = "", false)

OLD_STAT(__xstat, stat)
OLD_STAT(__xstat64, stat)
OLD_STAT(__lxstat, lstat)
OLD_STAT(__lxstat64, lstat)
OLD_STAT_AT(__fxstatat)
OLD_STAT_AT(__fxstatat64)
#if __GLIBC_PREREQ(2, 33)
STAT(stat, stat)
STAT(stat64, stat)
STAT(lstat, lstat)
STAT(lstat64, lstat)
STAT_AT(fstatat)
STAT_AT(fstatat64)
#endif
#if __GLIBC_PREREQ(2, 28)
ON_FILE(STAT, statx, statx, (int at, const char *path, int flags, unsigned mask, struct statx *to),
        (at, path, flags, mask, to), at, S_ISREG(to->stx_mode))
ON_FILE(RENAME, renameat2, renameat2,
        (int at, const char *path, int new_at, const char *new_path, unsigned flags),
        (at, path, new_at, new_path, flags), at, true)
#endif
ON_FILE(STAT, access, access, (const char *path, int how), (path, how), AT_FDCWD, false)
ON_FILE(RESIZE, truncate, truncate, (const char *path, off_t size), (path, size), AT_FDCWD, true)
ON_FILE(RESIZE, truncate64, truncate, (const char *path, off_t size), (path, size), AT_FDCWD, true)
ON_FILE(RENAME, rename, rename, (const char *path, const char *to), (path, to), AT_FDCWD, true)
ON_FILE(RENAME, renameat, renameat, (int at, const char *path, int new_at, const char *new_path),
        (at, path, new_at, new_path), at, true)
ON_FILE(REMOVE, unlink, unlink, (const char *path), (path), AT_FDCWD, true)
ON_FILE(REMOVE, unlinkat, unlinkat, (int at, const char *path, int flags), (at, path, flags), at,
        !(flags & AT_REMOVEDIR))
ON_FILE(REMOVE, remove, remove, (const char *path), (path), AT_FDCWD, true)
ON_FILE(REMOVE, rmdir, rmdir, (const char *path), (path), AT_FDCWD, false)
ON_FILE(OTHER, mkdir, mkdir, (const char *path, mode_t mode), (path, mode), AT_FDCWD, false)
ON_FILE(OTHER, mkdirat, mkdirat, (int at, const char *path, mode_t mode), (at, path, mode), at,
        false)
/* clang-format on */
