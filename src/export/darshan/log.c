/* The container of a Darshan log, format 3.41: a header, then compressed regions for the job, the
 * names of the records, and each module. */
#include "base/alloc.h"
#include "base/draft.h"
#include "base/printable.h"
#include "export/darshan/module.h"
#include "export/export.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const struct {
    unsigned id; /* ascending */
    uint32_t version;
    sonde_darshan_module *write;
} modules[] = {
    {1, 4, sonde_darshan_posix},
    {2, 3, sonde_darshan_mpi_io},
    {9, 2, sonde_darshan_stdio},
    {14, 1, sonde_darshan_apmpi},
};

enum {
    LOG_MAGIC = 6567223,
    MODULE_SLOTS = 64,
    MAX_JOB_TEXT = 3000, /* the command and the mounts; the job region must fit 4096 bytes */
    MAX_MOUNTS = 1500,
    JOB_REGION = 0,
    NAME_REGION,
    FIRST_MODULE_REGION,
    REGION_COUNT = FIRST_MODULE_REGION + SONDE_COUNT_OF(modules),
};

struct extent {
    uint64_t offset, length;
};

struct log_header {
    char version[8];
    int64_t magic;
    uint8_t compression; /* 0 is zlib */
    uint8_t padding[7];
    uint64_t incomplete; /* a bit for each module */
    struct extent names;
    struct extent modules[MODULE_SLOTS];
    uint32_t module_versions[MODULE_SLOTS];
};
_Static_assert(sizeof(struct log_header) == 1328, "the header of format 3.41");

struct instant {
    int64_t seconds, nanoseconds;
};

struct job {
    int64_t uid;
    struct instant start, end;
    int64_t processes;
    int64_t id;
    char metadata[1024];
};

struct sonde_darshan_mounts {
    char text[MAX_MOUNTS]; /* a line for each, between newlines */
};

struct region {
    FILE *stream;
    char *bytes;
    size_t size;
};

void sonde_darshan_name(const struct sonde_darshan_output *output, uint64_t id, const char *name)
{
    fwrite(&id, sizeof id, 1, output->names);
    fwrite(name, strlen(name) + 1, 1, output->names);
}

void sonde_darshan_mount(const struct sonde_darshan_output *output, const char *type,
                         const char *path)
{
    char *text = output->mounts->text;
    char *clean[] = {sonde_printable(type), sonde_printable(path)};
    char *line = sonde_format("\n%s\t%s\n", clean[0], clean[1]);
    size_t end = strlen(text) - 1;
    if (!strstr(text, line) && end + strlen(line) < MAX_MOUNTS)
        memcpy(text + end, line, strlen(line) + 1);
    free(line);
    free(clean[0]);
    free(clean[1]);
}

static struct instant instant_of(double time)
{
    if (!(time > 0 && time < 1e15))
        return (struct instant){0, 0};
    return (struct instant){(int64_t)time, (int64_t)((time - floor(time)) * 1e9)};
}

struct span {
    double start, end;
};

static struct span span_of(const struct sonde_run *run)
{
    struct span span = {INFINITY, 0};
    for (size_t i = 0; i < run->rank_count; i++) {
        for (const struct sonde_process *each = run->ranks[i].process; each; each = each->next) {
            span.start = fmin(span.start, sonde_process_realtime(each, each->header.start_ticks));
            span.end = fmax(span.end, sonde_process_realtime(each, each->end_ticks));
        }
    }
    return span;
}

static void write_job(const struct sonde_run *run, struct span span, const char *mounts, FILE *out)
{
    const struct sonde_process *first = run->ranks[0].process;
    struct job job = {first->header.uid,    instant_of(span.start),
                      instant_of(span.end), run->size,
                      first->header.pid,    "lib_ver=3.5.0\nwriter=sonde " SONDE_VERSION "\n"};
    fwrite(&job, sizeof job, 1, out);

    const char *command = sonde_process_property(first, "command");
    if (!mounts[1])
        mounts = "\nUNKNOWN\t/\n"; /* Darshan's reader drops the command unless a mount follows */
    int length = (int)strlen(mounts) - 1;
    char *shortened = sonde_format("%.*s", MAX_JOB_TEXT - length, command ? command : "unknown");
    char *clean = sonde_printable(shortened);
    fprintf(out, "%s%.*s%c", clean, length, mounts, '\0');
    free(clean);
    free(shortened);
}

/* Closes the stream and compresses what it got. An empty region stays empty. */
static void finish_region(struct region *region)
{
    sonde_draft_close(region->stream);
    if (!region->size)
        return;
    uLongf size = compressBound(region->size);
    char *packed = sonde_calloc(size, 1);
    if (compress((Bytef *)packed, &size, (const Bytef *)region->bytes, region->size) != Z_OK)
        sonde_out_of_memory();
    free(region->bytes);
    region->bytes = packed;
    region->size = size;
}

static void write_log(const struct sonde_run *run, const struct region *regions, FILE *out)
{
    struct log_header header = {.version = "3.41", .magic = LOG_MAGIC};
    header.names =
        (struct extent){sizeof header + regions[JOB_REGION].size, regions[NAME_REGION].size};
    uint64_t offset = header.names.offset + header.names.length;
    for (size_t i = 0; i < SONDE_COUNT_OF(modules); i++) {
        size_t size = regions[FIRST_MODULE_REGION + i].size;
        if (!size)
            continue;
        header.modules[modules[i].id] = (struct extent){offset, size};
        header.module_versions[modules[i].id] = modules[i].version;
        header.incomplete |= (uint64_t)!run->complete << modules[i].id;
        offset += size;
    }
    fwrite(&header, sizeof header, 1, out);
    for (size_t i = 0; i < REGION_COUNT; i++)
        fwrite(regions[i].bytes, 1, regions[i].size, out);
}

bool sonde_export_darshan(const struct sonde_export_job *job, struct sonde_error *error)
{
    struct region regions[REGION_COUNT] = {0};
    for (size_t i = 0; i < REGION_COUNT; i++) {
        regions[i].stream = sonde_draft_open(&regions[i].bytes, &regions[i].size);
    }
    struct span span = span_of(job->run);
    struct sonde_darshan_mounts mounts = {"\n"};
    bool good = true;
    for (size_t i = 0; good && i < SONDE_COUNT_OF(modules); i++) {
        struct sonde_darshan_output output = {regions[FIRST_MODULE_REGION + i].stream,
                                              regions[NAME_REGION].stream, &mounts, span.start};
        good = modules[i].write(job->run, &output, error);
    }
    write_job(job->run, span, mounts.text, regions[JOB_REGION].stream);
    for (size_t i = 0; i < REGION_COUNT; i++)
        finish_region(&regions[i]);

    if (good && !regions[NAME_REGION].size)
        good = sonde_fail(
            error, "%s has nothing that a Darshan log holds: it made no MPI calls and used no file",
            job->run->directory);
    if (good)
        write_log(job->run, regions, job->out);
    for (size_t i = 0; i < REGION_COUNT; i++)
        free(regions[i].bytes);
    return good;
}
