/* Devices with their clocks and busy times, and their streams. */
#include "adapters/device/busy.h"
#include "adapters/device/model.h"
#include "base/map.h"
#include "base/pages.h"
#include "runtime/clock.h"
#include "runtime/store.h"
#include "runtime/visit.h"

#include <string.h>

enum {
    BUSY_SPANS = 1 << 16,
    CLOCK_LIFE_NS = 50 * 1000 * 1000 /* after which drift may outweigh a reading's precision */
};

struct device {
    struct sonde_rec_device *entry;
    uint64_t clock_ns, clock_ticks; /* one instant, by both clocks */
    bool clock_is_set;
    struct sonde_busy busy;
    struct sonde_busy_span spans[BUSY_SPANS];
};

/* The first word of a key in `places.known`. */
enum index {
    DEVICE_BY_NUMBER = 1,
    DEVICE_BY_ID,
    DEVICE_BY_STREAM,
    STREAM_BY_NUMBER
};

static struct places {
    struct sonde_lock lock;
    struct sonde_map known;
    uint32_t streams;
} places;

static uint64_t known(enum index index, uint64_t key)
{
    return sonde_map_get(&places.known, index, key);
}

static uint32_t add_device(enum sonde_device_model model, uint32_t number, const char *name,
                           const char *unique_id)
{
    size_t name_length = strnlen(name, SONDE_DEVICE_MAX_TEXT);
    size_t id_length = strnlen(unique_id, SONDE_DEVICE_MAX_TEXT);
    uint32_t id = 0;
    struct device *device = sonde_pages_alloc(sizeof *device);
    struct sonde_rec_device *entry =
        device ? sonde_store_begin((enum sonde_rec_type)SONDE_REC_DEVICE,
                                   sizeof *entry + name_length + id_length + 2, &id)
               : NULL;
    if (!entry) {
        sonde_pages_free(device, sizeof *device);
        return 0;
    }
    const struct sonde_rec_header *header = sonde_store_header();
    entry->id = id;
    entry->model = model;
    entry->number = number;
    entry->generation = header->generation;
    memcpy(entry->text, name, name_length);
    memcpy(entry->text + name_length + 1, unique_id, id_length);
    sonde_store_commit();

    device->entry = entry;
    device->busy = (struct sonde_busy){.spans = device->spans, .capacity = BUSY_SPANS};
    sonde_map_put(&places.known, DEVICE_BY_ID, id, (uintptr_t)device);
    return id;
}

uint32_t sonde_device(enum sonde_device_model model, uint32_t number, const char *name,
                      const char *unique_id)
{
    struct sonde_visit visit = sonde_visit_lock(&places.lock);
    uint64_t key = (uint64_t)model << 32 | number;
    uint32_t id = (uint32_t)known(DEVICE_BY_NUMBER, key);
    if (!id && (id = add_device(model, number, name ? name : "", unique_id ? unique_id : "")))
        sonde_map_put(&places.known, DEVICE_BY_NUMBER, key, id);
    sonde_visit_unlock(&places.lock, visit);
    return id;
}

bool sonde_device_is_known(uint32_t device)
{
    sonde_lock(&places.lock);
    bool is_known = known(DEVICE_BY_ID, device);
    sonde_unlock(&places.lock);
    return is_known;
}

static uint32_t add_stream(const struct device *device, uint32_t number)
{
    uint32_t id = 0;
    struct sonde_rec_device_stream *entry =
        sonde_store_begin((enum sonde_rec_type)SONDE_REC_DEVICE_STREAM, sizeof *entry, &id);
    if (!entry)
        return 0;
    entry->id = places.streams = id;
    entry->device = device->entry->id;
    entry->number = number;
    sonde_store_commit();
    sonde_map_put(&places.known, DEVICE_BY_STREAM, id, (uintptr_t)device);
    return id;
}

uint32_t sonde_device_stream(uint32_t device, uint32_t number)
{
    struct sonde_visit visit = sonde_visit_lock(&places.lock);
    const struct device *owner = (void *)known(DEVICE_BY_ID, device);
    uint64_t key = (uint64_t)device << 32 | number;
    uint32_t id = (uint32_t)known(STREAM_BY_NUMBER, key);
    if (!id && places.streams >= SONDE_MAX_DEVICE_PLACES) {
        number = SONDE_OTHER_STREAMS;
        key |= number;
        id = (uint32_t)known(STREAM_BY_NUMBER, key);
    }
    if (!id && owner && (id = add_stream(owner, number)))
        sonde_map_put(&places.known, STREAM_BY_NUMBER, key, id);
    sonde_visit_unlock(&places.lock, visit);
    return id;
}

static uint64_t ticks_at(const struct device *device, uint64_t ns)
{
    const struct sonde_rec_header *header = sonde_store_header();
    uint64_t base_ns = device->clock_is_set ? device->clock_ns : header->start_monotonic_ns;
    uint64_t base_ticks = device->clock_is_set ? device->clock_ticks : header->start_ticks;
    double ticks = (double)(int64_t)(ns - base_ns) * 1e-9 / header->seconds_per_tick;
    return base_ticks + (uint64_t)(int64_t)ticks;
}

/* The device read `ns` no earlier than `ticks`. The reading that is latest by the host's clock is
 * thus the nearest to the truth, for as long as drift is small. */
static void bound_clock(struct device *device, uint64_t ns, uint64_t ticks)
{
    bool is_stale = !device->clock_is_set || (int64_t)(ns - device->clock_ns) > CLOCK_LIFE_NS;
    if (is_stale)
        sonde_clock_refresh(sonde_store_header());
    if (is_stale || ticks > ticks_at(device, ns)) {
        device->clock_ns = ns;
        device->clock_ticks = ticks;
        device->clock_is_set = true;
    }
}

static void add_busy_time(struct device *device, const struct sonde_work *work)
{
    struct sonde_rec_device *entry = device->entry;
    uint64_t generation = sonde_store_header()->generation;
    if (entry->generation != generation)
        device->busy = (struct sonde_busy){.spans = device->spans, .capacity = BUSY_SPANS};
    sonde_busy_add(&device->busy, work->start_ns, work->end_ns);
    entry->busy_ns = device->busy.total;
    entry->unsure_ns = device->busy.unsure;
    __atomic_store_n(&entry->generation, generation, __ATOMIC_RELEASE);
}

uint64_t sonde_device_occupy(const struct sonde_launch *launch, const struct sonde_work *work)
{
    uint64_t start = 0;
    sonde_lock(&places.lock);
    struct device *device = (void *)known(DEVICE_BY_STREAM, work->stream);
    if (device) {
        add_busy_time(device, work);
        if (work->queued_ns && launch->ticks)
            bound_clock(device, work->queued_ns, launch->ticks);
        uint64_t earliest = launch->ticks ? launch->ticks : sonde_store_header()->start_ticks;
        start = ticks_at(device, work->start_ns);
        start = (int64_t)(start - earliest) > 0 ? start : earliest;
    }
    sonde_unlock(&places.lock);
    return start;
}

void sonde_device_forget_places(void)
{
    places = (struct places){0};
}
