/* The records of Darshan's POSIX module (version 4), MPI-IO module (3) and STDIO module (2). Where
 * there are two of a counter, that of reads comes first, as in enum sonde_io_operation. */
#include "export/darshan/files.h"

#include <math.h>

enum {
    NOT_MONITORED = -1,
    STRIDES = 4,
};

/* Of the first or the last call, in seconds since the job began. 0 if there was none. */
struct stamps {
    double open, read, write, close;
};

struct times {
    struct stamps start, end;
    double read, write, meta;
    double max[SONDE_IO_DIRECTIONS];
    struct sonde_darshan_variation variation;
};

struct sizes {
    int64_t of_slowest[SONDE_IO_DIRECTIONS];
    int64_t bins[SONDE_IO_DIRECTIONS][SONDE_IO_BINS];
};

struct accesses {
    int64_t sizes[SONDE_IO_COMMON_SIZES], counts[SONDE_IO_COMMON_SIZES];
};

struct pair {
    int64_t read, write;
};

struct posix_record {
    struct sonde_darshan_key key;
    int64_t opens, filenos, dups;
    struct pair transfers;
    int64_t seeks, stats, mmaps, fsyncs, fdsyncs;
    int64_t rename_sources, rename_targets, renamed_from, mode;
    struct pair bytes, max_byte, consecutive, sequential;
    int64_t switches;
    int64_t memory_unaligned, memory_alignment, file_unaligned, file_alignment;
    struct sizes sizes;
    int64_t strides[2 * STRIDES];
    struct accesses accesses;
    struct sonde_darshan_extremes extremes;
    struct times times;
};
_Static_assert(sizeof(struct posix_record) == 704, "a record of POSIX version 4");

struct mpi_record {
    struct sonde_darshan_key key;
    int64_t independent_opens, collective_opens;
    struct pair transfers[SONDE_IO_MANNERS];
    int64_t syncs, hints, views, mode;
    struct pair bytes;
    int64_t switches;
    struct sizes sizes;
    struct accesses accesses;
    struct sonde_darshan_extremes extremes;
    struct times times;
};
_Static_assert(sizeof(struct mpi_record) == 560, "a record of MPI-IO version 3");

struct stdio_stamps {
    double open, close, write, read;
};

struct stdio_record {
    struct sonde_darshan_key key;
    int64_t opens, fdopens;
    struct pair transfers;
    int64_t seeks, flushes, bytes_written, bytes_read;
    struct pair max_byte;
    struct sonde_darshan_extremes extremes;
    double meta_time, write_time, read_time;
    struct stdio_stamps start, end;
    struct sonde_darshan_variation variation;
};
_Static_assert(sizeof(struct stdio_record) == 248, "a record of STDIO version 2");

static int64_t count_of(const struct sonde_file_use *use, enum sonde_io_operation operation)
{
    return (int64_t)use->calls[operation].count;
}

static struct pair pair_of(uint64_t read, uint64_t write)
{
    return (struct pair){(int64_t)read, (int64_t)write};
}

static struct pair max_byte_of(const struct sonde_file_use *use)
{
    uint64_t read = use->data[SONDE_IO_READ].extent;
    uint64_t written = use->data[SONDE_IO_WRITE].extent;
    return pair_of(read - (read > 0), written - (written > 0));
}

static struct sizes sizes_of(const struct sonde_file_use *use)
{
    struct sizes sizes;
    for (size_t way = 0; way < SONDE_IO_DIRECTIONS; way++) {
        sizes.of_slowest[way] = (int64_t)use->data[way].max_time_bytes;
        for (size_t bin = 0; bin < SONDE_IO_BINS; bin++)
            sizes.bins[way][bin] = (int64_t)use->data[way].bins[bin];
    }
    return sizes;
}

