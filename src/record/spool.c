#include "record/spool.h"

#include "base/hash.h"
#include "record/filesystem.h"
#include "record/live.h"
#include "record/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "sonde-%u-"
#define LABEL "run"
#define KEEPER_LOCK "keeper"

enum {
    JOIN_ATTEMPTS = 100
};

static bool identify(const char *run, uint64_t *identity, struct sonde_error *error)
{
    struct sonde_manifest manifest;
    if (!sonde_manifest_read(run, &manifest, NULL, NULL, error))
        return false;
    *identity = sonde_hash_add(sonde_hash_add(0, manifest.job), (uint64_t)manifest.started);
    return true;
}

bool sonde_spool_name(struct sonde_spool *spool, const char *base, const char *run,
                      const char *host, struct sonde_error *error)
{
    struct sonde_spool_label *label = &spool->label;
    memset(spool, 0, sizeof *spool);
    if (!identify(run, &label->identity, error))
        return false;
    snprintf(label->host, sizeof label->host, "%s", host);
    uint64_t key = sonde_hash_bytes(label->identity, host, strlen(host));
    key = sonde_hash_bytes(key, run, strlen(run));
    return (sonde_path(label->run, "%s", run) &&
            sonde_path(spool->path, "%s/" PREFIX "%016" PRIx64, base, geteuid(), key)) ||
           sonde_fail(error, "the name of %s is too long", base);
}

const char *sonde_spool_base(const struct sonde_spool *spool, char base[PATH_MAX])
{
    sonde_path(base, "%.*s", (int)(sonde_path_base(spool->path) - spool->path - 1), spool->path);
    return base;
}

bool sonde_spool_has_run(const struct sonde_spool *spool, struct sonde_error *error)
{
    uint64_t identity = 0;
    return identify(spool->label.run, &identity, error) &&
           (identity == spool->label.identity ||
            sonde_fail(error, "%s has been replaced by another run", spool->label.run));
}

/* Fails with EPERM for anything but a folder that this user alone can enter. */
static int open_private(const char *path)
{
    struct stat status;
    int fd = sonde_file_open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW, 0);
    if (fd < 0) {
        errno = errno == ENOTDIR || errno == ELOOP || errno == EACCES ? EPERM : errno;
        return -1;
    }
    if (fstat(fd, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & 077))
        return fd;
    sonde_file_close(fd);
    errno = EPERM;
    return -1;
}

static int open_part(const struct sonde_spool *spool, const char *name, int flags)
{
    char path[PATH_MAX];
    return sonde_path(path, "%s/%s", spool->path, name)
               ? sonde_file_open(path, flags | O_NOFOLLOW, 0600)
               : -1;
}

/* Closes `fd` unless it gets the lock of a file that has not been removed meanwhile. */
static int lock(int fd, int operation)
{
    struct stat status;
    if (fd < 0)
        return -1;
    if (sonde_file_lock(fd, operation) && fstat(fd, &status) == 0) {
        if (status.st_nlink)
            return fd;
        errno = ENOENT;
    }
    sonde_file_close(fd);
    return -1;
}

/* By name, since a child forked meanwhile shares the descriptor. */
void sonde_spool_unlock(int fd)
{
    sonde_file_lock(fd, LOCK_UN);
    sonde_file_close(fd);
}

/* Once a spool has gone, its name is free for anyone to take. */
static int lock_part(const struct sonde_spool *spool, const char *name, int operation)
{
    int folder = open_private(spool->path);
    if (folder < 0)
        return -1;
    sonde_file_close(folder);
    return lock(open_part(spool, name, O_RDWR), operation);
}

int sonde_spool_lock_copying(const struct sonde_spool *spool)
{
    return lock_part(spool, LABEL, LOCK_EX);
}

int sonde_spool_lock_keeping(const struct sonde_spool *spool, bool wait)
{
    return lock_part(spool, KEEPER_LOCK, LOCK_EX | (wait ? 0 : LOCK_NB));
}

