#include "analysis/devices.h"

#include "base/alloc.h"
#include "record/reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct reading {
    struct sonde_devices *devices;
    uint64_t dropped[SONDE_MODEL_COUNT];
    uint64_t untimed; /* work on streams that has no time */
    bool timed, estimated;
};

const char *sonde_device_model_name(unsigned model)
{
    static const char *const names[SONDE_MODEL_COUNT] = {
        [SONDE_MODEL_OPENCL] = "OpenCL",   [SONDE_MODEL_CUDA] = "CUDA",
        [SONDE_MODEL_HIP] = "HIP",         [SONDE_MODEL_KOKKOS] = "Kokkos",
        [SONDE_MODEL_OPENACC] = "OpenACC", [SONDE_MODEL_OPENMP] = "OpenMP"};
    return model < SONDE_MODEL_COUNT ? names[model] : NULL;
}

static double seconds(uint64_t ns)
{
    return (double)ns * 1e-9;
}

bool sonde_tally_device_work(const struct sonde_tally *tally, struct sonde_device_work *work)
{
    const struct sonde_rec_device_work *entry =
        sonde_tally_as(tally, (enum sonde_rec_type)SONDE_REC_DEVICE_WORK, sizeof *entry);
    if (!entry || !entry->count)
        return false;
    uint64_t key = entry->tally.key;
    unsigned type = sonde_work_key_type(key);
    bool timed = entry->inverted_min_ns != 0;
    *work = (struct sonde_device_work){
        .at = *tally,
        .type = type,
        .place = sonde_work_key_place(key),
        .sum = {.calls = entry->count,
                .bytes_sent = type == SONDE_WORK_TO_DEVICE ? entry->bytes : 0,
                .bytes_received = type == SONDE_WORK_TO_HOST ? entry->bytes : 0,
                .time = seconds(entry->ns),
                .min = timed ? seconds(~entry->inverted_min_ns) : 0,
                .max = seconds(entry->max_ns),
                .timed = timed,
                .estimated = timed && entry->untimed},
        .bytes = entry->bytes,
        .untimed = entry->untimed,
        .geometry = entry->geometry,
        .geometry_varies = entry->other_geometries != 0};
    uint32_t launcher = sonde_work_key_thread(key);
    work->at.thread = tally->process->first_thread + (launcher ? launcher - 1 : 0);
    return true;
}

static const char *text_or_null(struct reading *reading, const char *text)
{
    return sonde_pool_text(&reading->devices->pool, *text ? text : NULL);
}

static void add_device(struct reading *reading, struct sonde_process_devices *own,
                       const struct sonde_rec_device *entry)
{
    bool is_current = entry->generation == own->process->header.generation;
    own->devices = sonde_grow(own->devices, own->device_count, sizeof *own->devices);
    own->devices[own->device_count++] = (struct sonde_device){
        .model = entry->model,
        .number = entry->number,
        .name = text_or_null(reading, entry->text),
        .unique_id = text_or_null(reading, entry->text + strlen(entry->text) + 1),
        .busy = is_current ? seconds(entry->busy_ns) : 0,
        .estimated = is_current && entry->unsure_ns};
    reading->estimated |= is_current && entry->unsure_ns;
}

static void add_place(struct sonde_device_place **places, size_t *count,
                      struct sonde_device_place place)
{
    *places = sonde_grow(*places, *count, sizeof place);
    (*places)[(*count)++] = place;
}

static void read_entry(struct reading *reading, struct sonde_process_devices *own,
                       const void *entry)
{
    const struct sonde_rec_device_stream *stream = entry;
    const struct sonde_rec_device_space *space = entry;
    const struct sonde_rec_device_drops *drops = entry;
    switch (((const struct sonde_rec_entry *)entry)->type) {
    case SONDE_REC_DEVICE:
        add_device(reading, own, entry);
        break;
    case SONDE_REC_DEVICE_STREAM:
        own->devices[stream->device].stream_count++;
        add_place(&own->streams, &own->stream_count,
                  (struct sonde_device_place){own->devices[stream->device].model, stream->device,
                                              .number = stream->number});
        break;
    case SONDE_REC_DEVICE_SPACE:
        add_place(&own->spaces, &own->space_count,
                  (struct sonde_device_place){
                      space->model, space->device, .name = text_or_null(reading, space->name),
                      .peak_bytes = space->generation == own->process->header.generation
                                        ? space->peak_bytes
                                        : space->bytes});
        break;
    case SONDE_REC_DEVICE_DROPS:
        reading->dropped[drops->model < SONDE_MODEL_COUNT ? drops->model : 0] += drops->records;
        break;
    default:
        break;
    }
}

static void add_process(struct reading *reading, const struct sonde_process *process)
{
    struct sonde_devices *devices = reading->devices;
    struct sonde_process_devices *own =
        &devices->processes[sonde_map_get(&devices->indexes, (uintptr_t)process, 0) - 1];
    own->devices = sonde_grow(NULL, own->device_count++, sizeof *own->devices);
    add_place(&own->streams, &own->stream_count, (struct sonde_device_place){0});
    add_place(&own->spaces, &own->space_count, (struct sonde_device_place){0});
    struct sonde_record record = {.header = process->copy};
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(&record, entry));)
        read_entry(reading, own, entry);
}

static void add_time(double *sum, double time)
{
    *sum = isnan(*sum) ? time : *sum + time;
}

