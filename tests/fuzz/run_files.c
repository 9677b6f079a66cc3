/* One file of a run is the input, byte for byte, and the run is only read. Checksums are made right
 * first, or they would be all that is tested. */
#include "analysis/trace.h"
#include "base/alloc.h"
#include "record/chunks.h"
#include "record/hostfile.h"
#include "targets.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* Some file systems wait for the disk when a file is overwritten. */
FILE *sonde_fuzz_create(const char *path)
{
    unlink(path);
    FILE *file = fopen(path, "we");
    sonde_fuzz_require(file);
    return file;
}

const char *sonde_fuzz_path(void)
{
    const char *path = getenv("FUZZ_PATH");
    sonde_fuzz_require(path);
    return path;
}

static void read_stream(struct sonde_run *run, struct sonde_trace_files *trace, size_t stream)
{
    struct sonde_cursor *cursor = sonde_cursor_open(trace, stream);
    uint64_t ticks = 0;
    for (struct sonde_event event; sonde_cursor_next(cursor, &event); ticks = event.ticks)
        sonde_fuzz_require(event.ticks >= ticks && event.node < run->node_count);
    sonde_cursor_close(cursor);
}

void sonde_fuzz_read_trace(struct sonde_run *run)
{
    struct sonde_error error;
    struct sonde_trace_files trace;
    if (!sonde_trace_open(run, &trace, &error))
        return;
    for (size_t i = 0; i < trace.stream_count; i++)
        read_stream(run, &trace, i);
    sonde_trace_close(&trace);
}

void sonde_fuzz_file(char *data, size_t size)
{
    FILE *file = sonde_fuzz_create(sonde_fuzz_path());
    sonde_fuzz_require(fwrite(data, 1, size, file) == size && fclose(file) == 0);
    struct sonde_error error = {{0}};
    char *folder = sonde_strdup(sonde_fuzz_path());
    struct sonde_run *run = sonde_run_open(dirname(folder), &error);
    sonde_fuzz_require(run || error.text[0]);
    if (run)
        sonde_fuzz_read_trace(run);
    sonde_run_close(run);
    free(folder);
}

void sonde_fuzz_host_file(char *data, size_t size)
{
    struct sonde_section section;
    for (size_t at = sizeof(struct sonde_hostfile_header); at + sizeof section <= size;
         at += sizeof section + section.stored_size) {
        memcpy(&section, data + at, sizeof section);
        if (section.stored_size > size - at - sizeof section)
            break;
        section.checksum = sonde_section_checksum(&section, data + at + sizeof section);
        memcpy(data + at, &section, sizeof section);
    }
    sonde_fuzz_file(data, size);
}

void sonde_fuzz_trace_file(char *data, size_t size)
{
    struct sonde_chunk head;
    for (size_t at = 0; at + sizeof head <= size; at += sonde_chunk_size(&head)) {
        memcpy(&head, data + at, sizeof head);
        if (sonde_chunk_size(&head) > size - at)
            break;
        sonde_chunk_seal(&head, data + at + sizeof head);
        memcpy(data + at, &head, sizeof head);
    }
    sonde_fuzz_file(data, size);
}

void sonde_fuzz_seal_symbols(char *data, size_t size)
{
    enum {
        CHECKSUM_AT = 12,
        BODY_AT = 16
    };
    if (size >= BODY_AT) {
        uint32_t checksum = (uint32_t)crc32_z(0, (const Bytef *)data + BODY_AT, size - BODY_AT);
        memcpy(data + CHECKSUM_AT, &checksum, sizeof checksum);
    }
}

void sonde_fuzz_symbols(char *data, size_t size)
{
    sonde_fuzz_seal_symbols(data, size);
    sonde_fuzz_file(data, size);
}
