#include "record/checkpoint.h"

#include "base/options.h"
#include "record/job.h"
#include "record/live.h"
#include "record/pack.h"
#include "record/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    MISSED_CHECKPOINTS = 3,
    SLACK_SECONDS = 60, /* for a stalled file server, its clients' caches and the hosts' clocks */
    LITTER_SECONDS = 24 * 60 * 60,
};

uint64_t sonde_realtime_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool mark_path(char mark[PATH_MAX], const char *host_file)
{
    return sonde_path(mark, "%s" SONDE_LOST_SUFFIX, host_file);
}

/* An empty file, for which even a full disk mostly has room. */
static void mark_lost(const char *host_file)
{
    char mark[PATH_MAX];
    int fd =
        mark_path(mark, host_file) ? sonde_file_open(mark, O_WRONLY | O_CREAT | O_EXCL, 0666) : -1;
    if (fd >= 0)
        sonde_file_close(fd);
}

/* If the last save fails, the checkpoint before it must not go on saying that processes run. */
static bool save_records(const struct sonde_transfer *transfer, struct sonde_error *error)
{
    char path[PATH_MAX];
    char mark[PATH_MAX];
    bool saved = sonde_run_transfer(transfer, error);
    if (!sonde_hostfile_path(path, transfer->run, transfer->host))
        return saved;
    if (saved && mark_path(mark, path))
        unlink(mark);
    else if (!saved && !transfer->checkpoint && sonde_hostfile_is_checkpoint(path))
        mark_lost(path);
    return saved;
}

struct saving {
    const struct sonde_transfer *host;
    struct sonde_error *error;
    bool failed;
};

static bool save_snapshot(void *context, const char *name)
{
    struct saving *saving = context;
    const struct sonde_transfer *host = saving->host;
    char folder[PATH_MAX];
    char run[PATH_MAX];
    if (name[strspn(name, "0123456789")] || !sonde_path(folder, "%s/%s", host->spool, name) ||
        !sonde_live_any(folder))
        return true;
    struct sonde_transfer snapshot = {folder, run, host->host, host->compress, NULL};
    saving->failed =
        !sonde_snapshot_claim(host->run, (unsigned)strtoul(name, NULL, 10), run, saving->error) ||
        !sonde_run_transfer(&snapshot, saving->error);
    return !saving->failed;
}

/* Snapshots come second: once a process's record has left the spool, so have all of those. */
static bool save(const struct sonde_spool *spool, bool compress, struct sonde_error *error)
{
    const struct sonde_spool_label *label = &spool->label;
    struct sonde_checkpoint checkpoint = {sonde_realtime_ns(), label->interval};
    struct sonde_transfer transfer = {spool->path, label->run, label->host, compress,
                                      sonde_run_is_active(spool->path, NULL) ? &checkpoint : NULL};
    if (!sonde_spool_has_run(spool, error) || !save_records(&transfer, error))
        return false;
    struct saving saving = {.host = &transfer, .error = error};
    sonde_directory_visit(spool->path, save_snapshot, &saving);
    if (!saving.failed && !transfer.checkpoint)
        sonde_spool_remove(spool, false);
    return !saving.failed;
}

bool sonde_checkpoint(const struct sonde_spool *spool, bool compress, struct sonde_error *error)
{
    int fd = sonde_spool_lock_copying(spool);
    if (fd < 0)
        return errno == ENOENT ||
               sonde_fail(error, "cannot read %s: %s", spool->path, strerror(errno));
    /* The last processes may end during a checkpoint, having left the rest to one another. */
    bool was_active = sonde_run_is_active(spool->path, NULL);
    bool saved = save(spool, compress, error);
    if (saved && was_active && !sonde_run_is_active(spool->path, NULL) &&
        access(spool->path, F_OK) == 0)
        saved = save(spool, compress, error);
    sonde_spool_unlock(fd);
    return saved;
}

bool sonde_checkpoint_remains(const char *run, struct sonde_error *error)
{
    char host[HOST_NAME_MAX + 1];
    char path[PATH_MAX];
    struct sonde_spool named;
    struct sonde_spool spool;
    struct sonde_options options;
    sonde_options_load(&options, NULL, NULL);
    sonde_host_name(host);
    return !realpath(run, path) ||
           !sonde_spool_name(&named, options.spool_dir, path, host, error) ||
           !sonde_spool_open(&spool, named.path) || !spool.label.run[0] ||
           sonde_run_is_active(spool.path, NULL) || sonde_checkpoint(&spool, true, error);
}

/* The run of a spool may have been moved, or be out of this process's sight, or on a full disk. */
static void sweep(const struct sonde_spool *spool)
{
    struct stat status;
    struct sonde_error ignored;
    if (sonde_run_is_active(spool->path, NULL))
        return;
    if (spool->label.run[0])
        sonde_checkpoint(spool, true, &ignored);
    if (lstat(spool->path, &status) == 0 && time(NULL) - status.st_mtime > LITTER_SECONDS)
        sonde_spool_remove(spool, true);
}

void sonde_checkpoint_sweep(const char *base)
{
    sonde_spools_visit(base, sweep);
}

struct survey {
    const char *run;
    const char *spared; /* unless NULL, all files but this one are marked */
    bool found;
};

static bool survey_host(void *context, const char *name)
{
    struct survey *survey = context;
    char path[PATH_MAX];
    if (!sonde_path_has_suffix(name, SONDE_HOSTFILE_SUFFIX) ||
        !sonde_path(path, "%s/%s", survey->run, name) || !sonde_hostfile_is_checkpoint(path))
        return true;
    survey->found = true;
    if (survey->spared && strcmp(name, survey->spared) != 0)
        mark_lost(path);
    return survey->spared;
}

bool sonde_checkpoints_are_open(const char *run)
{
    struct survey survey = {.run = run};
    sonde_directory_visit(run, survey_host, &survey);
    return survey.found;
}

void sonde_checkpoints_give_up(const char *run)
{
    char host[HOST_NAME_MAX + 1];
    char own[PATH_MAX];
    sonde_host_name(host);
    sonde_path(own, "%s" SONDE_HOSTFILE_SUFFIX, host);
    sonde_directory_visit(run, survey_host, &(struct survey){.run = run, .spared = own});
}

struct sonde_host_state sonde_checkpoint_judge(const char *path,
                                               const struct sonde_checkpoint *checkpoint)
{
    char mark[PATH_MAX];
    uint64_t now = sonde_realtime_ns();
    double age = now > checkpoint->realtime_ns ? (double)(now - checkpoint->realtime_ns) * 1e-9 : 0;
    bool lost = age > MISSED_CHECKPOINTS * (double)checkpoint->interval + SLACK_SECONDS ||
                (mark_path(mark, path) && access(mark, F_OK) == 0);
    return (struct sonde_host_state){checkpoint->realtime_ns, checkpoint->interval, age, lost};
}
