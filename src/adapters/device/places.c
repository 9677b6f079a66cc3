/* Devices with their clocks and busy times, their streams, and memory spaces. */
#include "adapters/device/busy.h"
#include "adapters/device/model.h"
#include "base/lock.h"
#include "base/map.h"
#include "base/pages.h"
#include "runtime/adapter.h"
#include "runtime/clock.h"
#include "runtime/local.h"
#include "runtime/store.h"

#include <errno.h>
#include <string.h>

enum {
    MAX_TEXT = 255,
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
    STREAM_BY_NUMBER,
    SPACE_BY_NAME,
    SPACE_BY_ID,
    DROPS_BY_MODEL
};

static struct places {
    struct sonde_lock lock;
    struct sonde_map known;
    struct sonde_map allocations; /* bytes, by space and address */
    uint32_t streams, spaces;
} places;

struct section {
    enum sonde_guard guard;
    int saved_errno;
};

static struct section enter(void)
{
    struct section section = {sonde_guard_enter(), errno};
    sonde_lock(&places.lock);
    return section;
}

static void leave(struct section section)
{
    sonde_unlock(&places.lock);
    errno = section.saved_errno;
    sonde_guard_set(section.guard);
}

static uint64_t known(enum index index, uint64_t key)
{
    return sonde_map_get(&places.known, index, key);
}

static void *begin_entry(enum sonde_device_rec_type type, size_t size, uint32_t *id)
{
    return sonde_store_begin((enum sonde_rec_type)type, size, id);
}

static uint32_t add_device(enum sonde_device_model model, uint32_t number, const char *name,
                           const char *unique_id)
{
    size_t name_length = strnlen(name, MAX_TEXT);
    size_t id_length = strnlen(unique_id, MAX_TEXT);
    uint32_t id = 0;
    struct device *device = sonde_pages_alloc(sizeof *device);
    struct sonde_rec_device *entry =
        device ? begin_entry(SONDE_REC_DEVICE, sizeof *entry + name_length + id_length + 2, &id)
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
    struct section section = enter();
    uint64_t key = (uint64_t)model << 32 | number;
    uint32_t id = (uint32_t)known(DEVICE_BY_NUMBER, key);
    if (!id && (id = add_device(model, number, name ? name : "", unique_id ? unique_id : "")))
        sonde_map_put(&places.known, DEVICE_BY_NUMBER, key, id);
    leave(section);
    return id;
}

static uint32_t add_stream(const struct device *device, uint32_t number)
{
    uint32_t id = 0;
    struct sonde_rec_device_stream *entry =
        begin_entry(SONDE_REC_DEVICE_STREAM, sizeof *entry, &id);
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
    struct section section = enter();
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
    leave(section);
    return id;
}

void sonde_device_set_clock(uint32_t device, uint64_t ns, uint64_t ticks)
{
    struct section section = enter();
    struct device *found = (void *)known(DEVICE_BY_ID, device);
    if (found) {
        sonde_clock_refresh(sonde_store_header());
        found->clock_ns = ns;
        found->clock_ticks = ticks;
        found->clock_is_set = true;
    }
    leave(section);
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

static uint32_t add_space(enum sonde_device_model model, uint32_t device, const char *name,
                          size_t length)
{
    uint32_t id = 0;
    struct sonde_rec_device_space *entry =
        begin_entry(SONDE_REC_DEVICE_SPACE, sizeof *entry + length + 1, &id);
    if (!entry)
        return 0;
    entry->id = places.spaces = id;
    entry->model = model;
    entry->device = known(DEVICE_BY_ID, device) ? device : 0;
    memcpy(entry->name, name, length);
    sonde_store_commit();
    sonde_map_put(&places.known, SPACE_BY_ID, id, (uintptr_t)entry);
    return id;
}

uint32_t sonde_device_space(enum sonde_device_model model, uint32_t device, const char *name)
{
    size_t length = strnlen(name, MAX_TEXT);
    uint64_t key = sonde_hash_bytes(sonde_hash_add(model, device), name, length);
    struct section section = enter();
    uint32_t id = (uint32_t)known(SPACE_BY_NAME, key);
    if (!id && places.spaces < SONDE_MAX_DEVICE_PLACES &&
        (id = add_space(model, device, name, length)))
        sonde_map_put(&places.known, SPACE_BY_NAME, key, id);
    leave(section);
    return id;
}

bool sonde_device_hold(uint32_t space, uint64_t address, uint64_t bytes)
{
    sonde_lock(&places.lock);
    struct sonde_rec_device_space *entry = (void *)known(SPACE_BY_ID, space);
    if (entry) {
        /* An address that comes again was freed unseen. */
        entry->bytes -= sonde_map_remove(&places.allocations, space, address);
        if (bytes && sonde_map_put(&places.allocations, space, address, bytes))
            entry->bytes += bytes;
        uint64_t generation = sonde_store_header()->generation;
        if (entry->bytes > entry->peak_bytes || entry->generation != generation)
            entry->peak_bytes = entry->bytes;
        entry->generation = generation;
    }
    sonde_unlock(&places.lock);
    return entry;
}

void sonde_device_free(uint32_t space, uint64_t address)
{
    struct section section = enter();
    struct sonde_rec_device_space *entry = (void *)known(SPACE_BY_ID, space);
    if (entry)
        entry->bytes -= sonde_map_remove(&places.allocations, space, address);
    leave(section);
}

void sonde_device_drop(enum sonde_device_model model, uint64_t records)
{
    if (!records)
        return;
    struct section section = enter();
    struct sonde_rec_device_drops *entry = (void *)known(DROPS_BY_MODEL, model);
    if (!entry && (entry = begin_entry(SONDE_REC_DEVICE_DROPS, sizeof *entry, NULL))) {
        entry->model = model;
        sonde_store_commit();
        sonde_map_put(&places.known, DROPS_BY_MODEL, model, (uintptr_t)entry);
    }
    if (entry)
        entry->records += records;
    leave(section);
}

static void forget(void)
{
    places = (struct places){0};
    sonde_device_forget_launches();
    sonde_device_forget_names();
}

const struct sonde_adapter sonde_device_adapter = {.forget = forget};
