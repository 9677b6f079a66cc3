#include "record/pack.h"

#include "base/map.h"
#include "record/check.h"
#include "record/format_user.h"
#include "record/hostfile.h"
#include "record/live.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const double brief_seconds = 0.1;

bool sonde_record_is_trivial(const struct sonde_rec_header *header)
{
    uint64_t life =
        header->last_ticks > header->start_ticks ? header->last_ticks - header->start_ticks : 0;
    return !(header->flags & (SONDE_PROCESS_USES_MPI | SONDE_PROCESS_ANNOTATED)) &&
           (double)life * header->seconds_per_tick < brief_seconds;
}

struct packing {
    const char *run;
    const char *host; /* NULL for any */
    bool compress;
    struct sonde_error *error;

    bool found_active;
    bool failed;
    struct sonde_atomic *output;
    struct sonde_map taken; /* the ids whose live files are to go */
};

struct live_name {
    char host[NAME_MAX + 1];
    char path[PATH_MAX];
    uint64_t id;
};

static bool is_concerned(const struct packing *packing, const char *name, struct live_name *parts)
{
    return sonde_live_parse_name(name, parts->host, &parts->id) &&
           (!packing->host || !strcmp(packing->host, parts->host)) &&
           sonde_path(parts->path, "%s/%s", packing->run, name);
}

static bool look_for_activity(void *context, const char *name)
{
    struct packing *packing = context;
    struct live_name parts;
    struct sonde_live live;
    struct sonde_error ignored;
    if (is_concerned(packing, name, &parts) && sonde_live_open(&live, parts.path, &ignored)) {
        packing->found_active = live.alive;
        sonde_live_close(&live);
    }
    return !packing->found_active;
}

bool sonde_run_is_active(const char *run, const char *host)
{
    struct packing packing = {.run = run, .host = host};
    sonde_directory_visit(run, look_for_activity, &packing);
    return packing.found_active;
}

/* A damaged record stays where it is, for the reader to report. */
static bool take_record(void *context, const char *name)
{
    struct packing *packing = context;
    struct live_name parts;
    struct sonde_live live;
    struct sonde_error ignored;
    if (!is_concerned(packing, name, &parts) || !sonde_live_open(&live, parts.path, &ignored))
        return true;
    struct sonde_rec_header *record = live.alive ? NULL : sonde_live_load(&live, &ignored);
    sonde_live_close(&live);
    if (record && sonde_map_put(&packing->taken, parts.id, 0, 1)) {
        /* A process cannot remove its record before an exec, which may yet fail. */
        if (record->state != SONDE_PROCESS_REPLACED || !sonde_record_is_trivial(record))
            sonde_hostfile_write_record(packing->output, record, packing->compress);
    }
    sonde_record_free(record);
    return true;
}

static bool keep_earlier_sections(struct packing *packing)
{
    struct sonde_hostfile file;
    if (access(packing->output->path, F_OK) != 0 && errno == ENOENT)
        return true;
    if (!sonde_hostfile_open(&file, packing->output->path, packing->error))
        return false;
    bool whole = true;
    while ((whole = sonde_hostfile_next(&file, packing->error)) && !file.ended) {
        if (file.section.type != SONDE_SECTION_RECORD ||
            !sonde_map_get(&packing->taken, file.section.id, 0))
            sonde_hostfile_write_section(packing->output, &file.section, file.stored);
    }
    sonde_hostfile_close(&file);
    return whole;
}

static void remove_taken(const struct packing *packing)
{
    for (size_t i = 0; i < packing->taken.capacity; i++) {
        const struct sonde_map_slot *slot = &packing->taken.slots[i];
        char path[PATH_MAX];
        if (slot->value && sonde_live_path(path, packing->run, packing->host, slot->a))
            unlink(path);
    }
}

static bool fill_and_commit(struct packing *packing)
{
    /* Without locks two packers could drop each other's records, so the live files stay. */
    if (packing->output->locked) {
        sonde_hostfile_write_start(packing->output);
        sonde_directory_visit(packing->run, take_record, packing);
    }
    if (!packing->taken.count || !keep_earlier_sections(packing)) {
        sonde_atomic_cancel(packing->output);
        return !packing->taken.count;
    }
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
    if (!sonde_path(path, "%s/%s" SONDE_HOSTFILE_SUFFIX, request->run, host))
        return sonde_fail(request->error, "the name of %s is too long", request->run);
    if (!sonde_atomic_begin(&output, path, request->error))
        return false;
    struct packing packing = {.run = request->run,
                              .host = host,
                              .compress = request->compress,
                              .error = request->error,
                              .output = &output};
    bool packed = fill_and_commit(&packing);
    sonde_map_free(&packing.taken);
    return packed;
}

/* Here `taken` holds the hosts that are done. */
static bool pack_host_of(void *context, const char *name)
{
    struct packing *request = context;
    struct live_name parts;
    if (!is_concerned(request, name, &parts))
        return true;
    uint64_t key = sonde_hash_bytes(0, parts.host, strlen(parts.host));
    if (!sonde_map_get(&request->taken, key, 0)) {
        sonde_map_put(&request->taken, key, 0, 1);
        request->failed |= !pack_host(request, parts.host);
    }
    return true;
}

bool sonde_run_pack(const char *run, const char *host, bool compress, struct sonde_error *error)
{
    struct packing request = {.run = run, .host = host, .compress = compress, .error = error};
    if (!sonde_directory_visit(run, pack_host_of, &request))
        return sonde_fail_to_read(run, error);
    sonde_map_free(&request.taken);
    return !request.failed;
}
