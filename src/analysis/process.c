/* What a record says about its process. */
#include "analysis/loader.h"

#include "base/alloc.h"
#include "record/checkpoint.h"

#include <stdlib.h>
#include <string.h>

const char *sonde_process_property(const struct sonde_process *process, const char *name)
{
    for (size_t i = process->property_count; i-- > 0;) {
        if (strcmp(process->properties[i].name, name) == 0)
            return process->properties[i].value;
    }
    return NULL;
}

double sonde_process_realtime(const struct sonde_process *process, uint64_t ticks)
{
    const struct sonde_rec_header *header = &process->header;
    return (double)header->start_realtime_ns * 1e-9 +
           (double)(int64_t)(ticks - header->start_ticks) * header->seconds_per_tick;
}

static void note_life(struct sonde_process *process, uint64_t ticks)
{
    if (ticks > process->end_ticks)
        process->end_ticks = ticks;
}

static void note_life_at(struct sonde_process *process, uint64_t realtime_ns)
{
    double age = (double)(int64_t)(realtime_ns - process->header.start_realtime_ns) * 1e-9;
    double ticks = age / process->header.seconds_per_tick;
    if (ticks > 0 && ticks < 0x1p63)
        note_life(process, process->header.start_ticks + (uint64_t)ticks);
}

struct reading {
    struct sonde_pool *pool;
    struct sonde_process *process;
    const char **regions; /* their names, by id - 1 */
    size_t region_count;
};

static void add_property(struct reading *reading, const char *name)
{
    struct sonde_process *process = reading->process;
    process->properties =
        sonde_grow(process->properties, process->property_count, sizeof *process->properties);
    process->properties[process->property_count++] =
        (struct sonde_property){sonde_pool_text(reading->pool, name),
                                sonde_pool_text(reading->pool, name + strlen(name) + 1)};
}

static void add_comm(struct reading *reading, const struct sonde_rec_comm *comm)
{
    struct sonde_process *process = reading->process;
    size_t size = sonde_entry_size(&comm->entry);
    bool has_creator = comm->creator && comm->creator <= reading->region_count;
    process->comms = sonde_grow(process->comms, process->comm_count, sizeof *process->comms);
    process->comms[process->comm_count++] = (struct sonde_local_comm){
        .entry = memcpy(sonde_pool_alloc(reading->pool, 1, size), comm, size),
        .creator = sonde_pool_text(reading->pool,
                                   has_creator ? reading->regions[comm->creator - 1] : NULL)};
}

static void read_entry(struct reading *reading, const void *entry)
{
    struct sonde_process *process = reading->process;
    const struct sonde_rec_text *text = entry;
    const struct sonde_rec_thread *thread = entry;
    const struct sonde_rec_comm_name *name = entry;
    const struct sonde_rec_life *life = entry;
    switch (((const struct sonde_rec_entry *)entry)->type) {
    case SONDE_REC_PROPERTY:
        add_property(reading, text->text);
        break;
    case SONDE_REC_NOTE:
        process->notes = sonde_grow(process->notes, process->note_count, sizeof *process->notes);
        process->notes[process->note_count++] = sonde_pool_text(reading->pool, text->text);
        break;
    case SONDE_REC_REGION:
        reading->regions = sonde_grow(reading->regions, reading->region_count, sizeof(char *));
        reading->regions[reading->region_count++] = ((const struct sonde_rec_region *)entry)->name;
        break;
    case SONDE_REC_THREAD:
        process->lives = sonde_grow(process->lives, process->thread_count++, sizeof *life);
        note_life(process, thread->last_ticks);
        note_life(process, thread->entered);
        break;
    case SONDE_REC_LIFE:
        process->lives[life->thread - 1] = *life;
        break;
    case SONDE_REC_SAMPLING:
        process->sample_rate = ((const struct sonde_rec_sampling *)entry)->rate;
        break;
    case SONDE_REC_COMM:
        add_comm(reading, entry);
        break;
    case SONDE_REC_COMM_NAME:
        process->comms[name->comm - 1].name =
            sonde_pool_text(reading->pool, name->name[0] ? name->name : NULL);
        break;
    default:
        break;
    }
}

struct sonde_process *sonde_read_process(struct sonde_loader *loader,
                                         const struct sonde_record *record)
{
    struct sonde_pool *pool = &loader->pool;
    struct sonde_process *process = sonde_pool_alloc(pool, 1, sizeof *process);
    process->header = *record->header;
    process->file = sonde_pool_text(pool, record->file);
    process->alive = record->alive && process->header.state == SONDE_PROCESS_RUNNING;
    process->end_ticks = process->header.last_ticks;
    if (record->checkpoint && process->header.state == SONDE_PROCESS_RUNNING) {
        process->checkpoint.interval = record->checkpoint->interval;
        process->checkpoint.age = record->checkpoint->age;
        note_life_at(process, record->checkpoint->realtime_ns);
    } else if (process->alive) {
        note_life_at(process, sonde_realtime_ns());
    }

    struct reading reading = {.pool = pool, .process = process};
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(record, entry));) {
        if (entry->type < SONDE_KNOWN_TYPES)
            loader->has_type[entry->type] = true;
        if (entry->type < SONDE_REC_FIRST_TALLY && entry->type != SONDE_REC_NODE)
            read_entry(&reading, entry);
    }
    free(reading.regions);
    /* Killed at its very start, or on a full disk, a process leaves no entry for its thread. */
    if (!process->thread_count)
        process->lives = sonde_grow(NULL, process->thread_count++, sizeof *process->lives);

    const char *host = sonde_process_property(process, "host");
    process->host = sonde_pool_text(pool, host ? host : "unknown");
    return process;
}

void sonde_process_release(struct sonde_process *process)
{
    if (!process->kept) {
        free(process->copy);
        process->copy = NULL;
    }
}

bool sonde_run_has(const struct sonde_run *run, unsigned type)
{
    return run->loader->has_type[type];
}
