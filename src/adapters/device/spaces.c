/* Memory spaces, with the bytes that each holds. */
#include "adapters/device/model.h"
#include "base/map.h"
#include "runtime/store.h"
#include "runtime/visit.h"

#include <string.h>

static struct spaces {
    struct sonde_lock lock;
    struct sonde_map by_name;     /* ids, by a hash of model, device and name */
    struct sonde_map by_id;       /* entries */
    struct sonde_map allocations; /* bytes, by space and address */
    uint32_t count;
} spaces;

static uint32_t add_space(enum sonde_device_model model, uint32_t device, const char *name,
                          size_t length)
{
    uint32_t id = 0;
    struct sonde_rec_device_space *entry = sonde_store_begin(
        (enum sonde_rec_type)SONDE_REC_DEVICE_SPACE, sizeof *entry + length + 1, &id);
    if (!entry)
        return 0;
    entry->id = spaces.count = id;
    entry->model = model;
    entry->device = sonde_device_is_known(device) ? device : 0;
    memcpy(entry->name, name, length);
    sonde_store_commit();
    sonde_map_put(&spaces.by_id, id, 0, (uintptr_t)entry);
    return id;
}

uint32_t sonde_device_space(enum sonde_device_model model, uint32_t device, const char *name)
{
    size_t length = strnlen(name, SONDE_DEVICE_MAX_TEXT);
    uint64_t key = sonde_hash_bytes(sonde_hash_add(model, device), name, length);
    struct sonde_visit visit = sonde_visit_lock(&spaces.lock);
    uint32_t id = (uint32_t)sonde_map_get(&spaces.by_name, key, 0);
    if (!id && spaces.count < SONDE_MAX_DEVICE_PLACES &&
        (id = add_space(model, device, name, length)))
        sonde_map_put(&spaces.by_name, key, 0, id);
    sonde_visit_unlock(&spaces.lock, visit);
    return id;
}

bool sonde_device_hold(uint32_t space, uint64_t address, uint64_t bytes)
{
    sonde_lock(&spaces.lock);
    struct sonde_rec_device_space *entry = (void *)sonde_map_get(&spaces.by_id, space, 0);
    if (entry) {
        /* An address that comes again was freed unseen. */
        entry->bytes -= sonde_map_remove(&spaces.allocations, space, address);
        if (bytes && sonde_map_put(&spaces.allocations, space, address, bytes))
            entry->bytes += bytes;
        uint64_t generation = sonde_store_header()->generation;
        if (entry->bytes > entry->peak_bytes || entry->generation != generation)
            entry->peak_bytes = entry->bytes;
        entry->generation = generation;
    }
    sonde_unlock(&spaces.lock);
    return entry;
}

void sonde_device_free(uint32_t space, uint64_t address)
{
    struct sonde_visit visit = sonde_visit_lock(&spaces.lock);
    struct sonde_rec_device_space *entry = (void *)sonde_map_get(&spaces.by_id, space, 0);
    if (entry)
        entry->bytes -= sonde_map_remove(&spaces.allocations, space, address);
    sonde_visit_unlock(&spaces.lock, visit);
}

void sonde_device_forget_spaces(void)
{
    spaces = (struct spaces){0};
}
