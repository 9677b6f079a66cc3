/* Checks the inside of a record once, so that the rest of the analysis can trust it. */
#include "analysis/loader.h"

#include "base/alloc.h"
#include "record/format_device.h"
#include "record/format_fpe.h"
#include "record/format_function.h"
#include "record/format_io.h"
#include "record/format_memory.h"
#include "record/format_openmp.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_TREE_DEPTH = 65536 /* the runtime stops making whole paths at 60,000 nodes */
};

struct seen_node {
    uint32_t depth;
    uint8_t kind;
};

/* What the entries so far have defined. */
struct seen {
    uint32_t modules, regions, nodes, threads, comms, files;
    uint32_t devices, device_streams, device_spaces;
    struct seen_node *tree; /* by id - 1 */
    const struct sonde_rec_header *header;
};

/* The place after the string that starts at `text`, or NULL if it does not end in the entry. */
static const char *after_text(const void *entry, const char *text)
{
    const char *end = (const char *)entry + sonde_entry_size(entry);
    const char *nul = text && text < end ? memchr(text, 0, (size_t)(end - text)) : NULL;
    return nul ? nul + 1 : NULL;
}

static bool is_region_node(const struct seen *seen, uint32_t node)
{
    return node && node <= seen->nodes && seen->tree[node - 1].kind == SONDE_NODE_REGION;
}

static bool check_property(struct seen *seen, const void *entry)
{
    (void)seen;
    return after_text(entry, after_text(entry, ((const struct sonde_rec_text *)entry)->text));
}

static bool check_note(struct seen *seen, const void *entry)
{
    (void)seen;
    return after_text(entry, ((const struct sonde_rec_text *)entry)->text);
}

static bool check_module(struct seen *seen, const void *entry)
{
    const struct sonde_rec_module *module = entry;
    return module->id == ++seen->modules && module->build_id_size <= sizeof module->build_id &&
           after_text(entry, module->path);
}

static bool check_region(struct seen *seen, const void *entry)
{
    const struct sonde_rec_region *region = entry;
    return region->id == ++seen->regions && region->kind &&
           (!sonde_kind_communicates(region->kind) || region->call_class < SONDE_CLASS_COUNT) &&
           after_text(entry, region->name);
}

static bool check_node(struct seen *seen, const void *entry)
{
    const struct sonde_rec_node *node = entry;
    seen->tree = sonde_grow(seen->tree, seen->nodes, sizeof *seen->tree);
    if (node->id != ++seen->nodes || node->parent >= node->id)
        return false;
    uint32_t depth = node->parent ? seen->tree[node->parent - 1].depth + 1 : 1;
    seen->tree[node->id - 1] = (struct seen_node){depth, node->kind};
    if (depth > MAX_TREE_DEPTH)
        return false;
    if (node->kind == SONDE_NODE_FRAME)
        return node->ref <= seen->modules;
    if (node->kind == SONDE_NODE_REGION)
        return node->ref && node->ref <= seen->regions;
    return node->kind == SONDE_NODE_CUT || node->kind == SONDE_NODE_BROKEN;
}

static bool check_thread(struct seen *seen, const void *entry)
{
    return ((const struct sonde_rec_thread *)entry)->id == ++seen->threads;
}

static bool check_comm(struct seen *seen, const void *entry)
{
    const struct sonde_rec_comm *comm = entry;
    size_t room = (sonde_entry_size(entry) - sizeof *comm) / sizeof *comm->dimensions;
    return comm->id == ++seen->comms && comm->parent < comm->id && comm->creator <= seen->regions &&
           comm->origin >= SONDE_COMM_WORLD && comm->origin <= SONDE_COMM_OVERFLOW &&
           comm->size >= 0 && comm->remote_size >= 0 && comm->dimension_count <= room;
}

static bool check_comm_name(struct seen *seen, const void *entry)
{
    const struct sonde_rec_comm_name *name = entry;
    return name->comm && name->comm <= seen->comms && after_text(entry, name->name);
}

static bool check_life(struct seen *seen, const void *entry)
{
    const struct sonde_rec_life *life = entry;
    return life->thread && life->thread <= seen->threads;
}

static bool check_sampling(struct seen *seen, const void *entry)
{
    (void)seen;
    return ((const struct sonde_rec_sampling *)entry)->rate != 0;
}

static bool check_samples(struct seen *seen, const void *entry)
{
    (void)seen;
    return ((const struct sonde_rec_tally *)entry)->key <= SONDE_SAMPLE_IN_CALL;
}

static bool is_place(const struct seen *seen, uint32_t region, uint32_t module)
{
    return region && region <= seen->regions && module <= seen->modules;
}

static bool check_site(struct seen *seen, const void *entry)
{
    const struct sonde_rec_openmp_site *site = entry;
    return is_place(seen, site->region, site->module);
}

static bool check_function_site(struct seen *seen, const void *entry)
{
    const struct sonde_rec_function_site *site = entry;
    return is_place(seen, site->region, site->module);
}

