/* The directory holds `here.N` for each member, locked while it lives; `verdict`, a symbolic link
 * that the first to decide makes; the letters; and `left.N`. */
#include "analysis/team.h"

#include "analysis/store.h"
#include "base/alloc.h"
#include "base/file.h"
#include "base/sleep.h"
#include "record/job.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    POLL_MS = 10,
    PATIENCE_MS = 5000 /* since the last arrival */
};

struct name {
    char path[PATH_MAX];
};

static struct name name_of(const struct sonde_team *team, const char *stem, uint32_t member)
{
    struct name name = {""};
    sonde_path(name.path, "%s/%s.%" PRIu32, team->directory, stem, member);
    return name;
}

static bool exists(const struct sonde_team *team, const char *stem, uint32_t member)
{
    return access(name_of(team, stem, member).path, F_OK) == 0;
}

/* Opening a directory makes an NFS client forget which names were not in it. */
static void pause_and_refresh(const struct sonde_team *team)
{
    sonde_sleep_ms(POLL_MS);
    int fd = sonde_file_open(team->directory, O_RDONLY | O_DIRECTORY, 0);
    if (fd >= 0)
        sonde_file_close(fd);
}

static bool holds_lock(const struct sonde_team *team, uint32_t member)
{
    int fd = sonde_file_open(name_of(team, "here", member).path, O_RDONLY, 0);
    if (fd < 0)
        return false;
    bool held = !sonde_file_lock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
    sonde_file_close(fd);
    return held;
}

static bool has_died(const struct sonde_team *team, uint32_t member)
{
    return team->sees_locks && !holds_lock(team, member);
}

static bool is_gone(const struct sonde_team *team, uint32_t member)
{
    return exists(team, "left", member) || has_died(team, member);
}

static bool count_arrival(void *count, const char *name)
{
    *(uint32_t *)count += strncmp(name, "here.", strlen("here.")) == 0;
    return true;
}

static uint32_t arrivals(const struct sonde_team *team)
{
    uint32_t count = 0;
    sonde_directory_visit(team->directory, count_arrival, &count);
    return count;
}

