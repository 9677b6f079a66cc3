/* How a team comes together, and how it parts. */
#include "analysis/team_files.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/hash.h"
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
    PATIENCE_MS = 5000 /* since the last arrival */
};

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

/* Equal in processes that reach the file through one mount of one kernel. They see each other's
 * locks on any file system. */
static uint64_t lock_domain(int fd)
{
    char boot[64];
    struct stat status;
    ssize_t length = sonde_file_text("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    if (length <= 0 || fstat(fd, &status) != 0)
        return 0;
    return sonde_hash_bytes(status.st_dev, boot, (size_t)length);
}

/* 0 if it is not known, or if the member could take no lock. */
static uint64_t lock_domain_of(const struct sonde_team *team, uint32_t member)
{
    uint64_t domain = 0;
    int fd = sonde_file_open(sonde_team_file(team, "here", member).path, O_RDONLY, 0);
    if (fd < 0)
        return 0;
    bool known = sonde_file_read(fd, &domain, sizeof domain, 0);
    sonde_file_close(fd);
    return known ? domain : 0;
}

/* The file is locked before it gets its name. */
static bool arrive(struct sonde_team *team)
{
    struct sonde_team_file draft = sonde_team_file(team, "coming", team->member);
    struct stat status;
    if ((mkdir(team->directory, 0700) != 0 && errno != EEXIST) ||
        lstat(team->directory, &status) != 0 || !S_ISDIR(status.st_mode) ||
        status.st_uid != geteuid())
        return false;
    team->lock = sonde_file_open(draft.path, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (team->lock < 0)
        return false;
    uint64_t domain = sonde_file_lock(team->lock, LOCK_EX) ? lock_domain(team->lock) : 0;
    sonde_file_write(team->lock, &domain, sizeof domain, 0);
    bool arrived = link(draft.path, sonde_team_file(team, "here", team->member).path) == 0;
    unlink(draft.path);
    return arrived;
}

static bool all_arrive(const struct sonde_team *team, const char *verdict)
{
    struct stat status;
    uint32_t count = 0;
    for (int waited = 0; waited < PATIENCE_MS && lstat(verdict, &status) != 0;
         waited += SONDE_TEAM_PAUSE_MS) {
        uint32_t before = count;
        count = arrivals(team);
        if (count == team->size)
            return true;
        if (count > before)
            waited = 0;
        sonde_team_pause(team);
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
        unlink(sonde_team_file(team, "here", team->member).path);
        if (!arrivals(team))
            unlink(verdict);
    }
    free(verdict);
    return shares;
}

/* Members deal only with the leader. Some file systems keep locks to one host, so only on this host
 * does a missing lock prove that a member has died already. */
static bool can_see_locks(const struct sonde_team *team)
{
    uint64_t own = lock_domain(team->lock);
    for (uint32_t other = !team->member; other < (team->member ? 1 : team->size); other++) {
        if (!sonde_member_holds_lock(team, other) && !(own && lock_domain_of(team, other) == own))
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
    free(team->unreadable);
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
                                .lock = -1,
                                .unreadable = sonde_calloc((size_t)job.size, sizeof(bool))};
    if (!arrive(team) || !agree_to_share(team)) {
        free_team(team);
        return NULL;
    }
    team->sees_locks = can_see_locks(team);
    return team;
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
    bool told = sonde_post_file(sonde_team_file(team, "left", team->member).path, "", 0, &error);
    if (team->member) {
        while (told && sonde_team_has(team, "left", team->member) &&
               !sonde_member_has_died(team, 0))
            sonde_team_pause(team);
    } else {
        for (uint32_t other = 1; told && other < team->size; other++) {
            while (!sonde_member_is_gone(team, other))
                sonde_team_pause(team);
        }
        dissolve(team);
    }
    free_team(team);
}
