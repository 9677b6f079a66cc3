#include "record/pack.h"

#include "base/map.h"
#include "record/check.h"
#include "record/chunks.h"
#include "record/filesystem.h"
#include "record/format_user.h"
#include "record/hostfile.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const double brief_seconds = 0.1;

bool sonde_record_is_trivial(const struct sonde_rec_header *header)
{
    uint64_t life =
        header->last_ticks > header->start_ticks ? header->last_ticks - header->start_ticks : 0;
    return !(header->flags & (SONDE_PROCESS_USES_MPI | SONDE_PROCESS_WORTH_KEEPING)) &&
           (double)life * header->seconds_per_tick < brief_seconds;
}

/* What becomes of a record's live file. */
enum fate {
    GOES = 1,
    STAYS
};

struct packing {
    const char *folder; /* of the live records */
    const char *run;
    const char *host;
    bool compress;
    const struct sonde_checkpoint *checkpoint;
    struct sonde_error *error;

    bool failed;
    struct sonde_atomic *output;
    struct sonde_map taken; /* the enum fate of each id */
};

/* A process that may yet end as a trivial one, and remove its record, is left for the next time. */
static bool belongs_in_checkpoint(const struct packing *packing,
                                  const struct sonde_rec_header *header)
{
    return packing->checkpoint &&
           (!sonde_record_is_trivial(header) ||
            (double)(int64_t)(packing->checkpoint->realtime_ns - header->start_realtime_ns) >
                2e9 * brief_seconds);
}

/* A damaged record stays where it is, for the reader to report. So does a symbolic link, whose
 * target may be private and must not be copied into a file that others can read. */
static bool take_record(void *context, const struct sonde_live_name *name)
{
    struct packing *packing = context;
    struct sonde_live live;
    struct sonde_error ignored;
    if (!sonde_live_open(&live, name->path, &ignored))
        return true;
    bool wanted = (!live.alive || belongs_in_checkpoint(packing, &live.header)) &&
                  sonde_file_is_at(live.fd, name->path);
    struct sonde_rec_header *record = wanted ? sonde_live_load(&live, &ignored) : NULL;
    sonde_live_close(&live);
    if (record && sonde_map_put(&packing->taken, name->id, 0, live.alive ? STAYS : GOES)) {
        /* A process cannot remove its record before an exec, which may yet fail. */
        bool matters = record->state != SONDE_PROCESS_REPLACED || !sonde_record_is_trivial(record);
        if (live.alive)
            sonde_hostfile_write_running(packing->output, record, packing->compress);
        else if (matters)
            sonde_hostfile_write_record(packing->output, record, packing->compress);
    }
    sonde_record_free(record);
    return true;
}

/* A copy of a running process whose live file has vanished is all that will ever be known of it. */
static void keep_section(const struct packing *packing, const struct sonde_hostfile *file)
{
    struct sonde_section section = file->section;
    char path[PATH_MAX];
    bool is_record = section.type == SONDE_SECTION_RECORD || section.type == SONDE_SECTION_RUNNING;
    if (section.type == SONDE_SECTION_CHECKPOINT ||
        (is_record && sonde_map_get(&packing->taken, section.id, 0)))
        return;
    if (section.type == SONDE_SECTION_RUNNING &&
        !(packing->checkpoint &&
          sonde_live_path(path, packing->folder, packing->host, section.id) &&
          access(path, F_OK) == 0))
        section.type = SONDE_SECTION_RECORD;
    sonde_hostfile_write_section(packing->output, &section, file->stored);
}

static bool keep_earlier_sections(struct packing *packing)
{
    const char *path = packing->output->path;
    struct sonde_hostfile file;
    if (sonde_is_foreign_link(path))
        return sonde_fail(packing->error, "%s is another user's symbolic link", path);
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return true;
    if (!sonde_hostfile_open(&file, path, packing->error))
        return false;
    bool whole = true;
    while ((whole = sonde_hostfile_next(&file, packing->error)) && !file.ended)
        keep_section(packing, &file);
    sonde_hostfile_close(&file);
    return whole;
}

static void remove_taken(const struct packing *packing)
{
    for (size_t i = 0; i < packing->taken.capacity; i++) {
        const struct sonde_map_slot *slot = &packing->taken.slots[i];
        char path[PATH_MAX];
        if (slot->value == GOES && sonde_live_path(path, packing->folder, packing->host, slot->a))
            unlink(path);
    }
}

static bool fill_and_commit(struct packing *packing)
{
    bool is_spooled = packing->folder != packing->run;
    /* Without locks two packers could drop each other's records, so the live files stay. */
    if (packing->output->locked || is_spooled) {
        sonde_hostfile_write_start(packing->output);
        if (packing->checkpoint)
            sonde_hostfile_write_checkpoint(packing->output, packing->checkpoint);
        sonde_lives_visit(packing->folder, packing->host, take_record, packing);
    }
    bool has_news = packing->taken.count || packing->checkpoint ||
                    (is_spooled && sonde_hostfile_is_checkpoint(packing->output->path));
    if (!has_news || !keep_earlier_sections(packing)) {
        sonde_atomic_cancel(packing->output);
        return !has_news;
    }
    if (packing->checkpoint)
        sonde_trace_file_sync(packing->run, packing->host);
    sonde_hostfile_write_end(packing->output);
    if (!sonde_atomic_commit(packing->output, packing->error))
        return false;
    remove_taken(packing);
    return true;
}

static bool pack_host(const struct packing *request, const char *host)
{
    char path[PATH_MAX];
    struct sonde_atomic output;
    if (!sonde_hostfile_path(path, request->run, host))
        return sonde_fail(request->error, "the name of %s is too long", request->run);
    if (!sonde_atomic_begin(&output, path, request->error))
        return false;
    struct packing packing = *request;
    packing.host = host;
    packing.output = &output;
    packing.taken = (struct sonde_map){0};
    bool packed = fill_and_commit(&packing);
    sonde_map_free(&packing.taken);
    return packed;
}

bool sonde_run_transfer(const struct sonde_transfer *transfer, struct sonde_error *error)
{
    struct packing request = {.folder = transfer->spool,
                              .run = transfer->run,
                              .compress = transfer->compress,
                              .checkpoint = transfer->checkpoint,
                              .error = error};
    return pack_host(&request, transfer->host);
}

/* Here `taken` holds the hosts that are done. */
static bool pack_host_of(void *context, const struct sonde_live_name *name)
{
    struct packing *request = context;
    uint64_t key = sonde_hash_bytes(0, name->host, strlen(name->host));
    if (!sonde_map_get(&request->taken, key, 0)) {
        sonde_map_put(&request->taken, key, 0, 1);
        request->failed |= !pack_host(request, name->host);
    }
    return true;
}

bool sonde_run_pack(const char *run, const char *host, bool compress, struct sonde_error *error)
{
    struct packing request = {.folder = run, .run = run, .compress = compress, .error = error};
    if (!sonde_lives_visit(run, host, pack_host_of, &request))
        return sonde_fail_to_read(run, error);
    sonde_map_free(&request.taken);
    return !request.failed;
}
