#include "views/files.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROWS_IN_TEXT = 25,
    RANK_ROWS_IN_TEXT = 10,
    RANGES_IN_TEXT = 3
};

static void add_columns(const struct sonde_request *request, struct sonde_table *table)
{
    static const struct sonde_column rank = {"rank", "rank", SONDE_ID, false};
    static const struct sonde_column columns[] = {
        {"file", "file", SONDE_TEXT, false},
        {"time_s", "time", SONDE_SECONDS, false},
        {"data_s", NULL, SONDE_SECONDS, false},
        {"metadata_s", "metadata", SONDE_SECONDS, true},
        {"bytes_read", "read", SONDE_BYTES, false},
        {"bytes_written", "written", SONDE_BYTES, false},
        {"operations", "calls", SONDE_COUNT, true},
        {"mean_bytes", "mean size", SONDE_BYTES, true},
        {"sequential_share", "sequential", SONDE_SHARE, true},
        {"consecutive_share", NULL, SONDE_SHARE, false},
        {"ranks", "ranks", SONDE_TEXT, true},
        {"rank_count", NULL, SONDE_COUNT, false},
        {"interfaces", "through", SONDE_TEXT, true},
        {"file_system", "on", SONDE_TEXT, true},
        {"mount", NULL, SONDE_TEXT, false},
        {"stripe_count", "stripes", SONDE_COUNT, true},
        {"stripe_bytes", "of", SONDE_BYTES, true},
    };
    static const char *const counts[] = {"reads",
                                         "writes",
                                         "opens",
                                         "seeks",
                                         "stats",
                                         "syncs",
                                         "collective",
                                         "common_bytes",
                                         "reads_beneath",
                                         "writes_beneath",
                                         "bytes_read_beneath",
                                         "bytes_written_beneath",
                                         "sizes_0_100",
                                         "sizes_100_1k",
                                         "sizes_1k_10k",
                                         "sizes_10k_100k",
                                         "sizes_100k_1m",
                                         "sizes_1m_4m",
                                         "sizes_4m_10m",
                                         "sizes_10m_100m",
                                         "sizes_100m_1g",
                                         "sizes_1g_plus"};
    static const struct sonde_column spread[] = {{"time_rank_min_s", NULL, SONDE_SECONDS, false},
                                                 {"time_rank_mean_s", NULL, SONDE_SECONDS, false},
                                                 {"time_rank_max_s", NULL, SONDE_SECONDS, false}};
    sonde_table_columns(table, &rank, request->by != 0);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    for (size_t i = 0; i < SONDE_COUNT_OF(counts); i++)
        sonde_add_field(table, counts[i], SONDE_COUNT);
    sonde_table_columns(table, spread, request->by ? 0 : SONDE_COUNT_OF(spread));
    if (request->by || request->run->size == 1)
        sonde_table_retitle(table, "ranks", NULL);
}