static bool check_at_region(struct seen *seen, const void *entry)
{
    return is_region_node(seen, ((const struct sonde_rec_tally *)entry)->node);
}

static bool check_calls(struct seen *seen, const void *entry)
{
    return check_at_region(seen, entry) &&
           ((const struct sonde_rec_tally *)entry)->key <= seen->threads;
}

static bool check_transfers(struct seen *seen, const void *entry)
{
    union sonde_transfer_key key = {((const struct sonde_rec_tally *)entry)->key};
    return check_at_region(seen, entry) && key.comm <= seen->comms &&
           key.size_bin <= SONDE_LAST_SIZE_BIN && key.volume_bin <= SONDE_LAST_SIZE_BIN;
}

static bool check_completions(struct seen *seen, const void *entry)
{
    return check_at_region(seen, entry) &&
           ((const struct sonde_rec_tally *)entry)->key < SONDE_CLASS_COUNT;
}

static bool check_peer(struct seen *seen, const void *entry)
{
    union sonde_peer_key key = {((const struct sonde_rec_tally *)entry)->key};
    return key.rank >= 0 && key.comm <= seen->comms && key.kind <= SONDE_PEER_SHMEM_GET &&
           (key.comm || key.rank < seen->header->world_size);
}

static bool check_exceptions(struct seen *seen, const void *entry)
{
    (void)seen;
    return ((const struct sonde_rec_tally *)entry)->key < SONDE_EXCEPTION_KINDS;
}

static bool check_device(struct seen *seen, const void *entry)
{
    const struct sonde_rec_device *device = entry;
    return device->id == ++seen->devices && after_text(entry, after_text(entry, device->text));
}

static bool check_device_stream(struct seen *seen, const void *entry)
{
    const struct sonde_rec_device_stream *stream = entry;
    return stream->id == ++seen->device_streams && stream->device &&
           stream->device <= seen->devices;
}

static bool check_device_space(struct seen *seen, const void *entry)
{
    const struct sonde_rec_device_space *space = entry;
    return space->id == ++seen->device_spaces && space->device <= seen->devices &&
           after_text(entry, space->name);
}

static bool check_device_drops(struct seen *seen, const void *entry)
{
    (void)seen;
    return ((const struct sonde_rec_device_drops *)entry)->model != 0;
}

static bool check_device_work(struct seen *seen, const void *entry)
{
    uint64_t key = ((const struct sonde_rec_tally *)entry)->key;
    unsigned type = sonde_work_key_type(key);
    uint32_t places = type == SONDE_WORK_ALLOCATION ? seen->device_spaces : seen->device_streams;
    return check_at_region(seen, entry) && type && type < SONDE_WORK_TYPES &&
           sonde_work_key_place(key) <= places && sonde_work_key_thread(key) <= seen->threads;
}

static bool check_file(struct seen *seen, const void *entry)
{
    const struct sonde_rec_file *file = entry;
    return file->id == ++seen->files && file->kind <= SONDE_FILE_NONE &&
           after_text(entry, file->path);
}

static bool check_file_system(struct seen *seen, const void *entry)
{
    const struct sonde_rec_file_system *system = entry;
    return system->file && system->file <= seen->files &&
           after_text(entry, after_text(entry, system->text));
}

static bool check_file_use(struct seen *seen, const void *entry)
{
    const struct sonde_rec_tally *tally = entry;
    union sonde_io_key key = {tally->key};
    return key.file && key.file <= seen->files && key.operation < SONDE_IO_OPERATIONS &&
           (key.operation < SONDE_IO_DIRECTIONS) == (tally->entry.type == SONDE_REC_FILE_DATA) &&
           key.interface < SONDE_IO_INTERFACES && key.manner < SONDE_IO_MANNERS;
}