/* Darshan has one list for both directions, without transfers of no bytes. */
static struct accesses accesses_of(const struct sonde_file_use *use)
{
    struct sonde_file_use both = {.data = {use->data[SONDE_IO_READ]}};
    sonde_file_use_add(&both, &(struct sonde_file_use){.data = {use->data[SONDE_IO_WRITE]}});
    struct accesses accesses = {0};
    size_t count = 0;
    for (size_t i = 0; i < SONDE_IO_COMMON_SIZES; i++) {
        struct sonde_io_size size = both.data[0].common[i];
        if (size.bytes && size.count) {
            accesses.sizes[count] = (int64_t)size.bytes;
            accesses.counts[count++] = (int64_t)size.count;
        }
    }
    return accesses;
}

static double since(double start, double time)
{
    return fmax(time - start, 0);
}

static double deferred(const struct sonde_file_calls *calls)
{
    return (double)(calls->by_manner[SONDE_IO_SPLIT] + calls->by_manner[SONDE_IO_NONBLOCKING]);
}

/* Flushes and syncs count as writing. The waits for transfers are divided as those were. */
static struct times times_of(const struct sonde_darshan_file *file, double start)
{
    const struct sonde_file_use *use = file->use;
    const struct sonde_file_calls *open = &use->calls[SONDE_IO_OPEN];
    const struct sonde_file_calls *read = &use->calls[SONDE_IO_READ];
    const struct sonde_file_calls *write = &use->calls[SONDE_IO_WRITE];
    const struct sonde_file_calls *close = &use->calls[SONDE_IO_CLOSE];
    if (!open->count)
        open = &use->calls[SONDE_IO_DUPLICATE];
    double read_share = deferred(read) / fmax(deferred(read) + deferred(write), 1);
    double reading = read->time + read_share * use->calls[SONDE_IO_AWAIT].time;
    return (struct times){
        .start = {since(start, open->first_start), since(start, read->first_start),
                  since(start, write->first_start), since(start, close->first_start)},
        .end = {since(start, open->last_end), since(start, read->last_end),
                since(start, write->last_end), since(start, close->last_end)},
        .read = reading,
        .write = since(reading, sonde_file_data_time(use)),
        .meta = sonde_file_metadata_time(use),
        .max = {use->data[SONDE_IO_READ].max_time, use->data[SONDE_IO_WRITE].max_time},
        .variation = file->spread.times};
}

static void write_posix(const struct sonde_darshan_file *file,
                        const struct sonde_darshan_output *output)
{
    const struct sonde_file_use *use = file->use;
    const struct sonde_file_data *read = &use->data[SONDE_IO_READ];
    const struct sonde_file_data *write = &use->data[SONDE_IO_WRITE];
    int64_t block = use->file.block_size;
    struct posix_record record = {
        .key = file->key,
        .opens = count_of(use, SONDE_IO_OPEN) + count_of(use, SONDE_IO_DUPLICATE),
        .filenos = NOT_MONITORED,
        .dups = count_of(use, SONDE_IO_DUPLICATE),
        .transfers = {count_of(use, SONDE_IO_READ), count_of(use, SONDE_IO_WRITE)},
        .seeks = count_of(use, SONDE_IO_SEEK),
        .stats = count_of(use, SONDE_IO_STAT),
        .mmaps = NOT_MONITORED,
        .fsyncs = count_of(use, SONDE_IO_SYNC), /* readers add `fdsyncs` to it, so that stays 0 */
        .rename_sources = count_of(use, SONDE_IO_RENAME),
        .rename_targets = NOT_MONITORED,
        .renamed_from = NOT_MONITORED,
        .mode = NOT_MONITORED,
        .bytes = pair_of(read->bytes, write->bytes),
        .max_byte = max_byte_of(use),
        .consecutive = pair_of(read->consecutive, write->consecutive),
        .sequential = pair_of(read->sequential, write->sequential),
        .switches = (int64_t)(read->switches + write->switches),
        .memory_unaligned = NOT_MONITORED,
        .memory_alignment = NOT_MONITORED,
        .file_unaligned = block ? (int64_t)(read->unaligned + write->unaligned) : NOT_MONITORED,
        .file_alignment = block ? block : NOT_MONITORED,
        .sizes = sizes_of(use),
        .accesses = accesses_of(use),
        .extremes = file->spread.ranks,
        .times = times_of(file, output->start)};
    for (size_t i = 0; i < SONDE_COUNT_OF(record.strides); i++)
        record.strides[i] = NOT_MONITORED;
    fwrite(&record, sizeof record, 1, output->records);
}

