/* The regions of stretches, by name. They last as long as the process. */
#include "runtime/stretch_stack.h"

#include "base/lock.h"
#include "runtime/store.h"

#include <errno.h>
#include <string.h>

struct named {
    struct sonde_region region;
    size_t length;
    char name[];
};

static struct {
    struct sonde_lock lock;
    struct sonde_map by_hash; /* and by how many others with that hash came first */
    struct sonde_arena arena;
} names;

static bool is_named(const struct named *named, const char *name, size_t length,
                     enum sonde_region_kind kind)
{
    return named && named->region.kind == kind && named->length == length &&
           memcmp(named->name, name, length) == 0;
}

static const struct named *find_or_add(uint64_t hash, const char *name, size_t length,
                                       enum sonde_region_kind kind, size_t limit)
{
    uint64_t turn = 0;
    struct named *named;
    for (; (named = (void *)sonde_map_get(&names.by_hash, hash, turn)); turn++) {
        if (is_named(named, name, length, kind))
            return named;
    }
    if (names.by_hash.count >= limit ||
        !(named = sonde_arena_alloc(&names.arena, sizeof *named + length + 1)))
        return NULL;
    memcpy(named->name, name, length);
    named->length = length;
    named->region = (struct sonde_region){named->name, kind, SONDE_CLASS_WORK};
    return sonde_map_put(&names.by_hash, hash, turn, (uintptr_t)named) ? named : NULL;
}

static const struct named *find_shared(uint64_t hash, const char *name, size_t length,
                                       enum sonde_region_kind kind)
{
    static const char other[] = "other";
    sonde_lock(&names.lock);
    const struct named *named = find_or_add(hash, name, length, kind, SONDE_MAX_STRETCH_NAMES);
    bool is_surplus = !named && names.by_hash.count >= SONDE_MAX_STRETCH_NAMES;
    if (is_surplus) {
        hash = sonde_hash_bytes(kind, other, sizeof other - 1);
        named = find_or_add(hash, other, sizeof other - 1, kind, SIZE_MAX);
    }
    sonde_unlock(&names.lock);
    if (is_surplus)
        sonde_store_note("Regions and values beyond the first %d names are shown as \"%s\".",
                         SONDE_MAX_STRETCH_NAMES, other);
    return named;
}

const struct sonde_region *sonde_stretch_named_busy(const char *name, size_t length,
                                                    enum sonde_region_kind kind)
{
    length =
        name ? strnlen(name, length < SONDE_MAX_STRETCH_NAME ? length : SONDE_MAX_STRETCH_NAME) : 0;
    if (!length) {
        name = "(unnamed)";
        length = strlen(name);
    }
    /* Each thread remembers what it has looked up, so that threads do not queue for the lock. */
    struct sonde_thread *thread = sonde_local.thread;
    uint64_t hash = sonde_hash_bytes(kind, name, length);
    const struct named *named = (void *)sonde_map_get(&thread->memo, (uintptr_t)&names, hash);
    if (!is_named(named, name, length, kind)) {
        int saved_errno = errno;
        if ((named = find_shared(hash, name, length, kind)))
            sonde_thread_remember(thread, (uintptr_t)&names, hash, (uintptr_t)named);
        errno = saved_errno;
    }
    return named ? &named->region : NULL;
}

const struct sonde_region *sonde_stretch_named_by(const char *name, size_t length,
                                                  enum sonde_region_kind kind)
{
    enum sonde_guard guard = sonde_guard_enter();
    const struct sonde_region *region =
        guard == SONDE_GUARD_BUSY ? NULL : sonde_stretch_named_busy(name, length, kind);
    sonde_guard_set(guard);
    return region;
}

const struct sonde_region *sonde_stretch_named(const char *name, enum sonde_region_kind kind)
{
    return sonde_stretch_named_by(name, SIZE_MAX, kind);
}

void sonde_stretch_names_unlock(void)
{
    /* Another thread may have been changing the map. Those who hold regions keep them. */
    if (names.lock.held) {
        names.by_hash = (struct sonde_map){0};
        names.arena = (struct sonde_arena){0};
    }
    sonde_unlock(&names.lock);
}