bool sonde_spool_open(struct sonde_spool *spool, const char *path)
{
    struct sonde_spool_label *label = &spool->label;
    int folder = open_private(path);
    if (folder < 0)
        return false;
    sonde_file_close(folder);
    int fd = sonde_path(spool->path, "%s", path) ? open_part(spool, LABEL, O_RDONLY) : -1;
    if (fd < 0 || !sonde_file_read(fd, label, sizeof *label, 0))
        memset(label, 0, sizeof *label); /* its maker was killed, or is not done yet */
    if (fd >= 0)
        sonde_file_close(fd);
    label->host[sizeof label->host - 1] = label->run[sizeof label->run - 1] = '\0';
    return true;
}

struct search {
    const char *base;
    void (*visit)(const struct sonde_spool *spool);
};

static bool visit_if_spool(void *context, const char *name)
{
    const struct search *search = context;
    char prefix[32];
    char path[PATH_MAX];
    struct sonde_spool spool;
    size_t length = (size_t)snprintf(prefix, sizeof prefix, PREFIX, geteuid());
    bool is_named_so = !strncmp(name, prefix, length) && strlen(name + length) == 16 &&
                       strspn(name + length, "0123456789abcdef") == 16;
    if (is_named_so && sonde_path(path, "%s/%s", search->base, name) &&
        sonde_spool_open(&spool, path))
        search->visit(&spool);
    return true;
}

void sonde_spools_visit(const char *base, void (*visit)(const struct sonde_spool *spool))
{
    sonde_directory_visit(base, visit_if_spool, &(struct search){base, visit});
}

/* Every process that joins writes the same bytes. */
static bool furnish(const struct sonde_spool *spool, const char *name, const void *bytes,
                    size_t size)
{
    int fd = open_part(spool, name, O_WRONLY | O_CREAT);
    if (fd < 0)
        return false;
    bool written = sonde_file_write(fd, bytes, size, 0);
    sonde_file_close(fd);
    return written;
}

/* The last process to leave may remove the folder at any moment before the lock is held. */
static int make_and_hold(const struct sonde_spool *spool)
{
    for (int i = 0; i < JOIN_ATTEMPTS; i++) {
        if (mkdir(spool->path, 0700) != 0 && errno != EEXIST)
            return -1;
        int fd = lock(open_private(spool->path), LOCK_SH);
        if (fd >= 0 || errno != ENOENT)
            return fd;
    }
    return -1;
}

bool sonde_spool_check_base(const char *base, struct sonde_error *error)
{
    struct stat status;
    if (sonde_is_foreign_link(base))
        return sonde_fail(error, "cannot record in %s: it is another user's symbolic link", base);
    if (stat(base, &status) != 0)
        return sonde_fail(error, "cannot record in %s: %s", base, strerror(errno));
    if ((status.st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH)
        return sonde_fail(error, "cannot record in %s: any user may replace its files", base);
    const char *network = sonde_network_filesystem_at(base);
    return !network || sonde_fail(error, "cannot record in %s: it is on %s", base, network);
}

int sonde_spool_join(const struct sonde_spool *spool, struct sonde_error *error)
{
    char base[PATH_MAX];
    if (!sonde_spool_check_base(sonde_spool_base(spool, base), error))
        return -1;
    int fd = make_and_hold(spool);
    if (fd >= 0 && furnish(spool, LABEL, &spool->label, sizeof spool->label) &&
        furnish(spool, KEEPER_LOCK, "", 0))
        return fd;
    sonde_fail(error, "cannot record in %s: %s", spool->path,
               errno == EPERM ? "it is not a private folder of this user" : strerror(errno));
    if (fd >= 0)
        sonde_spool_unlock(fd);
    return -1;
}

/* The only folders in a spool are those of snapshots. */
static bool remove_entry(void *folder, const char *name)
{
    char path[PATH_MAX];
    if (sonde_path(path, "%s/%s", (const char *)folder, name) && unlink(path) != 0 &&
        errno == EISDIR) {
        sonde_remove_files(path, "");
        rmdir(path);
    }
    return true;
}

void sonde_spool_remove(const struct sonde_spool *spool, bool with_records)
{
    int fd = lock(open_private(spool->path), LOCK_EX);
    if (fd < 0)
        return;
    bool needed =
        with_records ? sonde_run_is_active(spool->path, NULL) : sonde_live_any(spool->path);
    if (!needed && sonde_directory_visit(spool->path, remove_entry, (void *)spool->path))
        rmdir(spool->path);
    sonde_spool_unlock(fd);
}
