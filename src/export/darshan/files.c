#include "export/darshan/files.h"

#include "analysis/store.h"
#include "base/alloc.h"
#include "base/printable.h"
#include "export/spread.h"

#include <stdlib.h>
#include <string.h>

struct shared_file {
    struct sonde_file_use use;
    struct sonde_darshan_spread spread;
    struct sonde_rank_spread time, bytes;
};

struct file {
    size_t users;               /* ranks */
    struct shared_file *shared; /* if all ranks use it */
};

struct module {
    struct sonde_run *run;
    enum sonde_io_interface interface;
    sonde_darshan_file_writer *write;
    const struct sonde_darshan_output *output;
    struct file *files;
    struct sonde_map numbers; /* of `files`, by path */

    /* The rank in hand, with the calls beneath MPI-IO added to the program's own. */
    struct sonde_file_use *uses;
    struct sonde_map use_numbers;
    void (*take)(struct module *module, const struct sonde_file_use *use, uint32_t rank);
};

static uint64_t id_of(const struct sonde_file *file)
{
    return sonde_hash_bytes(0, file->path, strlen(file->path));
}

static void gather_use(void *context, const struct sonde_file_use *use)
{
    struct module *module = context;
    if (use->interface != module->interface || use->file.kind == SONDE_FILE_NONE)
        return;
    size_t known = module->use_numbers.count;
    size_t index = sonde_map_number(&module->use_numbers, (uintptr_t)use->file.path, 0) - 1;
    if (index == known)
        module->uses = sonde_grow(module->uses, known, sizeof *module->uses);
    sonde_file_use_add(&module->uses[index], use);
}

static void take_rank(void *context, const struct sonde_rank_data *data)
{
    struct module *module = context;
    sonde_files_visit(module->run, data, gather_use, module);
    for (size_t i = 0; i < module->use_numbers.count; i++)
        module->take(module, &module->uses[i], data->rank->number);
    free(module->uses);
    module->uses = NULL;
    sonde_map_free(&module->use_numbers);
}

static void name_file(const struct module *module, const struct sonde_file *file)
{
    char *name = sonde_printable(file->kind == SONDE_FILE_OTHER ? "<OTHER>" : file->path);
    sonde_darshan_name(module->output, id_of(file), name);
    free(name);
}

static void count_user(struct module *module, const struct sonde_file_use *use, uint32_t rank)
{
    (void)rank;
    size_t known = module->numbers.count;
    size_t index = sonde_map_number(&module->numbers, (uintptr_t)use->file.path, 0) - 1;
    if (index == known) {
        module->files = sonde_grow(module->files, known, sizeof *module->files);
        name_file(module, &use->file);
    }
    if (use->file.mount)
        sonde_darshan_mount(module->output, use->file.file_system, use->file.mount);
    struct file *file = &module->files[index];
    if (++file->users == module->run->size && file->users > 1)
        file->shared = sonde_calloc(1, sizeof *file->shared);
}

static void share(struct shared_file *shared, const struct sonde_file_use *use, uint32_t rank)
{
    struct sonde_darshan_spread *spread = &shared->spread;
    double time = sonde_file_data_time(use) + sonde_file_metadata_time(use);
    int64_t bytes = (int64_t)(use->data[SONDE_IO_READ].bytes + use->data[SONDE_IO_WRITE].bytes);
    sonde_rank_spread_add(&shared->time, rank, time);
    sonde_rank_spread_add(&shared->bytes, rank, (double)bytes);
    if (shared->time.min_rank == rank) {
        spread->ranks.fastest = rank;
        spread->ranks.fastest_bytes = bytes;
    }
    if (shared->time.max_rank == rank) {
        spread->ranks.slowest = rank;
        spread->ranks.slowest_bytes = bytes;
    }
    spread->times = (struct sonde_darshan_variation){shared->time.min, shared->time.max,
                                                     sonde_rank_variance(&shared->time),
                                                     sonde_rank_variance(&shared->bytes)};
    sonde_file_use_add(&shared->use, use);
}

static void write_use(struct module *module, const struct sonde_file_use *use, uint32_t rank)
{
    size_t index = sonde_map_get(&module->numbers, (uintptr_t)use->file.path, 0) - 1;
    struct shared_file *shared = module->files[index].shared;
    struct sonde_darshan_file record = {.key = {id_of(&use->file), rank}, .use = use};
    if (shared) {
        share(shared, use, rank);
        if (shared->time.count < module->run->size)
            return;
        record = (struct sonde_darshan_file){{record.key.id, -1}, &shared->use, shared->spread};
    }
    module->write(&record, module->output);
}

bool sonde_darshan_files(struct sonde_run *run, enum sonde_io_interface interface,
                         sonde_darshan_file_writer *write,
                         const struct sonde_darshan_output *output, struct sonde_error *error)
{
    struct module module = {run, interface, write, output, .take = count_user};
    bool good = sonde_run_visit(run, take_rank, &module, error);
    module.take = write_use;
    good = good && (!module.numbers.count || sonde_run_visit(run, take_rank, &module, error));
    for (size_t i = 0; i < module.numbers.count; i++)
        free(module.files[i].shared);
    free(module.files);
    sonde_map_free(&module.numbers);
    return good;
}
