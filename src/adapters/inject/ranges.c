#include "adapters/inject/ranges.h"

#include "base/lock.h"
#include "runtime/call.h"
#include "runtime/store.h"

#include <errno.h>
#include <pthread.h>

struct range {
    const struct sonde_region *region;
    uint64_t start; /* active time */
};

static struct sonde_lock lock;
static struct sonde_map regions, starts; /* of the open ranges; a start is kept plus one */

static uint64_t active_now(void)
{
    return sonde_rec_active_ticks(sonde_store_header(), sonde_clock_ticks());
}

/* Another thread of the parent may have been changing them. */
static void forget(void)
{
    regions = starts = (struct sonde_map){0};
    sonde_unlock(&lock);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget);
}

static bool put(const void *owner, uint64_t id, struct range range)
{
    sonde_lock(&lock);
    bool kept = starts.count < SONDE_MAX_OPEN_RANGES &&
                sonde_map_put(&starts, (uintptr_t)owner, id, range.start + 1) &&
                sonde_map_put(&regions, (uintptr_t)owner, id, (uintptr_t)range.region);
    sonde_unlock(&lock);
    return kept;
}

static struct range take(const void *owner, uint64_t id)
{
    sonde_lock(&lock);
    struct range range = {(const void *)sonde_map_remove(&regions, (uintptr_t)owner, id),
                          sonde_map_remove(&starts, (uintptr_t)owner, id) - 1};
    sonde_unlock(&lock);
    return range;
}

static void count(struct range range)
{
    uint64_t end = active_now();
    uint64_t reset = sonde_store_header()->reset_at;
    uint64_t start = range.start > reset ? range.start : reset;
    uint64_t ticks = end > start ? end - start : 0;
    struct sonde_thread *thread = sonde_thread_attend();
    uint32_t node = thread && (ticks || !thread->paused) ? sonde_tree_call(0, range.region) : 0;
    struct sonde_path *path = node ? sonde_path_of_node(thread, node, range.region) : NULL;
    if (!path)
        return;
    sonde_tally_extremes(&path->calls->inverted_min, &path->calls->max, ticks);
    path->calls->ticks += ticks;
    path->calls->calls++;
}

void sonde_range_start(const void *owner, uint64_t id, const struct sonde_region *region)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    enum sonde_guard guard = sonde_guard_enter();
    if (region && guard != SONDE_GUARD_BUSY) {
        pthread_once(&once, watch_forks);
        if (!put(owner, id, (struct range){region, active_now()}))
            sonde_store_note("Ranges that started while %d others were open are not counted",
                             SONDE_MAX_OPEN_RANGES);
    }
    sonde_guard_set(guard);
    errno = saved_errno;
}

void sonde_range_end(const void *owner, uint64_t id)
{
    int saved_errno = errno;
    enum sonde_guard guard = sonde_guard_enter();
    struct range range = guard == SONDE_GUARD_BUSY ? (struct range){0} : take(owner, id);
    if (range.region)
        count(range);
    sonde_guard_set(guard);
    errno = saved_errno;
}
