/* The first reading of a run's files. Several threads unpack and check the records of sound host
 * files. Everything else goes through record/reader.h, which also says what is damaged. */
#include "analysis/conveyor.h"
#include "analysis/loader.h"
#include "base/alloc.h"
#include "record/check.h"
#include "record/checkpoint.h"
#include "record/format_counter.h"

#include <stdlib.h>
#include <string.h>

struct parcel {
    const char *file;
    struct sonde_packed packed;
    void *stored;
    struct sonde_rec_header *record; /* NULL if it could not be unpacked */
    const char *fault;
    uint64_t digest;
    void *counters;
};

struct loading {
    struct sonde_run *run;
    struct sonde_conveyor *parcels;
    struct sonde_map taken;   /* ids of records */
    struct sonde_map unsound; /* files */
};

/* Returns NULL for a record that is left out, or was there before. */
static struct sonde_process *admit(struct loading *loading, const struct sonde_record *record,
                                   const char *fault)
{
    struct sonde_loader *loader = loading->run->loader;
    const struct sonde_rec_header *header = record->header;
    size_t known = loading->taken.count;
    if (sonde_map_number(&loading->taken, header->id, 0) <= known)
        return NULL;
    if (fault) {
        sonde_run_warn(loading->run, "%s: the record of process %d was left out: %s", record->file,
                       header->pid, fault);
        loader->damaged = true;
        return NULL;
    }
    struct sonde_process *process = sonde_read_process(loader, record);
    /* A live record would be different at the next reading. */
    process->kept = record->alive || loader->copied_bytes + header->size <= loader->copy_budget;
    if (process->kept)
        loader->copied_bytes += header->size;
    process->arrival = loader->process_count;
    loader->processes = sonde_grow(loader->processes, loader->process_count, sizeof(void *));
    loader->processes[loader->process_count++] = process;
    sonde_map_set_pointer(&loader->process_by_id, header->id, header->size, process);
    return process;
}

/* Every summary shows counters, and this spares it a reading of all records. Returns NULL where the
 * entries are too many to keep, or need the charges beside them. */
static void *extract_counters(const struct sonde_record *record)
{
    union {
        struct sonde_rec_header header;
        char bytes[2048];
    } extract;
    size_t size = sizeof extract.header;
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(record, entry));) {
        size_t more = entry->type == SONDE_REC_COUNTER ? sonde_entry_size(entry) : 0;
        if (entry->type == SONDE_REC_CHARGE || more > sizeof extract - size)
            return NULL;
        if (more)
            memcpy(extract.bytes + size, entry, more);
        size += more;
    }
    extract.header = *record->header;
    extract.header.header_size = sizeof extract.header;
    extract.header.size = size;
    return memcpy(sonde_allocate(1, size), &extract, size);
}

static void unpack(void *context, void *item)
{
    (void)context;
    struct parcel *parcel = item;
    const struct sonde_section *section = &parcel->packed.section;
    if (!parcel->stored || section->checksum != sonde_section_checksum(section, parcel->stored)) {
        free(parcel->stored);
        return;
    }
    struct sonde_error error;
    struct sonde_rec_header *record = sonde_packed_open(&parcel->packed, parcel->stored);
    if (!record || !sonde_record_check(record, section->size, parcel->file, &error)) {
        free(record);
        return;
    }
    parcel->record = record;
    struct sonde_record checked = {.header = record, .file = parcel->file};
    parcel->fault = sonde_record_fault(&checked);
    parcel->counters = extract_counters(&checked);
    parcel->digest = sonde_record_digest(record, section->size);
}

static void take_parcel(void *context, void *item)
{
    struct loading *loading = context;
    const struct parcel *parcel = item;
    if (!parcel->record) {
        sonde_map_number(&loading->unsound, (uintptr_t)parcel->file, 0);
        return;
    }
    struct sonde_record record = {.header = parcel->record, .file = parcel->file};
    struct sonde_process *process = admit(loading, &record, parcel->fault);
    if (!process) {
        free(parcel->record);
        free(parcel->counters);
        return;
    }
    if (process->kept) {
        free(parcel->counters);
    } else {
        struct sonde_packed *packed =
            sonde_pool_alloc(&loading->run->loader->pool, 1, sizeof *packed);
        *packed = parcel->packed;
        process->packed = packed;
        process->digest = parcel->digest;
        process->counters = parcel->counters;
    }
    process->copy = parcel->record;
    sonde_sums_offer(loading->run, process);
}

static void add_parcel(struct loading *loading, const struct sonde_hostfile *file,
                       const struct sonde_packed *packed)
{
    struct parcel parcel = {
        .file = file->path, .packed = *packed, .stored = sonde_packed_read(packed, file->fd)};
    sonde_conveyor_add(loading->parcels, &parcel,
                       packed->section.size + packed->section.stored_size);
}