/* A tally of a type without a row is checked for its common start alone. */
static const struct rule {
    size_t size;
    bool (*check)(struct seen *seen, const void *entry);
    const char *fault;
} rules[] = {
    [SONDE_REC_PROPERTY] = {sizeof(struct sonde_rec_text), check_property, "a property is damaged"},
    [SONDE_REC_NOTE] = {sizeof(struct sonde_rec_text), check_note, "a note is damaged"},
    [SONDE_REC_MODULE] = {sizeof(struct sonde_rec_module), check_module, "a module is damaged"},
    [SONDE_REC_REGION] = {sizeof(struct sonde_rec_region), check_region, "a region is damaged"},
    [SONDE_REC_NODE] = {sizeof(struct sonde_rec_node), check_node,
                        "a call path is damaged or too deep"},
    [SONDE_REC_THREAD] = {sizeof(struct sonde_rec_thread), check_thread, "a thread is damaged"},
    [SONDE_REC_COMM] = {sizeof(struct sonde_rec_comm), check_comm, "a communicator is damaged"},
    [SONDE_REC_COMM_NAME] = {sizeof(struct sonde_rec_comm_name), check_comm_name,
                             "a communicator's name is damaged"},
    [SONDE_REC_SAMPLING] = {sizeof(struct sonde_rec_sampling), check_sampling,
                            "the rate of sampling is damaged"},
    [SONDE_REC_LIFE] = {sizeof(struct sonde_rec_life), check_life, "a thread's times are damaged"},
    [SONDE_REC_OPENMP_SITE] = {sizeof(struct sonde_rec_openmp_site), check_site,
                               "the place of an OpenMP construct is damaged"},
    [SONDE_REC_FUNCTION_SITE] = {sizeof(struct sonde_rec_function_site), check_function_site,
                                 "the place of a function is damaged"},
    [SONDE_REC_DEVICE] = {sizeof(struct sonde_rec_device), check_device, "a device is damaged"},
    [SONDE_REC_DEVICE_STREAM] = {sizeof(struct sonde_rec_device_stream), check_device_stream,
                                 "a device's stream is damaged"},
    [SONDE_REC_DEVICE_SPACE] = {sizeof(struct sonde_rec_device_space), check_device_space,
                                "a memory space is damaged"},
    [SONDE_REC_DEVICE_DROPS] = {sizeof(struct sonde_rec_device_drops), check_device_drops,
                                "a count of lost device work is damaged"},
    [SONDE_REC_DEVICE_WORK] = {sizeof(struct sonde_rec_device_work), check_device_work,
                               "a count of device work is damaged"},
    [SONDE_REC_DEVICE_WAIT] = {sizeof(struct sonde_rec_device_wait), check_at_region,
                               "a wait for a device is damaged"},
    [SONDE_REC_FILE] = {sizeof(struct sonde_rec_file), check_file, "a file is damaged"},
    [SONDE_REC_FILE_SYSTEM] = {sizeof(struct sonde_rec_file_system), check_file_system,
                               "a file system is damaged"},
    [SONDE_REC_FILE_DATA] = {sizeof(struct sonde_rec_file_data), check_file_use,
                             "a count of reads or writes is damaged"},
    [SONDE_REC_FILE_CALLS] = {sizeof(struct sonde_rec_file_calls), check_file_use,
                              "a count of calls on a file is damaged"},
    [SONDE_REC_SAMPLES] = {sizeof(struct sonde_rec_samples), check_samples,
                           "a count of samples is damaged"},
    [SONDE_REC_CALLS] = {sizeof(struct sonde_rec_calls), check_calls,
                         "a count of calls is damaged"},
    [SONDE_REC_TRANSFERS] = {sizeof(struct sonde_rec_transfers), check_transfers,
                             "a count of transfers is damaged"},
    [SONDE_REC_COMPLETIONS] = {sizeof(struct sonde_rec_completions), check_completions,
                               "a count of completions is damaged"},
    [SONDE_REC_PEER] = {sizeof(struct sonde_rec_peer), check_peer,
                        "a count of messages is damaged"},
    [SONDE_REC_ALLOCATIONS] = {sizeof(struct sonde_rec_allocations), check_at_region,
                               "a count of allocations is damaged"},
    [SONDE_REC_EXCEPTIONS] = {sizeof(struct sonde_rec_exceptions), check_exceptions,
                              "a count of exceptions is damaged"},
    [SONDE_REC_EXCEPTION_GAPS] = {sizeof(struct sonde_rec_exceptions), check_exceptions,
                                  "a count of exceptions is damaged"},
    [SONDE_REC_SYNC] = {sizeof(struct sonde_rec_sync), check_at_region,
                        "a waiting time is damaged"},
};

static const char *entry_fault(struct seen *seen, const struct sonde_rec_entry *entry)
{
    if (entry->type >= SONDE_REC_FIRST_TALLY) {
        const struct sonde_rec_tally *tally = (const void *)entry;
        if (sonde_entry_size(entry) < sizeof *tally || !tally->thread ||
            tally->thread > seen->threads || tally->node > seen->nodes)
            return "a tally belongs to no known thread or call path";
    }
    if (entry->type >= SONDE_COUNT_OF(rules) || !rules[entry->type].check)
        return NULL;
    const struct rule *rule = &rules[entry->type];
    return sonde_entry_size(entry) >= rule->size && rule->check(seen, entry) ? NULL : rule->fault;
}

static const char *header_fault(const struct sonde_rec_header *header)
{
    if (header->state < SONDE_PROCESS_RUNNING || header->state > SONDE_PROCESS_SNAPSHOT)
        return "its state is unknown";
    if (!(header->seconds_per_tick >= 1e-15 && header->seconds_per_tick <= 1))
        return "its clock rate is impossible";
    if (header->world_size < 0 || header->world_size > SONDE_MAX_RANKS || header->rank < -1 ||
        header->rank >= (header->world_size ? header->world_size : SONDE_MAX_RANKS))
        return "its rank is impossible";
    return NULL;
}

const char *sonde_record_fault(const struct sonde_record *record)
{
    struct seen seen = {.header = record->header};
    const char *fault = header_fault(record->header);
    for (const struct sonde_rec_entry *entry = NULL;
         !fault && (entry = sonde_record_next(record, entry));)
        fault = entry_fault(&seen, entry);
    free(seen.tree);
    return fault;
}