static int compare_ranks(const void *left, const void *right)
{
    return SONDE_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void put_ranks(const struct sonde_request *request, struct sonde_table *table,
                      const struct sonde_file_row *row)
{
    struct sonde_rank_list list = {0};
    qsort(row->ranks, row->rank_count, sizeof *row->ranks, compare_ranks);
    for (size_t i = 0; i < row->rank_count; i++)
        sonde_rank_list_add(&list, row->ranks[i], row->ranks[i]);
    sonde_put_ranks(table, &list, request->for_text ? RANGES_IN_TEXT : SIZE_MAX);
    sonde_put_integer(table, row->rank_count);
    free(list.ranges);
}

static void put_place(struct sonde_table *table, const struct sonde_file_row *row)
{
    static const char *const interfaces[1 << SONDE_IO_INTERFACES] = {
        NULL,     "posix",        "stdio",        "posix+stdio",
        "mpi-io", "posix+mpi-io", "stdio+mpi-io", "posix+stdio+mpi-io"};
    const struct sonde_file *file = &row->sum.file;
    sonde_put_text(table, interfaces[row->interfaces]);
    sonde_put_text(table, file->file_system);
    sonde_put_text(table, file->mount);
    sonde_put_integer(table, file->stripe_count)->set = file->stripe_count;
    sonde_put_integer(table, file->stripe_size)->set = file->stripe_count;
}

static void put_amounts(struct sonde_table *table, const struct sonde_file_use *sum)
{
    const struct sonde_file_data *read = &sum->data[SONDE_IO_READ];
    const struct sonde_file_data *written = &sum->data[SONDE_IO_WRITE];
    uint64_t transfers = sum->calls[SONDE_IO_READ].count + sum->calls[SONDE_IO_WRITE].count;
    uint64_t operations = 0;
    for (size_t i = 0; i < SONDE_IO_OPERATIONS; i++)
        operations += sum->calls[i].count;
    double whole = transfers ? (double)transfers : NAN;
    sonde_put_real(table, sonde_file_data_time(sum));
    sonde_put_real(table, sonde_file_metadata_time(sum));
    sonde_put_integer(table, read->bytes);
    sonde_put_integer(table, written->bytes);
    sonde_put_integer(table, operations);
    sonde_put_integer(table, transfers ? (read->bytes + written->bytes) / transfers : 0)->set =
        transfers;
    sonde_put_real(table, (double)(read->sequential + written->sequential) / whole);
    sonde_put_real(table, (double)(read->consecutive + written->consecutive) / whole);
}

static void put_counts(struct sonde_table *table, const struct sonde_file_row *row)
{
    static const enum sonde_io_operation counted[] = {SONDE_IO_READ, SONDE_IO_WRITE, SONDE_IO_OPEN,
                                                      SONDE_IO_SEEK, SONDE_IO_STAT,  SONDE_IO_SYNC};
    const struct sonde_file_calls *calls = row->sum.calls;
    const struct sonde_file_data *read = &row->sum.data[SONDE_IO_READ];
    const struct sonde_file_data *written = &row->sum.data[SONDE_IO_WRITE];
    for (size_t i = 0; i < SONDE_COUNT_OF(counted); i++)
        sonde_put_integer(table, calls[counted[i]].count);
    sonde_put_integer(table, calls[SONDE_IO_READ].by_manner[SONDE_IO_COLLECTIVE] +
                                 calls[SONDE_IO_WRITE].by_manner[SONDE_IO_COLLECTIVE]);
    struct sonde_io_size common =
        read->common[0].count > written->common[0].count ? read->common[0] : written->common[0];
    sonde_put_integer(table, common.bytes)->set = common.count;
    bool seen = row->beneath.file.path;
    for (size_t i = 0; i < SONDE_IO_DIRECTIONS; i++)
        sonde_put_integer(table, row->beneath.calls[i].count)->set = seen;
    for (size_t i = 0; i < SONDE_IO_DIRECTIONS; i++)
        sonde_put_integer(table, row->beneath.data[i].bytes)->set = seen;
    for (size_t i = 0; i < SONDE_IO_BINS; i++)
        sonde_put_integer(table, read->bins[i] + written->bins[i]);
}

static void put_row(const struct sonde_request *request, struct sonde_table *table,
                    const struct sonde_file_row *row, const char *name, size_t all_ranks)
{
    if (request->by)
        sonde_put_integer(table, row->rank);
    sonde_put_text(table, name);
    sonde_put_real(table, row->time);
    put_amounts(table, &row->sum);
    put_ranks(request, table, row);
    put_place(table, row);
    put_counts(table, row);
    if (request->by)
        return;
    sonde_put_real(table, row->rank_count < all_ranks ? 0 : row->least_time);
    sonde_put_real(table, row->time / (double)all_ranks);
    sonde_put_real(table, row->most_time);
}

/* Moves the rows that text shows to the front, and returns their number. */
static size_t choose_rows(const struct sonde_request *request, struct sonde_file_rows *files)
{
    if (!request->for_text || request->top != SIZE_MAX)
        return files->count;
    size_t most = request->by ? RANK_ROWS_IN_TEXT : ROWS_IN_TEXT;
    size_t shown = 0;
    for (size_t i = 0; i < files->count; i++) {
        struct sonde_file_row row = files->rows[i];
        if (shown >= most && files->rows[shown - most].rank == row.rank)
            continue;
        files->rows[i] = files->rows[shown];
        files->rows[shown++] = row;
    }
    return shown;
}

/* The labels, as the pool has them, that stand for several of these files. */
static struct sonde_map find_namesakes(struct sonde_pool *pool, const struct sonde_file_row *rows,
                                       size_t count)
{
    struct sonde_map paths = {0}, namesakes = {0};
    for (size_t i = 0; i < count; i++) {
        const struct sonde_file *file = &rows[i].sum.file;
        uintptr_t label = (uintptr_t)sonde_pool_text(pool, sonde_file_label(file));
        const char *other = sonde_map_get_pointer(&paths, label, 0);
        if (other && other != file->path)
            sonde_map_set(&namesakes, label, 0, 1);
        sonde_map_set_pointer(&paths, label, 0, file->path);
    }
    sonde_map_free(&paths);
    return namesakes;
}

/* Text leaves out the folders, unless it needs them to tell two files apart. */
static void put_rows(const struct sonde_request *request, struct sonde_table *table,
                     const struct sonde_file_row *rows, size_t count)
{
    size_t all_ranks = sonde_request_rank_count(request);
    struct sonde_map namesakes = find_namesakes(&table->pool, rows, request->for_text ? count : 0);
    for (size_t i = 0; i < count; i++) {
        const struct sonde_file *file = &rows[i].sum.file;
        const char *label = sonde_pool_text(&table->pool, sonde_file_label(file));
        bool in_full = !request->for_text || sonde_map_get(&namesakes, (uintptr_t)label, 0);
        put_row(request, table, &rows[i], in_full ? file->path : label, all_ranks);
    }
    sonde_map_free(&namesakes);
}

bool sonde_build_files(const struct sonde_request *request, struct sonde_table *table,
                       struct sonde_error *error)
{
    struct sonde_file_rows files;
    bool read = sonde_file_rows_collect(request, &files, error);
    size_t shown = choose_rows(request, &files);
    shown = shown < request->top ? shown : request->top;
    add_columns(request, table);
    put_rows(request, table, files.rows, shown);
    for (size_t i = 0; i < files.count; i++) {
        if (files.rows[i].sum.file.kind == SONDE_FILE_OTHER)
            sonde_run_warn(request->run, "some files are summed as \"other\"; see --file-limit and "
                                         "--record-limit of 'sonde run'");
    }
    table->omitted = files.count - shown;
    if (sonde_request_rank_count(request) > 1 && !request->by)
        table->note = "Times and amounts are sums over ranks.";
    sonde_file_rows_free(&files);
    return read;
}
