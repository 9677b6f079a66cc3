#include "record/snapshot.h"

#include "record/atomic.h"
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

static bool claim_snapshot(const char *run, unsigned number, char path[PATH_MAX],
                           struct sonde_error *error)
{
    struct sonde_manifest manifest;
    if (!sonde_manifest_read(run, &manifest, NULL, NULL, error))
        return false;
    if (!sonde_path(path, "%s/" SONDE_SNAPSHOTS, run) ||
        (mkdir(path, 0777) != 0 && errno != EEXIST) || !snapshot_path(path, run, number))
        return sonde_fail(error, "cannot save a snapshot in %s: %s", run, strerror(errno));
    struct sonde_job job = {.key = manifest.job};
    struct sonde_claim claim = {.job = &job, .output = path, .command = manifest.command};
    return sonde_run_claim(&claim, error);
}

bool sonde_snapshot_save(const char *run, const char *host, const struct sonde_rec_header *record,
                         const struct sonde_snapshot *snapshot, struct sonde_error *error)
{
    char directory[PATH_MAX];
    char path[PATH_MAX];
    struct sonde_atomic file;
    if (!claim_snapshot(run, snapshot->number, directory, error))
        return false;
    if (!sonde_live_path(path, directory, host, record->id))
        return sonde_fail(error, "the name of %s is too long", directory);
    if (!sonde_atomic_begin(&file, path, error))
        return false;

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
