#include "analysis/files.h"

#include "analysis/loader.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void describe_system(struct sonde_pool *pool, struct sonde_file *file,
                            const struct sonde_rec_file_system *entry)
{
    if (entry->text[0]) {
        file->file_system = sonde_pool_text(pool, entry->text);
        file->mount = sonde_pool_text(pool, entry->text + strlen(entry->text) + 1);
    }
    file->block_size = entry->block_size;
    file->stripe_size = entry->stripe_size;
    file->stripe_count = entry->stripe_count;
}

struct sonde_file *sonde_process_files(struct sonde_run *run, const struct sonde_process *process,
                                       size_t *count)
{
    struct sonde_pool *pool = &run->loader->pool;
    struct sonde_record record = {.header = process->copy, .file = process->file};
    struct sonde_file *files = sonde_grow(NULL, 0, sizeof *files);
    *count = 1;
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(&record, entry));) {
        if (entry->type == SONDE_REC_FILE) {
            const struct sonde_rec_file *file = (const void *)entry;
            files = sonde_grow(files, *count, sizeof *files);
            files[(*count)++] =
                (struct sonde_file){.path = sonde_pool_text(pool, file->path), .kind = file->kind};
        } else if (entry->type == SONDE_REC_FILE_SYSTEM) {
            const struct sonde_rec_file_system *system = (const void *)entry;
            describe_system(pool, &files[system->file], system);
        }
    }
    return files;
}

static void add_calls(struct sonde_file_calls *sum, const struct sonde_file_calls *calls)
{
    if (calls->first_start && (!sum->first_start || calls->first_start < sum->first_start))
        sum->first_start = calls->first_start;
    sum->last_end = fmax(sum->last_end, calls->last_end);
    sum->count += calls->count;
    sum->time += calls->time;
    for (size_t i = 0; i < SONDE_IO_MANNERS; i++)
        sum->by_manner[i] += calls->by_manner[i];
}

static void add_common_size(struct sonde_io_size *common, struct sonde_io_size size)
{
    size_t place = 0;
    while (place < SONDE_IO_COMMON_SIZES - 1 && common[place].bytes != size.bytes)
        place++;
    if (common[place].bytes == size.bytes)
        size.count += common[place].count;
    if (size.count <= common[place].count)
        return;
    for (; place && common[place - 1].count < size.count; place--)
        common[place] = common[place - 1];
    common[place] = size;
}

static void add_data(struct sonde_file_data *sum, const struct sonde_file_data *data)
{
    sum->bytes += data->bytes;
    sum->sequential += data->sequential;
    sum->consecutive += data->consecutive;
    sum->switches += data->switches;
    sum->unaligned += data->unaligned;
    if (data->extent > sum->extent)
        sum->extent = data->extent;
    if (data->max_time > sum->max_time) {
        sum->max_time = data->max_time;
        sum->max_time_bytes = data->max_time_bytes;
    }
    for (size_t i = 0; i < SONDE_IO_BINS; i++)
        sum->bins[i] += data->bins[i];
    for (size_t i = 0; i < SONDE_IO_COMMON_SIZES; i++)
        add_common_size(sum->common, data->common[i]);
}

void sonde_file_use_add(struct sonde_file_use *sum, const struct sonde_file_use *use)
{
    if (!sum->file.file_system)
        sum->file = use->file;
    for (size_t i = 0; i < SONDE_IO_OPERATIONS; i++)
        add_calls(&sum->calls[i], &use->calls[i]);
    for (size_t i = 0; i < SONDE_IO_DIRECTIONS; i++)
        add_data(&sum->data[i], &use->data[i]);
}

static double time_of(const struct sonde_file_use *use, size_t first, size_t end)
{
    double time = 0;
    for (size_t i = first; i < end; i++)
        time += use->calls[i].time;
    return time;
}

double sonde_file_data_time(const struct sonde_file_use *use)
{
    return time_of(use, 0, SONDE_IO_OPEN);
}

double sonde_file_metadata_time(const struct sonde_file_use *use)
{
    return time_of(use, SONDE_IO_OPEN, SONDE_IO_OPERATIONS);
}