static bool is_wait(const struct sonde_run *run, uint32_t node)
{
    const struct sonde_function *function = sonde_node_function(run, node);
    return function->kind == SONDE_KIND_DEVICE_API && function->call_class == SONDE_CLASS_WAIT;
}

/* One model's wait may be made of another's. */
static bool is_within_wait(const struct sonde_run *run, uint32_t node)
{
    do
        node = run->nodes[node].enclosing;
    while (node && !is_wait(run, node));
    return node;
}

static void add_work(struct reading *reading, struct sonde_process_devices *own,
                     const struct sonde_device_work *work)
{
    bool is_transfer = sonde_work_is_transfer(work->type);
    if (work->sum.timed && work->type == SONDE_WORK_KERNEL)
        add_time(&own->kernels, work->sum.time);
    if (work->sum.timed && is_transfer)
        add_time(&own->transfers, work->sum.time);
    own->transfer_bytes += is_transfer ? work->bytes : 0;
    reading->timed |= work->sum.timed;
    reading->untimed += work->type != SONDE_WORK_ALLOCATION && work->place ? work->untimed : 0;
}

static void add_tally(struct reading *reading, const struct sonde_run *run,
                      const struct sonde_tally *tally)
{
    struct sonde_process_devices *own =
        (struct sonde_process_devices *)sonde_devices_of(reading->devices, tally->process);
    struct sonde_device_work work;
    struct sonde_calls calls;
    if (sonde_tally_device_work(tally, &work))
        add_work(reading, own, &work);
    if (sonde_node_function(run, tally->node)->kind != SONDE_KIND_DEVICE_API ||
        is_within_wait(run, tally->node))
        return;
    const struct sonde_rec_device_wait *wait =
        sonde_tally_as(tally, (enum sonde_rec_type)SONDE_REC_DEVICE_WAIT, sizeof *wait);
    if (sonde_tally_calls(tally, &calls))
        add_time(&own->waiting, is_wait(run, tally->node) ? calls.time : 0);
    else if (wait)
        add_time(&own->waiting, sonde_tally_seconds(tally, wait->ticks));
}

static void add_rank(void *context, const struct sonde_rank_data *data)
{
    struct reading *reading = context;
    for (const struct sonde_process *p = data->rank->process; p; p = p->next)
        add_process(reading, p);
    for (size_t i = 0; i < data->tally_count; i++)
        add_tally(reading, data->run, &data->tallies[i]);
    struct sonde_process_devices *first =
        (struct sonde_process_devices *)sonde_devices_of(reading->devices, data->rank->process);
    for (size_t i = 0; i < data->open_call_count; i++) {
        const struct sonde_open_call *call = &data->open_calls[i];
        if (is_wait(data->run, call->node))
            add_time(&first->waiting, call->time);
    }
}

static void warn(struct sonde_run *run, const struct reading *reading)
{
    for (unsigned model = 0; model < SONDE_MODEL_COUNT; model++) {
        if (reading->dropped[model])
            sonde_run_warn(run,
                           "%" PRIu64 " of the records of %s work are missing: they were dropped, "
                           "or the work had not ended at exit",
                           reading->dropped[model],
                           model ? sonde_device_model_name(model) : "device");
    }
    if (reading->timed && reading->untimed)
        sonde_run_warn(run,
                       "%" PRIu64 " of the kernels and transfers were counted but not timed, so "
                       "device times are too low",
                       reading->untimed);
    if (reading->estimated)
        sonde_run_warn(run, "some device work was reported too late to tell what it overlapped, "
                            "so busy time may be too high");
}

static bool uses_devices(const struct sonde_run *run)
{
    for (size_t i = 0; i < run->function_count; i++) {
        if (run->functions[i].kind == SONDE_KIND_DEVICE ||
            run->functions[i].kind == SONDE_KIND_DEVICE_API)
            return true;
    }
    return false;
}

bool sonde_devices_read(struct sonde_run *run, struct sonde_devices *devices,
                        struct sonde_error *error)
{
    *devices = (struct sonde_devices){0};
    if (!uses_devices(run))
        return true;
    for (size_t i = 0; i < run->rank_count; i++) {
        for (const struct sonde_process *p = run->ranks[i].process; p; p = p->next) {
            devices->processes =
                sonde_grow(devices->processes, devices->count, sizeof *devices->processes);
            devices->processes[devices->count++] = (struct sonde_process_devices){
                .process = p, .kernels = NAN, .transfers = NAN, .waiting = NAN};
            sonde_map_set(&devices->indexes, (uintptr_t)p, 0, devices->count);
        }
    }
    struct reading reading = {.devices = devices};
    bool read = sonde_run_visit(run, add_rank, &reading, error);
    warn(run, &reading);
    return read;
}

bool sonde_devices_warn(struct sonde_run *run, struct sonde_error *error)
{
    struct sonde_devices devices;
    bool read = sonde_devices_read(run, &devices, error);
    sonde_devices_free(&devices);
    return read;
}

const struct sonde_process_devices *sonde_devices_of(const struct sonde_devices *devices,
                                                     const struct sonde_process *process)
{
    size_t number = sonde_map_get(&devices->indexes, (uintptr_t)process, 0);
    return number ? &devices->processes[number - 1] : NULL;
}

void sonde_devices_free(struct sonde_devices *devices)
{
    for (size_t i = 0; i < devices->count; i++) {
        free(devices->processes[i].devices);
        free(devices->processes[i].streams);
        free(devices->processes[i].spaces);
    }
    free(devices->processes);
    sonde_map_free(&devices->indexes);
    sonde_pool_free(&devices->pool);
}
