#include "adapters/inject/ranges.h"

#include "base/lock.h"
#include "runtime/store.h"
#include "runtime/stretch.h"
#include "runtime/visit.h"

#include <pthread.h>
#include <string.h>

enum {
    MAX_OPEN_RANGES = 1024
};

static struct sonde_lock lock;
static struct range {
    const void *owner; /* NULL once another thread has ended it */
    uint64_t id;
    const struct sonde_region *region;
    pthread_t thread;
} ranges[MAX_OPEN_RANGES]; /* the oldest first */
static size_t range_count;

void sonde_ranges_forget(void)
{
    range_count = 0;
    sonde_unlock(&lock);
}

static const struct sonde_region *remove_at(size_t place)
{
    const struct sonde_region *region = ranges[place].region;
    memmove(&ranges[place], &ranges[place + 1], (--range_count - place) * sizeof *ranges);
    return region;
}

/* The region of the range if it is this thread's, which then forgets it; else NULL. */
static const struct sonde_region *take(const void *owner, uint64_t id)
{
    for (size_t i = range_count; i-- > 0;) {
        if (ranges[i].owner != owner || ranges[i].id != id)
            continue;
        if (pthread_equal(ranges[i].thread, pthread_self()))
            return remove_at(i);
        if (!owner)
            continue;
        ranges[i].owner = NULL;
        ranges[i].id = 0;
        sonde_store_note("A range ended on another thread than its own, and its time is too long: "
                         "it lasted until its own thread started a range or ended");
        break;
    }
    return NULL;
}

/* Returns whether there was such a range of this thread's. */
static bool end(const void *owner, uint64_t id)
{
    if (sonde_local.guard == SONDE_GUARD_BUSY)
        return false;
    struct sonde_visit visit = sonde_visit_lock(&lock);
    const struct sonde_region *region = take(owner, id);
    sonde_visit_unlock(&lock, visit);
    sonde_stretch_end(region);
    return region;
}

static bool keep(struct range range)
{
    struct sonde_visit visit = sonde_visit_begin();
    sonde_lock(&lock);
    bool has_room = range_count < MAX_OPEN_RANGES;
    if (has_room)
        ranges[range_count++] = range;
    sonde_unlock(&lock);
    if (!has_room)
        sonde_store_note("Ranges that started while %d others were open are not counted",
                         MAX_OPEN_RANGES);
    sonde_visit_end(visit);
    return has_room;
}

void sonde_range_start(const void *owner, uint64_t id, const struct sonde_region *region,
                       struct sonde_frame from)
{
    if (!region || sonde_local.guard == SONDE_GUARD_BUSY)
        return;
    while (end(NULL, 0)) {
    }
    if (keep((struct range){owner, id, region, pthread_self()}))
        sonde_stretch_begin(region, from);
}

void sonde_range_end(const void *owner, uint64_t id)
{
    end(owner, id);
}
