/* Regions for names that are known only at run time. */
#include "adapters/device/model.h"
#include "base/arena.h"
#include "base/lock.h"
#include "base/map.h"
#include "runtime/local.h"
#include "runtime/store.h"

#include <string.h>

enum {
    MAX_NAMES = 20000,
    MAX_NAME_LENGTH = 8000 /* templates make longer ones */
};

static struct names {
    struct sonde_lock lock;
    struct sonde_map regions; /* by the name's hash, and its length, kind and class */
    struct sonde_arena arena;
} names;

void sonde_device_forget_names(void)
{
    names = (struct names){0}; /* the regions stay, since adapters may hold them */
}

static const struct sonde_region *intern(struct sonde_region wanted)
{
    size_t length = strnlen(wanted.name, MAX_NAME_LENGTH);
    uint64_t hash = sonde_hash_bytes(0, wanted.name, length);
    uint64_t traits = length << 16 | wanted.kind << 8 | wanted.call_class;
    struct sonde_region *region = (void *)sonde_map_get(&names.regions, hash, traits);
    if (region || names.regions.count >= MAX_NAMES)
        return region;
    region = sonde_arena_alloc(&names.arena, sizeof *region + length + 1);
    if (!region || !sonde_map_put(&names.regions, hash, traits, (uintptr_t)region))
        return NULL;
    *region = wanted;
    region->name = memcpy(region + 1, wanted.name, length);
    return region;
}

static const struct sonde_region *shared_region(enum sonde_region_kind kind)
{
    static struct sonde_region others[SONDE_KIND_COUNT];
    if (!others[kind].name) {
        others[kind] = (struct sonde_region){"(other names)", kind, SONDE_CLASS_OTHER};
        sonde_store_note("Kernels and labels had more than %d names; the rest are shown together "
                         "as (other names)",
                         MAX_NAMES);
    }
    return &others[kind];
}

const struct sonde_region *sonde_device_region(const char *name, enum sonde_region_kind kind,
                                               enum sonde_class call_class)
{
    enum sonde_guard guard = sonde_guard_enter();
    sonde_lock(&names.lock);
    const struct sonde_region *region =
        intern((struct sonde_region){name && *name ? name : "(unnamed)", kind, call_class});
    if (!region)
        region = shared_region(kind);
    sonde_unlock(&names.lock);
    sonde_guard_set(guard);
    return region;
}
