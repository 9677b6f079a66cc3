/* One file of a run is the input, and every view and export reads that run. Checksums are made
 * right first, or they would be all that is tested. */
#include "base/alloc.h"
#include "base/hash.h"
#include "export/export.h"
#include "html/html.h"
#include "record/chunks.h"
#include "record/hostfile.h"
#include "targets.h"

#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void export_all(struct sonde_run *run)
{
    struct sonde_error error;
    char *path = sonde_format("%s.export", run->directory);
    for (const struct sonde_export_format *format = sonde_export_formats; format->name; format++) {
        if (!format->lacks)
            sonde_export(format, (struct sonde_export_job){.run = run}, path, &error);
        nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    }
    free(path);
}

/* The input's hash chooses one way of showing the run, which keeps each trial short. */
static void show(struct sonde_run *run, uint64_t choice)
{
    struct sonde_error error;
    struct sonde_page page = {fopen("/dev/null", "we"), 100, false};
    struct sonde_request request = {.run = run, .top = SIZE_MAX, .function = "main"};
    if (!page.out)
        abort();
    if (choice % 8 == 0) {
        export_all(run);
    } else if (choice % 8 == 1) {
        sonde_html_write_run(sonde_views, &request, page.out, &error);
    } else {
        for (const struct sonde_view *view = sonde_views; view->name; view++) {
            request.by = view->by & 1U << (choice / 8 % 4);
            request.series = view->options & SONDE_TAKES_SERIES && choice / 32 % 2;
            sonde_view_show(view, &sonde_renderers[choice % 3], request, &page, &error);
        }
    }
    fclose(page.out);
}

void sonde_fuzz_file(char *data, size_t size)
{
    const char *path = getenv("FUZZ_FILE");
    FILE *file = path ? fopen(path, "we") : NULL;
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    struct sonde_error error;
    char *folder = sonde_strdup(path);
    uint64_t choice = sonde_hash_bytes(0, data, size) >> 16;
    /* Without a budget, records are read again for each visit, as those of a large run are. */
    size_t budget = choice / 64 % 8 ? SIZE_MAX : 0;
    struct sonde_run *run = sonde_run_open_within(dirname(folder), budget, &error);
    if (run)
        show(run, choice);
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

/* The input is a trace file with one chunk, whose parts are not compressed. */
void sonde_fuzz_events(char *data, size_t size)
{
    static struct sonde_rec_trace_buffer buffer;
    static struct sonde_stored_chunk chunk;
    struct sonde_chunk head;
    if (size < sizeof head)
        return;
    memcpy(&head, data, sizeof head);
    if (head.size.shape > sizeof buffer.shape || head.size.times > sizeof buffer.times ||
        head.size.shape + head.size.times > size - sizeof head)
        return;
    buffer.thread = head.thread;
    buffer.sequence = head.sequence;
    buffer.base_ticks = head.base_ticks;
    buffer.fill = head.size;
    memcpy(buffer.shape, data + sizeof head, head.size.shape);
    memcpy(buffer.times, data + sizeof head + head.size.shape, head.size.times);
    sonde_chunk_pack(&chunk, head.process, &buffer, NULL);
    sonde_fuzz_file((char *)&chunk, sonde_chunk_size(&chunk.head));
}

void sonde_fuzz_symbols(char *data, size_t size)
{
    enum {
        CHECKSUM_AT = 12,
        BODY_AT = 16
    };
    if (size >= BODY_AT) {
        uint32_t checksum = (uint32_t)crc32_z(0, (const Bytef *)data + BODY_AT, size - BODY_AT);
        memcpy(data + CHECKSUM_AT, &checksum, sizeof checksum);
    }
    sonde_fuzz_file(data, size);
}
