#include "record/rundir.h"

#include "base/file.h"
#include "base/sleep.h"
#include "record/filesystem.h"
#include "record/manifest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SUFFIX ".sonde"

enum {
    PAUSE_MS = 5,
    PATIENCE = 400, /* pauses that another rank gets for one step */
    MOST_NUMBERS = 10000,
};

enum outcome {
    CLAIMED,
    TAKEN,
    FOREIGN, /* another user's symbolic link */
    FAILED   /* errno says why */
};

static bool belongs_to(const char *run, const struct sonde_job *job)
{
    struct sonde_manifest manifest;
    struct sonde_error error;
    return sonde_manifest_read(run, &manifest, NULL, NULL, &error) && manifest.job == job->key &&
           manifest.started >= job->not_before;
}

/* Another rank may have created the manifest, but not yet written it. */
static void await_manifest(const char *run)
{
    char path[PATH_MAX];
    char start[2];
    if (!sonde_path(path, "%s/" SONDE_MANIFEST, run))
        return;
    for (int i = 0; i < PATIENCE && sonde_file_text(path, start, sizeof start) == 0; i++)
        sonde_sleep_ms(PAUSE_MS);
}

static bool count_up_to_two(void *count, const char *name)
{
    (void)name;
    return ++*(int *)count < 2;
}

static enum outcome claim_directory(struct sonde_claim *claim, const char *run)
{
    int entries = 0;
    if (mkdir(run, 0777) != 0 && errno != EEXIST)
        return FAILED;
    if (sonde_is_foreign_link(run))
        return FOREIGN;
    if (!sonde_directory_visit(run, count_up_to_two, &entries) || !realpath(run, claim->path))
        return FAILED;
    if (!entries) {
        struct sonde_manifest manifest = {.started = time(NULL), .job = claim->job->key};
        snprintf(manifest.command, sizeof manifest.command, "%s", claim->command);
        claim->created = sonde_manifest_create(run, &manifest);
        if (claim->created)
            return CLAIMED;
        if (errno != EEXIST)
            return FAILED;
    }
    await_manifest(run);
    return belongs_to(run, claim->job) ? CLAIMED : TAKEN;
}

/* Tries `name`, and where allowed the same with -2, -3 and so on before its suffix. */
static bool claim_name(struct sonde_claim *claim, const char *name, bool may_renumber,
                       struct sonde_error *error)
{
    int stem = (int)strlen(name) - (sonde_path_has_suffix(name, SUFFIX) ? (int)strlen(SUFFIX) : 0);
    enum outcome outcome = claim_directory(claim, name);
    for (int number = 2;
         may_renumber && (outcome == TAKEN || outcome == FOREIGN) && number < MOST_NUMBERS;
         number++) {
        char other[PATH_MAX];
        claim->renumbered = true;
        outcome = sonde_path(other, "%.*s-%d%s", stem, name, number, name + stem)
                      ? claim_directory(claim, other)
                      : FAILED;
    }
    if (outcome == FOREIGN)
        return sonde_fail(
            error, "cannot use %s as the run directory: it is another user's symbolic link", name);
    if (outcome == FAILED)
        return sonde_fail(error, "cannot use %s as the run directory: %s", name, strerror(errno));
    return outcome == CLAIMED ||
           sonde_fail(error, "%s exists and is not empty; sonde never overwrites a run", name);
}

static bool claim_default_name(struct sonde_claim *claim, struct sonde_error *error)
{
    time_t now = time(NULL);
    struct tm local;
    char stamp[32] = "";
    if (localtime_r(&now, &local))
        strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &local);
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%.128s-%s" SUFFIX, claim->program, stamp);
    return claim_name(claim, name, true, error);
}

static bool join_if_ours(void *context, const char *name)
{
    struct sonde_claim *claim = context;
    if (!sonde_path_has_suffix(name, SUFFIX) || sonde_is_foreign_link(name) ||
        !belongs_to(name, claim->job))
        return true;
    if (!realpath(name, claim->path))
        claim->path[0] = '\0';
    return false;
}

static bool join_existing(struct sonde_claim *claim)
{
    claim->path[0] = '\0';
    sonde_directory_visit(".", join_if_ours, claim);
    return claim->path[0] != '\0';
}

/* The ranks' clocks and programs differ, so one of them names the run and the others look for it.
 * Making a directory is the lock that works on every file system. */
static bool agree_on_default_name(struct sonde_claim *claim, struct sonde_error *error)
{
    char lock[64];
    snprintf(lock, sizeof lock, ".sonde-%016" PRIx64, claim->job->key);
    for (int i = 0; i < PATIENCE; i++) {
        if (join_existing(claim))
            return true;
        if (mkdir(lock, 0700) == 0 || errno != EEXIST)
            break;
        sonde_sleep_ms(PAUSE_MS);
    }
    bool claimed = join_existing(claim) || claim_default_name(claim, error);
    rmdir(lock);
    return claimed;
}

bool sonde_run_claim(struct sonde_claim *claim, struct sonde_error *error)
{
    if (!claim->output)
        return claim->job->rank < 0 ? claim_default_name(claim, error)
                                    : agree_on_default_name(claim, error);
    char name[PATH_MAX];
    if (!sonde_path(name, "%s", claim->output))
        return sonde_fail(error, "the run directory's name is too long");
    for (size_t length = strlen(name); length > 1 && name[length - 1] == '/'; length--)
        name[length - 1] = '\0';
    return claim_name(claim, name, claim->may_renumber, error);
}

void sonde_run_remove_if_empty(const char *run)
{
    int entries = 0;
    char path[PATH_MAX];
    if (sonde_directory_visit(run, count_up_to_two, &entries) && entries == 1 &&
        sonde_path(path, "%s/" SONDE_MANIFEST, run) && unlink(path) == 0)
        rmdir(run);
}
