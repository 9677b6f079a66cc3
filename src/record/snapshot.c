#include "record/snapshot.h"

#include "record/atomic.h"
#include "record/filesystem.h"
#include "record/live.h"
#include "record/manifest.h"
#include "record/pack.h"
#include "record/rundir.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool snapshot_path(char path[PATH_MAX], const char *run, unsigned number)
{
    return sonde_path(path, "%s/" SONDE_SNAPSHOTS "/%u", run, number);
}

static bool fail_to_save(const char *folder, struct sonde_error *error)
{
    return sonde_fail(error, "cannot save a snapshot in %s: %s", folder, strerror(errno));
}

bool sonde_snapshot_claim(const char *run, unsigned number, char path[PATH_MAX],
                          struct sonde_error *error)
{
    struct sonde_manifest manifest;
    if (!sonde_manifest_read(run, &manifest, NULL, NULL, error))
        return false;
    if (!sonde_path(path, "%s/" SONDE_SNAPSHOTS, run) ||
        (mkdir(path, 0777) != 0 && errno != EEXIST))
        return fail_to_save(run, error);
    if (sonde_is_foreign_link(path))
        return sonde_fail(error, "%s is another user's symbolic link", path);
    if (!snapshot_path(path, run, number))
        return fail_to_save(run, error);
    struct sonde_job job = {.key = manifest.job};
    struct sonde_claim claim = {.job = &job, .output = path, .command = manifest.command};
    return sonde_run_claim(&claim, error);
}

static bool make_folder(const char *run, const struct sonde_snapshot *snapshot, char path[PATH_MAX],
                        struct sonde_error *error)
{
    if (!snapshot->spool)
        return sonde_snapshot_claim(run, snapshot->number, path, error);
    return (sonde_path(path, "%s/%u", snapshot->spool, snapshot->number) &&
            (mkdir(path, 0700) == 0 || errno == EEXIST)) ||
           fail_to_save(snapshot->spool, error);
}

bool sonde_snapshot_save(const char *run, const char *host, const struct sonde_rec_header *record,
                         const struct sonde_snapshot *snapshot, struct sonde_error *error)
{
    char directory[PATH_MAX];
    char path[PATH_MAX];
    struct sonde_atomic file;
    if (!make_folder(run, snapshot, directory, error))
        return false;
    if (!sonde_live_path(path, directory, host, record->id))
        return sonde_fail(error, "the name of %s is too long", directory);
    if (!sonde_atomic_begin(&file, path, error))
        return false;
    if (snapshot->spool && sonde_disk_is_nearly_full(file.fd))
        file.failure = ENOSPC;

    struct {
        struct sonde_rec_entry entry;
        char name[sizeof "snapshot"];
        char value[11];
    } style = {{SONDE_REC_PROPERTY, sizeof style / 8}, "snapshot", "verbose"};
    _Static_assert(sizeof style % 8 == 0, "entries are whole words");
    if (snapshot->concise)
        memcpy(style.value, "concise", sizeof "concise");

    uint64_t size = __atomic_load_n(&record->size, __ATOMIC_ACQUIRE);
    struct sonde_rec_header header = *record;
    header.state = SONDE_PROCESS_SNAPSHOT;
    header.last_ticks = snapshot->ticks;
    header.size = size + sizeof style;
    sonde_atomic_write(&file, &header, sizeof header);
    sonde_atomic_write(&file, record + 1, size - sizeof header);
    sonde_atomic_write(&file, &style, sizeof style);
    return sonde_atomic_commit(&file, error);
}

bool sonde_snapshot_find(char path[PATH_MAX], const char *run, unsigned number)
{
    return snapshot_path(path, run, number) && access(path, F_OK) == 0;
}

bool sonde_snapshots_pack(const char *run, struct sonde_error *error)
{
    char path[PATH_MAX];
    for (unsigned number = 1; sonde_snapshot_find(path, run, number); number++) {
        if (!sonde_run_pack(path, NULL, true, error))
            return false;
    }
    return true;
}