/* Returns whether the file has nothing but records, and then its end. */
static bool add_parcels(struct loading *loading, const struct sonde_hostfile *file)
{
    struct sonde_packed packed = {.offset = file->offset};
    const struct sonde_section *section = &packed.section;
    while (sonde_file_read(file->fd, &packed.section, sizeof *section, packed.offset)) {
        packed.offset += sizeof *section;
        if (section->type == SONDE_SECTION_END)
            return packed.offset == file->size && !section->stored_size &&
                   section->checksum == sonde_section_checksum(section, "");
        if (section->type != SONDE_SECTION_RECORD || packed.offset > file->size ||
            section->stored_size > file->size - packed.offset ||
            section->size > SONDE_LARGEST_RECORD)
            return false;
        add_parcel(loading, file, &packed);
        packed.offset += section->stored_size;
    }
    return false;
}

static bool take_host_file(void *context, const char *path)
{
    struct loading *loading = context;
    struct sonde_hostfile file;
    struct sonde_error error;
    if (loading->run->loader->sums.summing == SONDE_SUM_SPOILT)
        return true;
    if (!sonde_hostfile_open(&file, sonde_pool_text(&loading->run->loader->pool, path), &error))
        return false;
    bool sound = add_parcels(loading, &file);
    sonde_hostfile_close(&file);
    return sound;
}

static bool skip_sound_file(void *context, const char *path)
{
    struct loading *loading = context;
    const char *file = sonde_pool_text(&loading->run->loader->pool, path);
    return !sonde_map_get(&loading->unsound, (uintptr_t)file, 0);
}

static bool take_record(void *context, const struct sonde_record *record, struct sonde_error *error)
{
    (void)error;
    struct loading *loading = context;
    size_t size = record->header->size;
    sonde_conveyor_drain(loading->parcels);
    struct sonde_process *process = admit(loading, record, sonde_record_fault(record));
    if (process) {
        process->copy = memcpy(sonde_allocate(1, size), record->header, size);
        process->digest = sonde_record_digest(record->header, size);
        sonde_sums_offer(loading->run, process);
    }
    return true;
}

static void take_damage(void *context, const char *message)
{
    struct loading *loading = context;
    sonde_conveyor_drain(loading->parcels);
    sonde_run_warn(loading->run, "%s", message);
    loading->run->loader->damaged = true;
}

static bool load_records(struct sonde_run *run, struct sonde_error *error)
{
    struct loading loading = {.run = run};
    loading.parcels = sonde_conveyor_open(sizeof(struct parcel), unpack, take_parcel, &loading);
    struct sonde_record_visitor visitor = {.record = take_record,
                                           .damage = take_damage,
                                           .host_file = take_host_file,
                                           .context = &loading};
    bool read = sonde_records_read(run->directory, &visitor, error);
    sonde_conveyor_drain(loading.parcels);
    visitor.host_file = skip_sound_file;
    if (read && loading.unsound.count && run->loader->sums.summing != SONDE_SUM_SPOILT)
        read = sonde_records_read(run->directory, &visitor, error);
    sonde_conveyor_close(loading.parcels);
    sonde_sums_flush(run);
    sonde_map_free(&loading.taken);
    sonde_map_free(&loading.unsound);
    return read;
}

/* The snapshots of a process come before its own record, the oldest first. */
static int by_start(const void *left, const void *right)
{
    const struct sonde_rec_header *a = &(*(struct sonde_process *const *)left)->header;
    const struct sonde_rec_header *b = &(*(struct sonde_process *const *)right)->header;
    if (a->start_realtime_ns != b->start_realtime_ns)
        return SONDE_COMPARE(a->start_realtime_ns, b->start_realtime_ns);
    if (a->pid != b->pid)
        return SONDE_COMPARE(a->pid, b->pid);
    if ((a->state == SONDE_PROCESS_SNAPSHOT) != (b->state == SONDE_PROCESS_SNAPSHOT))
        return a->state == SONDE_PROCESS_SNAPSHOT ? -1 : 1;
    return SONDE_COMPARE(a->last_ticks, b->last_ticks);
}

bool sonde_load_processes(struct sonde_run *run, struct sonde_error *error)
{
    struct sonde_loader *loader = run->loader;
    struct sonde_error failure;
    if (!sonde_checkpoint_remains(run->directory, &failure))
        sonde_run_warn(run, "this host holds later records, which were not saved: %s",
                       failure.text);
    if (!load_records(run, error))
        return false;
    if (!loader->process_count && run->warning_count)
        return sonde_fail(error, "%s holds no usable record: %s", run->directory, run->warnings[0]);
    if (!loader->process_count)
        return sonde_fail(
            error,
            "%s holds no record: no process was measured. Launchers, shells, static "
            "programs and system tools such as cp or sleep never are. If a launcher dropped "
            "LD_PRELOAD, put 'sonde run' inside it",
            run->directory);
    qsort(loader->processes, loader->process_count, sizeof(void *), by_start);
    return true;
}
