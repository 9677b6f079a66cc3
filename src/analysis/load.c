/* The first reading of a run's files. */
#include "analysis/loader.h"

#include "base/alloc.h"

#include <string.h>

static bool take_record(void *context, const struct sonde_record *record, struct sonde_error *error)
{
    (void)error;
    struct sonde_run *run = context;
    struct sonde_loader *loader = run->loader;
    const char *fault = sonde_record_fault(record);
    if (fault) {
        sonde_run_warn(run, "%s: the record of process %d was left out: %s", record->file,
                       record->header->pid, fault);
        loader->damaged = true;
        return true;
    }
    struct sonde_process *process = sonde_read_process(&loader->pool, record);
    size_t size = record->header->size;
    /* A live record would be different at the next reading. */
    process->kept = record->alive || loader->copied_bytes + size <= loader->copy_budget;
    if (process->kept) {
        process->copy = memcpy(sonde_calloc(1, size), record->header, size);
        loader->copied_bytes += size;
    } else {
        process->digest = sonde_record_digest(record);
    }
    loader->processes = sonde_grow(loader->processes, loader->process_count, sizeof(void *));
    loader->processes[loader->process_count++] = process;
    sonde_map_set_pointer(&loader->process_by_id, process->header.id, size, process);
    return true;
}

static void take_damage(void *context, const char *message)
{
    struct sonde_run *run = context;
    sonde_run_warn(run, "%s", message);
    run->loader->damaged = true;
}

bool sonde_load_records(struct sonde_run *run, struct sonde_error *error)
{
    struct sonde_record_visitor visitor = {
        .record = take_record, .damage = take_damage, .context = run};
    return sonde_records_read(run->directory, &visitor, error);
}