/* The file is locked before it gets its name. */
static bool arrive(struct sonde_team *team)
{
    struct name draft = name_of(team, "coming", team->member);
    struct stat status;
    if ((mkdir(team->directory, 0700) != 0 && errno != EEXIST) ||
        lstat(team->directory, &status) != 0 || !S_ISDIR(status.st_mode) ||
        status.st_uid != geteuid())
        return false;
    team->lock = sonde_file_open(draft.path, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (team->lock < 0)
        return false;
    sonde_file_lock(team->lock, LOCK_EX);
    bool arrived = link(draft.path, name_of(team, "here", team->member).path) == 0;
    unlink(draft.path);
    return arrived;
}

static bool all_arrive(const struct sonde_team *team, const char *verdict)
{
    struct stat status;
    uint32_t count = 0;
    for (int waited = 0; waited < PATIENCE_MS && lstat(verdict, &status) != 0; waited += POLL_MS) {
        uint32_t before = count;
        count = arrivals(team);
        if (count == team->size)
            return true;
        if (count > before)
            waited = 0;
        pause_and_refresh(team);
    }
    return false;
}

static bool agree_to_share(const struct sonde_team *team)
{
    static const char together[] = "together";
    char *verdict = sonde_format("%s/verdict", team->directory);
    char text[sizeof together] = "";
    bool decided =
        symlink(all_arrive(team, verdict) ? together : "apart", verdict) == 0 || errno == EEXIST;
    bool shares =
        decided && readlink(verdict, text, sizeof text - 1) > 0 && !strcmp(text, together);
    if (!shares) {
        unlink(name_of(team, "here", team->member).path);
        if (!arrivals(team))
            unlink(verdict);
    }
    free(verdict);
    return shares;
}

/* Members deal only with the leader. Some file systems keep locks to one host. */
static bool can_see_locks(const struct sonde_team *team)
{
    for (uint32_t other = !team->member; other < (team->member ? 1 : team->size); other++) {
        if (!holds_lock(team, other))
            return false;
    }
    return true;
}

static void free_team(struct sonde_team *team)
{
    if (team->lock >= 0)
        sonde_file_close(team->lock);
    rmdir(team->directory);
    free(team->directory);
    free(team);
}

struct sonde_team *sonde_team_join(const char *run, int argc, char **argv)
{
    struct sonde_job job;
    sonde_job_identify(&job);
    if (job.size < 2 || job.rank < 0 || job.rank >= job.size || access(run, F_OK) != 0)
        return NULL;
    uint64_t key = job.world;
    for (int i = 0; i < argc; i++)
        key = sonde_hash_bytes(key, argv[i], strlen(argv[i]));
    struct sonde_team *team = sonde_calloc(1, sizeof *team);
    *team = (struct sonde_team){.member = (uint32_t)job.rank,
                                .size = (uint32_t)job.size,
                                .directory = sonde_format("%s/.sonde-team-%016" PRIx64,
                                                          access(run, W_OK) == 0 ? run : ".", key),
                                .lock = -1};
    if (!arrive(team) || !agree_to_share(team)) {
        free_team(team);
        return NULL;
    }
    team->sees_locks = can_see_locks(team);
    return team;
}

static bool post(const char *path, const void *bytes, size_t size, struct sonde_error *error)
{
    char *draft = sonde_format("%s.tmp", path);
    int fd = sonde_file_open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    bool written = fd >= 0 && sonde_file_write(fd, bytes, size, 0);
    if (fd >= 0)
        written &= close(fd) == 0;
    written = written && rename(draft, path) == 0;
    if (!written)
        sonde_fail(error, "cannot write %s: %s", path, strerror(errno));
    free(draft);
    return written;
}

static bool remove_file(void *context, const char *name)
{
    const struct sonde_team *team = context;
    char path[PATH_MAX];
    if (sonde_path(path, "%s/%s", team->directory, name))
        unlink(path);
    return true;
}

/* The directory first gets another name, since a member may at once go on to the same command. */
static void dissolve(struct sonde_team *team)
{
    char *former = sonde_format("%s-ended", team->directory);
    if (rename(team->directory, former) == 0) {
        free(team->directory);
        team->directory = former;
    } else {
        free(former);
    }
    sonde_file_close(team->lock);
    team->lock = -1;
    sonde_directory_visit(team->directory, remove_file, team);
}

void sonde_team_leave(struct sonde_team *team)
{
    if (!team)
        return;
    struct sonde_error error;
    /* A launcher may end all its processes as soon as one of them has failed. */
    (void)fflush(NULL);
    bool told = post(name_of(team, "left", team->member).path, "", 0, &error);
    if (team->member) {
        while (told && exists(team, "left", team->member) && !has_died(team, 0))
            pause_and_refresh(team);
    } else {
        for (uint32_t other = 1; told && other < team->size; other++) {
            while (!is_gone(team, other))
                pause_and_refresh(team);
        }
        dissolve(team);
    }
    free_team(team);
}

static struct name letter_name(const struct sonde_team *team, uint32_t from, uint32_t to,
                               const char *topic)
{
    char *stem = sonde_format("%s.%" PRIu32, topic, from);
    struct name name = name_of(team, stem, to);
    free(stem);
    return name;
}

bool sonde_team_send_bytes(const struct sonde_team *team, uint32_t to, const char *topic,
                           const void *bytes, size_t size, struct sonde_error *error)
{
    return post(letter_name(team, team->member, to, topic).path, bytes, size, error);
}

bool sonde_team_send(const struct sonde_team *team, uint32_t to, const char *topic,
                     struct sonde_letter *letter, struct sonde_error *error)
{
    bool sent = sonde_team_send_bytes(team, to, topic, letter->words,
                                      letter->count * sizeof *letter->words, error);
    free(letter->words);
    *letter = (struct sonde_letter){0};
    return sent;
}

/* Waits until the other member has made the file, or has removed it. */
static bool await_file(struct sonde_team *team, uint32_t other, const char *path, bool there,
                       struct sonde_error *error)
{
    while ((access(path, F_OK) == 0) != there && !is_gone(team, other) &&
           exists(team, "here", other))
        pause_and_refresh(team);
    if ((access(path, F_OK) == 0) == there)
        return true;
    team->deserted = true;
    return sonde_fail(error,
                      "process %" PRIu32 " of the %" PRIu32 " that share this work has failed",
                      other, team->size);
}

bool sonde_team_await_receipt(struct sonde_team *team, uint32_t to, const char *topic,
                              struct sonde_error *error)
{
    return await_file(team, to, letter_name(team, team->member, to, topic).path, false, error);
}

static void *read_whole(int fd, size_t *size)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    *size = (size_t)status.st_size;
    void *bytes = sonde_allocate(*size, 1);
    if (sonde_file_read(fd, bytes, *size, 0))
        return bytes;
    free(bytes);
    return NULL;
}

static void *collect(struct sonde_team *team, uint32_t from, const char *topic, size_t *size,
                     struct sonde_error *error)
{
    struct name name = letter_name(team, from, team->member, topic);
    if (!await_file(team, from, name.path, true, error))
        return NULL;
    int fd = sonde_file_open(name.path, O_RDONLY, 0);
    void *bytes = fd < 0 ? NULL : read_whole(fd, size);
    if (!bytes)
        sonde_fail(error, "cannot read %s: %s", name.path, strerror(errno));
    if (fd >= 0)
        sonde_file_close(fd);
    unlink(name.path);
    return bytes;
}

void *sonde_team_receive_bytes(struct sonde_team *team, uint32_t from, const char *topic,
                               size_t *size, struct sonde_error *error)
{
    void *bytes = team->loss.text[0] ? NULL : collect(team, from, topic, size, &team->loss);
    if (!bytes)
        *error = team->loss;
    return bytes;
}

bool sonde_team_receive(struct sonde_team *team, uint32_t from, const char *topic,
                        struct sonde_letter *letter, struct sonde_error *error)
{
    size_t size = 0;
    letter->words = sonde_team_receive_bytes(team, from, topic, &size, error);
    letter->count = letter->words ? size / sizeof *letter->words : 0;
    return letter->words != NULL;
}
