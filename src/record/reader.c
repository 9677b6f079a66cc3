#include "record/reader.h"

#include "base/alloc.h"
#include "base/map.h"
#include "record/check.h"
#include "record/checkpoint.h"
#include "record/hostfile.h"
#include "record/live.h"
#include "record/manifest.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum seen_kind {
    SEEN_RECORD,
    SEEN_FILE
};

struct reading {
    const char *run;
    const struct sonde_record_visitor *visitor;
    struct sonde_map seen;
    struct sonde_error *error;
};

static bool first_sight(struct reading *reading, enum seen_kind kind, uint64_t key)
{
    if (sonde_map_get(&reading->seen, kind, key))
        return false;
    if (!sonde_map_put(&reading->seen, kind, key, 1))
        sonde_out_of_memory();
    return true;
}

static void report_damage(const struct reading *reading, const struct sonde_error *damage)
{
    if (damage->text[0])
        reading->visitor->damage(reading->visitor->context, damage->text);
}

/* Hands a record to the visitor and releases it. Returns whether to go on. */
static bool deliver(struct reading *reading, struct sonde_rec_header *header,
                    struct sonde_record record)
{
    record.header = header;
    bool more = !first_sight(reading, SEEN_RECORD, header->id) ||
                reading->visitor->record(reading->visitor->context, &record, reading->error);
    sonde_record_free(header);
    return more;
}

static bool read_live(struct reading *reading, const char *path)
{
    struct sonde_error damage;
    struct sonde_live live;
    struct sonde_rec_header *header = NULL;
    if (sonde_live_open(&live, path, &damage)) {
        header = sonde_live_load(&live, &damage);
        sonde_live_close(&live);
    }
    if (header)
        return deliver(reading, header, (struct sonde_record){.file = path, .alive = live.alive});
    report_damage(reading, &damage);
    return true;
}

static bool read_section(struct reading *reading, struct sonde_hostfile *file,
                         struct sonde_host_state *host)
{
    struct sonde_error damage;
    if (sonde_hostfile_next(file, &damage)) {
        struct sonde_checkpoint checkpoint;
        if (sonde_hostfile_checkpoint(file, &checkpoint))
            *host = sonde_checkpoint_judge(file->path, &checkpoint);
        bool was_running = file->section.type == SONDE_SECTION_RUNNING;
        if (file->section.type != SONDE_SECTION_RECORD && !was_running)
            return true;
        struct sonde_record record = {.file = file->path,
                                      .alive = was_running && !host->lost,
                                      .checkpoint = was_running ? host : NULL};
        struct sonde_rec_header *header = sonde_hostfile_record(file, &damage);
        if (header)
            return deliver(reading, header, record);
    }
    report_damage(reading, &damage);
    return true;
}

static bool read_hostfile(struct reading *reading, const char *path)
{
    struct sonde_error damage;
    struct sonde_hostfile file;
    const struct sonde_record_visitor *visitor = reading->visitor;
    if (visitor->host_file && visitor->host_file(visitor->context, path))
        return true;
    if (!sonde_hostfile_open(&file, path, &damage)) {
        report_damage(reading, &damage);
        return true;
    }
    struct sonde_host_state host = {.lost = true}; /* stands if the checkpoint is damaged */
    bool more = true;
    while (more && !file.ended)
        more = read_section(reading, &file, &host);
    sonde_hostfile_close(&file);
    return more;
}

/* Reads, in the order of their names, the files with `suffix` that have not been read yet. */
static bool read_files(struct reading *reading, const char *suffix,
                       bool (*read_file)(struct reading *reading, const char *path))
{
    struct dirent **entries = NULL;
    int count = scandir(reading->run, &entries, NULL, versionsort);
    if (count < 0)
        return sonde_fail_to_read(reading->run, reading->error);
    bool more = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (more && name[0] != '.' && sonde_path_has_suffix(name, suffix) &&
            first_sight(reading, SEEN_FILE, sonde_hash_bytes(0, name, strlen(name)))) {
            char *path = sonde_format("%s/%s", reading->run, name);
            more = read_file(reading, path);
            free(path);
        }
        free(entries[i]);
    }
    free((void *)entries);
    return more;
}

static void check_present(void *context, const char *name)
{
    const struct reading *reading = context;
    char *path = sonde_format("%s/%s", reading->run, name);
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        struct sonde_error damage;
        sonde_fail(&damage, "%s is missing", path);
        report_damage(reading, &damage);
    }
    free(path);
}

bool sonde_records_read(const char *run, const struct sonde_record_visitor *visitor,
                        struct sonde_error *error)
{
    struct reading reading = {.run = run, .visitor = visitor, .error = error};
    struct sonde_manifest manifest;
    /* Packing puts a record in its host file before it removes the live one, so this order finds
     * each record in at least one place. Host files are listed twice, since a listing can miss a
     * file that is being replaced. */
    bool read = sonde_manifest_read(run, &manifest, check_present, &reading, error) &&
                read_files(&reading, SONDE_LIVE_SUFFIX, read_live) &&
                read_files(&reading, SONDE_HOSTFILE_SUFFIX, read_hostfile) &&
                read_files(&reading, SONDE_HOSTFILE_SUFFIX, read_hostfile);
    sonde_map_free(&reading.seen);
    return read;
}
