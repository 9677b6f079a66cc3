/* The container of a Darshan log, format 3.41: a header, then compressed regions for the job, the
 * names of the records, and each module. */
#include "base/alloc.h"
#include "export/darshan/module.h"
#include "export/export.h"
#include "export/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const struct {
    unsigned id; /* ascending */
    uint32_t version;
    bool (*write)(struct sonde_run *run, const struct sonde_darshan_output *output,
                  struct sonde_error *error);
} modules[] = {
    {14, 1, sonde_darshan_apmpi},
};

enum {
    LOG_MAGIC = 6567223,
    MODULE_SLOTS = 64,
    MAX_COMMAND = 2900, /* with the mount table, the job region must fit 4096 bytes */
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

static struct instant instant_of(double time)
{
    if (!(time > 0 && time < 1e15))
        return (struct instant){0, 0};
    return (struct instant){(int64_t)time, (int64_t)((time - floor(time)) * 1e9)};
}

static void write_job(const struct sonde_run *run, FILE *out)
{
    const struct sonde_process *first = run->ranks[0].process;
    double start = INFINITY;
    double end = 0;
    for (size_t i = 0; i < run->rank_count; i++) {
        const struct sonde_process *process = run->ranks[i].process;
        start = fmin(start, sonde_process_realtime(process, process->header.start_ticks));
        end = fmax(end, sonde_process_realtime(process, process->end_ticks));
    }
    struct job job = {first->header.uid, instant_of(start),
                      instant_of(end),   run->size,
                      first->header.pid, "lib_ver=3.5.0\nwriter=sonde " SONDE_VERSION "\n"};
    fwrite(&job, sizeof job, 1, out);

    const char *command = sonde_process_property(first, "command");
    char *shortened = sonde_format("%.*s", MAX_COMMAND, command ? command : "unknown");
    sonde_export_text(out, shortened, 0);
    free(shortened);
    fputs("\nUNKNOWN\t/", out); /* Darshan's reader drops the command unless a mount follows */
    fputc('\0', out);
}

/* Closes the stream and compresses what it got. An empty region stays empty. */
static void finish_region(struct region *region)
{
    if (ferror(region->stream) || fclose(region->stream) != 0)
        sonde_out_of_memory();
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
        regions[i].stream = open_memstream(&regions[i].bytes, &regions[i].size);
        if (!regions[i].stream)
            sonde_out_of_memory();
    }
    write_job(job->run, regions[JOB_REGION].stream);
    bool good = true;
    for (size_t i = 0; good && i < SONDE_COUNT_OF(modules); i++) {
        struct sonde_darshan_output output = {regions[FIRST_MODULE_REGION + i].stream,
                                              regions[NAME_REGION].stream};
        good = modules[i].write(job->run, &output, error);
    }
    for (size_t i = 0; i < REGION_COUNT; i++)
        finish_region(&regions[i]);

    if (good && !regions[NAME_REGION].size)
        good = sonde_fail(error, "%s has nothing that a Darshan log holds: it made no MPI calls",
                          job->run->directory);
    if (good)
        write_log(job->run, regions, job->out);
    for (size_t i = 0; i < REGION_COUNT; i++)
        free(regions[i].bytes);
    return good;
}