static void write_mpi(const struct sonde_darshan_file *file,
                      const struct sonde_darshan_output *output)
{
    const struct sonde_file_use *use = file->use;
    const struct sonde_file_data *read = &use->data[SONDE_IO_READ];
    const struct sonde_file_data *write = &use->data[SONDE_IO_WRITE];
    const uint64_t *opens = use->calls[SONDE_IO_OPEN].by_manner;
    struct mpi_record record = {.key = file->key,
                                .independent_opens = (int64_t)opens[SONDE_IO_INDEPENDENT],
                                .collective_opens = (int64_t)opens[SONDE_IO_COLLECTIVE],
                                .syncs = count_of(use, SONDE_IO_SYNC),
                                .hints = NOT_MONITORED,
                                .views = count_of(use, SONDE_IO_VIEW),
                                .mode = NOT_MONITORED,
                                .bytes = pair_of(read->bytes, write->bytes),
                                .switches = (int64_t)(read->switches + write->switches),
                                .sizes = sizes_of(use),
                                .accesses = accesses_of(use),
                                .extremes = file->spread.ranks,
                                .times = times_of(file, output->start)};
    for (size_t manner = 0; manner < SONDE_IO_MANNERS; manner++)
        record.transfers[manner] = pair_of(use->calls[SONDE_IO_READ].by_manner[manner],
                                           use->calls[SONDE_IO_WRITE].by_manner[manner]);
    fwrite(&record, sizeof record, 1, output->records);
}

static struct stdio_stamps in_stdio_order(struct stamps stamps)
{
    return (struct stdio_stamps){stamps.open, stamps.close, stamps.write, stamps.read};
}

static void write_stdio(const struct sonde_darshan_file *file,
                        const struct sonde_darshan_output *output)
{
    const struct sonde_file_use *use = file->use;
    struct times times = times_of(file, output->start);
    struct stdio_record record = {
        .key = file->key,
        .opens = count_of(use, SONDE_IO_OPEN) + count_of(use, SONDE_IO_DUPLICATE),
        .fdopens = count_of(use, SONDE_IO_DUPLICATE),
        .transfers = {count_of(use, SONDE_IO_READ), count_of(use, SONDE_IO_WRITE)},
        .seeks = count_of(use, SONDE_IO_SEEK),
        .flushes = count_of(use, SONDE_IO_FLUSH),
        .bytes_written = (int64_t)use->data[SONDE_IO_WRITE].bytes,
        .bytes_read = (int64_t)use->data[SONDE_IO_READ].bytes,
        .max_byte = max_byte_of(use),
        .extremes = file->spread.ranks,
        .meta_time = times.meta,
        .write_time = times.write,
        .read_time = times.read,
        .start = in_stdio_order(times.start),
        .end = in_stdio_order(times.end),
        .variation = times.variation};
    fwrite(&record, sizeof record, 1, output->records);
}

bool sonde_darshan_posix(struct sonde_run *run, const struct sonde_darshan_output *output,
                         struct sonde_error *error)
{
    return sonde_darshan_files(run, SONDE_IO_POSIX, write_posix, output, error);
}

bool sonde_darshan_mpi_io(struct sonde_run *run, const struct sonde_darshan_output *output,
                          struct sonde_error *error)
{
    return sonde_darshan_files(run, SONDE_IO_MPI, write_mpi, output, error);
}

bool sonde_darshan_stdio(struct sonde_run *run, const struct sonde_darshan_output *output,
                         struct sonde_error *error)
{
    return sonde_darshan_files(run, SONDE_IO_STDIO, write_stdio, output, error);
}