static void decode_calls(const struct sonde_tally *tally, struct sonde_rec_file_calls entry,
                         struct sonde_file_use *use)
{
    union sonde_io_key key = {tally->entry->key};
    struct sonde_file_calls *calls = &use->calls[key.operation];
    calls->count = calls->by_manner[key.manner] = entry.count;
    calls->time = sonde_tally_seconds(tally, entry.ticks);
    if (entry.first_start) {
        calls->first_start = sonde_process_realtime(tally->process, entry.first_start);
        calls->last_end = sonde_process_realtime(tally->process, entry.last_end);
    }
    use->interface = key.interface;
    use->beneath_mpi = key.flags & SONDE_IO_BENEATH_MPI;
}

static uint64_t less(uint64_t whole, uint64_t part)
{
    return whole > part ? whole - part : 0;
}

static void decode_data(const struct sonde_tally *tally, const struct sonde_rec_file_data *entry,
                        struct sonde_file_use *use)
{
    struct sonde_file_data *data = &use->data[(union sonde_io_key){entry->tally.key}.operation];
    struct sonde_rec_file_calls calls = {
        .ticks = entry->ticks, .first_start = entry->first_start, .last_end = entry->last_end};
    for (size_t i = 0; i < SONDE_IO_BINS; i++)
        calls.count += data->bins[i] = entry->bins[i];
    decode_calls(tally, calls, use);
    data->bytes = entry->bytes;
    data->extent = entry->extent;
    data->sequential = less(calls.count, entry->backward);
    data->consecutive = less(data->sequential, entry->forward);
    data->switches = entry->switches;
    data->unaligned = entry->unaligned;
    data->max_time = sonde_tally_seconds(tally, entry->max_ticks);
    data->max_time_bytes = entry->max_ticks_bytes;
    memcpy(data->common, entry->common, sizeof data->common);
}

bool sonde_tally_file_use(const struct sonde_tally *tally, struct sonde_file_use *use)
{
    const void *entry = tally->entry;
    unsigned type = tally->entry->entry.type;
    if (type != SONDE_REC_FILE_DATA && type != SONDE_REC_FILE_CALLS)
        return false;
    *use = (struct sonde_file_use){0};
    if (type == SONDE_REC_FILE_DATA)
        decode_data(tally, entry, use);
    else
        decode_calls(tally, *(const struct sonde_rec_file_calls *)entry, use);
    return use->calls[(union sonde_io_key){tally->entry->key}.operation].count;
}

struct uses {
    struct sonde_file_use *all;
    size_t count;
    struct sonde_map numbers;
};

static void add_use(struct uses *uses, const struct sonde_file_use *use)
{
    size_t index = sonde_map_number(&uses->numbers, (uintptr_t)use->file.path,
                                    sonde_pair(use->interface, use->beneath_mpi)) -
                   1;
    if (index == uses->count)
        uses->all = sonde_grow(uses->all, uses->count++, sizeof *uses->all);
    uses->all[index].interface = use->interface;
    uses->all[index].beneath_mpi = use->beneath_mpi;
    sonde_file_use_add(&uses->all[index], use);
}

void sonde_files_visit(struct sonde_run *run, const struct sonde_rank_data *data,
                       void (*take)(void *context, const struct sonde_file_use *use), void *context)
{
    struct uses uses = {0};
    const struct sonde_process *process = NULL;
    struct sonde_file *files = NULL;
    size_t count = 0;
    for (const struct sonde_tally *tally = data->tallies; tally < data->tallies + data->tally_count;
         tally++) {
        struct sonde_file_use use;
        if (!sonde_tally_file_use(tally, &use))
            continue;
        if (!files || tally->process != process) {
            free(files);
            files = sonde_process_files(run, process = tally->process, &count);
        }
        uint32_t id = (union sonde_io_key){tally->entry->key}.file;
        if (id < count) {
            use.file = files[id];
            add_use(&uses, &use);
        }
    }
    for (size_t i = 0; i < uses.count; i++)
        take(context, &uses.all[i]);
    free(files);
    free(uses.all);
    sonde_map_free(&uses.numbers);
}
