#include "record/live.h"

#include "base/pages.h"
#include "record/check.h"
#include "record/format_trace.h"
#include "record/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

enum {
    ID_DIGITS = 16
};

bool sonde_live_path(char path[PATH_MAX], const char *run, const char *host, uint64_t id)
{
    return sonde_path(path, "%s/%s.%016" PRIx64 SONDE_LIVE_SUFFIX, run, host, id);
}

static bool parse_name(const char *name, char host[NAME_MAX + 1], uint64_t *id)
{
    int host_length = (int)strlen(name) - (int)strlen("." SONDE_LIVE_SUFFIX) - ID_DIGITS;
    if (host_length < 1 || !sonde_path_has_suffix(name, SONDE_LIVE_SUFFIX))
        return false;
    snprintf(host, NAME_MAX + 1, "%.*s", host_length, name);
    *id = strtoull(name + host_length + 1, NULL, 16);
    return true;
}

struct listing {
    const char *folder, *host;
    bool (*visit)(void *context, const struct sonde_live_name *name);
    void *context;
};

static bool visit_if_live(void *context, const char *file)
{
    const struct listing *listing = context;
    struct sonde_live_name name;
    bool wanted = parse_name(file, name.host, &name.id) &&
                  (!listing->host || !strcmp(listing->host, name.host)) &&
                  sonde_path(name.path, "%s/%s", listing->folder, file);
    return !wanted || listing->visit(listing->context, &name);
}

bool sonde_lives_visit(const char *folder, const char *host,
                       bool (*visit)(void *context, const struct sonde_live_name *name),
                       void *context)
{
    return sonde_directory_visit(folder, visit_if_live,
                                 &(struct listing){folder, host, visit, context});
}

static bool note_record(void *found, const struct sonde_live_name *name)
{
    (void)name;
    *(bool *)found = true;
    return false;
}

bool sonde_live_any(const char *folder)
{
    bool found = false;
    return !sonde_lives_visit(folder, NULL, note_record, &found) || found;
}

static bool note_if_active(void *path, const struct sonde_live_name *name)
{
    struct sonde_live live;
    struct sonde_error ignored;
    if (!sonde_live_open(&live, name->path, &ignored))
        return true;
    sonde_live_close(&live);
    if (live.alive)
        sonde_path(path, "%s", name->path);
    return !live.alive;
}

bool sonde_run_find_active(const char *run, const char *host, char path[PATH_MAX])
{
    path[0] = '\0';
    sonde_lives_visit(run, host, note_if_active, path);
    return path[0] != '\0';
}

bool sonde_run_is_active(const char *run, const char *host)
{
    char path[PATH_MAX];
    return sonde_run_find_active(run, host, path);
}

bool sonde_live_open(struct sonde_live *live, const char *path, struct sonde_error *error)
{
    *live = (struct sonde_live){.fd = sonde_file_open(path, O_RDONLY, 0), .path = path};
    error->text[0] = '\0';
    if (live->fd < 0)
        return errno != ENOENT && sonde_fail_to_read(path, error);

    /* The lock is tested first: once it is free, what is read afterwards is final. Where the file
     * system has no locks, the record counts as held, so that nobody removes it under its writer.
     */
    bool held = !sonde_file_lock(live->fd, LOCK_SH | LOCK_NB);
    bool good = sonde_file_read(live->fd, &live->header, sizeof live->header, 0)
                    ? sonde_header_check(&live->header, path, error)
                    : sonde_fail_to_read(path, error);
    live->alive = held && live->header.state != SONDE_PROCESS_EXITED &&
                  live->header.state != SONDE_PROCESS_SNAPSHOT;
    if (!good)
        sonde_live_close(live);
    return good;
}

/* A buffer that was flushed during the copy may hold parts of two chunks. Empty, it stands for the
 * first of them, which is in the trace file by now. */
static void empty_torn_buffers(const struct sonde_live *live, struct sonde_rec_header *copy)
{
    struct sonde_record record = {.header = copy};
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(&record, entry));) {
        struct sonde_rec_trace_buffer *buffer = (struct sonde_rec_trace_buffer *)entry;
        uint64_t sequence = 0;
        if (entry->type == SONDE_REC_TRACE_BUFFER && sonde_entry_size(entry) >= sizeof *buffer &&
            sonde_file_read(live->fd, &sequence, sizeof sequence,
                            (uint64_t)((char *)&buffer->sequence - (char *)copy)) &&
            sequence != buffer->sequence)
            buffer->fill.word = buffer->poll_count = 0;
    }
}

struct sonde_rec_header *sonde_live_load(const struct sonde_live *live, struct sonde_error *error)
{
    size_t size = live->header.size;
    char last;
    if (!sonde_file_read(live->fd, &last, 1, size - 1)) {
        sonde_fail_to_read(live->path, error);
        return NULL;
    }
    struct sonde_rec_header *copy = sonde_pages_alloc(size);
    if (!copy) {
        sonde_fail(error, "cannot read %s: out of memory", live->path);
        return NULL;
    }
    /* The header is not read again: its size may since have grown. */
    *copy = live->header;
    if (sonde_file_read(live->fd, copy + 1, size - sizeof *copy, sizeof *copy)
            ? sonde_record_check(copy, size, live->path, error)
            : sonde_fail_to_read(live->path, error)) {
        if (live->alive)
            empty_torn_buffers(live, copy);
        return copy;
    }
    sonde_record_free(copy);
    return NULL;
}

void sonde_live_close(struct sonde_live *live)
{
    sonde_file_close(live->fd);
    live->fd = -1;
}
