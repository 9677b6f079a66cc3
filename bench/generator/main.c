/* generate-run DIRECTORY RANKS writes a run of the program in model.h, through the code that packs
 * real runs, and prints its totals as JSON. */
#include "model.h"

#include "base/alloc.h"
#include "record/hostfile.h"
#include "record/manifest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MOST_RANKS = 10000000
};

static bool write_host(const char *run, uint32_t first, uint32_t size, struct totals *totals,
                       struct sonde_error *error)
{
    char *host = sonde_format("node%05" PRIu32, first / RANKS_PER_HOST);
    char *path = sonde_format("%s/%s" SONDE_HOSTFILE_SUFFIX, run, host);
    struct sonde_atomic file;
    bool written = sonde_atomic_begin(&file, path, error);
    if (written) {
        sonde_hostfile_write_start(&file);
        for (uint32_t rank = first; rank < size && rank < first + RANKS_PER_HOST; rank++)
            sonde_hostfile_write_record(&file, model_record(rank, size, host, totals), true);
        sonde_hostfile_write_end(&file);
        written = sonde_atomic_commit(&file, error);
    }
    free(path);
    free(host);
    return written;
}

static bool write_symbols(const char *run, struct sonde_error *error)
{
    size_t size = 0;
    char *bytes = model_symbols(&size);
    char *path = sonde_format("%s/symbols", run);
    bool written = sonde_atomic_replace(path, bytes, size, error);
    free(path);
    free(bytes);
    return written;
}

static bool write_run(const char *run, uint32_t size, struct totals *totals,
                      struct sonde_error *error)
{
    struct sonde_manifest manifest = {.started = 1700000000, .command = "ocean --steps 1000"};
    if (mkdir(run, 0777) != 0 || !sonde_manifest_create(run, &manifest))
        return sonde_fail(error, "cannot make %s: %s", run, strerror(errno));
    for (uint32_t first = 0; first < size; first += RANKS_PER_HOST) {
        if (!write_host(run, first, size, totals, error))
            return false;
    }
    return write_symbols(run, error) && sonde_manifest_list_files(run, error);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long size = argc == 3 ? strtol(argv[2], &end, 10) : 0;
    if (size < 1 || size > MOST_RANKS || *end) {
        fprintf(stderr, "usage: generate-run DIRECTORY RANKS (1 to %d)\n", MOST_RANKS);
        return 2;
    }
    struct totals totals = {0};
    struct sonde_error error;
    if (!write_run(argv[1], (uint32_t)size, &totals, &error)) {
        fprintf(stderr, "generate-run: %s\n", error.text);
        return 1;
    }
    printf("{\"calls\": %" PRIu64 ", \"bytes_sent\": %" PRIu64 ", \"bytes_received\": %" PRIu64
           ", \"mpi_s\": %.9f}\n",
           totals.calls, totals.bytes_sent, totals.bytes_received, totals.mpi_s);
    return 0;
}
