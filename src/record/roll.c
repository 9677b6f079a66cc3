#include "record/roll.h"

#include "base/file.h"
#include "base/sleep.h"
#include "record/filesystem.h"
#include "record/job.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX ".ranks."
#define CLOSING ".ranks" /* a folder, made by the rank that removes the roll */

enum {
    SIGNED_IN = '+',
    ALL_ENDED = '=',
    PAUSE_MS = 20,
    PATIENCE = 50, /* pauses */
};

struct census {
    const char *run;
    bool failed;
    int64_t ranks;
    bool all_ended;
};

static bool own_path(char path[PATH_MAX], const char *run)
{
    char host[HOST_NAME_MAX + 1];
    sonde_host_name(host);
    return sonde_path(path, "%s/" PREFIX "%s", run, host);
}

static int open_own(const char *run, int flags)
{
    char path[PATH_MAX];
    return own_path(path, run) ? sonde_file_open(path, flags | O_RDWR | O_APPEND | O_NOFOLLOW, 0600)
                               : -1;
}

static void append(int fd, char mark)
{
    sonde_file_write(fd, &mark, 1, 0); /* Linux appends, whatever the offset */
}

/* Where there are no locks, it is. */
static bool is_unlocked(int fd)
{
    return sonde_file_lock(fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK;
}

/* Adds the file's ranks to `ranks`, and returns whether it says that they have ended. */
static bool read_marks(int fd, int64_t *ranks)
{
    char marks[4096];
    char last = 0;
    ssize_t size = 0;
    for (off_t offset = 0; (size = pread(fd, marks, sizeof marks, offset)) > 0; offset += size) {
        for (ssize_t i = 0; i < size; i++)
            *ranks += marks[i] == SIGNED_IN;
        last = marks[size - 1];
    }
    return last == ALL_ENDED;
}

int sonde_roll_sign_in(const char *run)
{
    int fd = open_own(run, O_CREAT);
    if (fd >= 0) {
        sonde_file_lock(fd, LOCK_SH);
        append(fd, SIGNED_IN);
    }
    return fd;
}

bool sonde_roll_has_host(const char *run)
{
    char path[PATH_MAX];
    return own_path(path, run) && access(path, F_OK) == 0;
}

/* False if another rank of this host still runs, or the roll is gone. */
static bool end_own_host(const char *run)
{
    int fd = open_own(run, 0);
    if (fd < 0)
        return false;
    int64_t ranks = 0;
    bool ended = is_unlocked(fd);
    if (ended && !read_marks(fd, &ranks))
        append(fd, ALL_ENDED);
    sonde_file_close(fd);
    return ended;
}

/* On a full disk no mark can be written. A file without any has only its lock to tell. */
static bool count_host(void *context, const char *name)
{
    struct census *census = context;
    char path[PATH_MAX];
    int fd = !strncmp(name, PREFIX, strlen(PREFIX)) && sonde_path(path, "%s/%s", census->run, name)
                 ? sonde_file_open(path, O_RDWR | O_NOFOLLOW, 0)
                 : -1;
    if (fd < 0)
        return true;
    int64_t before = census->ranks;
    census->all_ended = read_marks(fd, &census->ranks) ||
                        ((census->failed || census->ranks == before) && is_unlocked(fd));
    sonde_file_close(fd);
    return census->all_ended;
}

/* Several ranks may get here. Making a directory is the lock that works on every file system, and
 * whoever gets it second finds its host's file gone. A full disk has room for no directory. */
static bool close_roll(const char *run)
{
    char lock[PATH_MAX];
    char own[PATH_MAX];
    if (!sonde_path(lock, "%s/" CLOSING, run) || !own_path(own, run) ||
        (mkdir(lock, 0700) != 0 && errno == EEXIST))
        return false;
    bool first = unlink(own) == 0;
    if (first)
        sonde_remove_files(run, PREFIX);
    rmdir(lock);
    return first;
}

bool sonde_roll_is_last(const char *run, int32_t ranks, bool failed)
{
    for (int i = 0; end_own_host(run); i++) {
        struct census census = {.run = run, .failed = failed, .all_ended = true};
        sonde_directory_visit(run, count_host, &census);
        if (!census.all_ended)
            return false;
        if (census.ranks >= ranks || i == PATIENCE)
            return close_roll(run);
        sonde_sleep_ms(PAUSE_MS);
    }
    return false;
}
