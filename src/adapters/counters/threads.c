/* Reads the counters of each thread, and charges every rise to one node. */
#include "adapters/counters/core.h"

#include "base/lock.h"
#include "runtime/store.h"

#include <string.h>

enum {
    MAX_SOURCES = 8,
    MAX_SLOTS = 128
};

struct slot {
    struct sonde_baseline baseline;
    union sonde_counter_raw waiting;   /* for the next sample to give it a path */
    union sonde_counter_raw *unplaced; /* the cell of node 0 */
};

/* The lock keeps the thread apart from another that reads its counters from outside. */
struct sonde_thread_counters {
    struct sonde_lock lock;
    struct sonde_thread *thread;
    bool is_sampled;
    void *states[MAX_SOURCES];
    uint64_t epochs[MAX_SOURCES];
    struct slot slots[MAX_SLOTS];
};

static struct shared {
    const struct sonde_counter_source *sources[MAX_SOURCES];
    atomic_bool dropped[MAX_SOURCES];
    size_t source_count;
    struct sonde_lock slot_lock;
    uint32_t slot_count;
    atomic_bool paused;
    _Atomic uint64_t epoch; /* a rise counts only between two readings of one epoch */
} shared;

void sonde_thread_counters_use(const struct sonde_counter_source *source)
{
    if (shared.source_count < MAX_SOURCES)
        shared.sources[shared.source_count++] = source;
}

bool sonde_thread_counters_are_used(void)
{
    return shared.source_count > 0;
}

static struct slot *slot_of(struct sonde_thread_counters *part, struct sonde_counter *counter)
{
    if (!__atomic_load_n(&counter->thread_slot, __ATOMIC_ACQUIRE)) {
        sonde_lock(&shared.slot_lock);
        if (!counter->thread_slot)
            __atomic_store_n(&counter->thread_slot, ++shared.slot_count, __ATOMIC_RELEASE);
        sonde_unlock(&shared.slot_lock);
    }
    if (counter->thread_slot <= MAX_SLOTS)
        return &part->slots[counter->thread_slot - 1];
    sonde_counter_fail(counter, "a thread has at most 128 counters");
    return NULL;
}

static void add(const struct sonde_counter *counter, union sonde_counter_raw *sum,
                union sonde_counter_raw amount)
{
    if (counter->entry->flags & SONDE_COUNTER_REAL)
        sum->real += amount.real;
    else
        sum->integer += amount.integer;
}

/* The tallies of a thread that has not yet heard of a reset are about to be cleared. */
static void charge(struct sonde_thread *thread, struct sonde_counter *counter, struct slot *slot,
                   uint32_t node, union sonde_counter_raw amount)
{
    if (!amount.integer)
        return;
    if (!slot->unplaced || thread->live->generation != sonde_store_header()->generation)
        sonde_counter_add_uncharged(counter, amount);
    else
        add(counter, node ? sonde_counter_cell(thread, counter, node) : slot->unplaced, amount);
}

/* What rises between calls has no path of its own. It waits for the next sample between calls, so
 * that each path gets its share however often the program calls. */
void sonde_thread_counters_put(const struct sonde_counter_reading *reading,
                               struct sonde_counter *counter, union sonde_counter_raw raw)
{
    struct sonde_thread *thread = reading->part->thread;
    struct slot *slot = slot_of(reading->part, counter);
    if (!slot)
        return;
    if (!slot->unplaced && reading->occasion != SONDE_FROM_OUTSIDE)
        slot->unplaced = sonde_counter_cell(thread, counter, 0);
    union sonde_counter_raw rise;
    if (!sonde_counter_advance(counter, &slot->baseline, raw, &rise) || !reading->counts) {
        slot->waiting.integer = 0;
        return;
    }
    bool is_at_call = reading->occasion == SONDE_AT_CALL;
    bool is_at_sample = reading->occasion == SONDE_AT_SAMPLE;
    if (is_at_call && !reading->node && reading->part->is_sampled &&
        reading->source->reads_in_handler) {
        add(counter, &slot->waiting, rise);
        return;
    }
    charge(thread, counter, slot, reading->node, rise);
    if (is_at_call || (is_at_sample && thread->scope != thread->scopes))
        return;
    charge(thread, counter, slot, is_at_sample ? reading->node : 0, slot->waiting);
    slot->waiting.integer = 0;
}

static bool can_read(const struct sonde_counter_source *source, enum sonde_occasion occasion)
{
    return (occasion != SONDE_AT_SAMPLE || source->reads_in_handler) &&
           (occasion != SONDE_FROM_OUTSIDE || source->reads_from_outside);
}

void sonde_thread_counters_read(struct sonde_thread *thread, uint32_t node,
                                enum sonde_occasion occasion)
{
    struct sonde_thread_counters *part =
        __atomic_load_n(&thread->parts[SONDE_PART_COUNTERS], __ATOMIC_ACQUIRE);
    if (!part || shared.paused)
        return;
    struct sonde_counter_reading reading = {.ticks = sonde_counter_ticks(),
                                            .recording = true,
                                            .part = part,
                                            .node = node,
                                            .occasion = occasion};
    sonde_lock(&part->lock);
    uint64_t epoch = shared.epoch;
    part->is_sampled |= occasion == SONDE_AT_SAMPLE;
    for (size_t i = 0; i < shared.source_count && !shared.paused; i++) {
        reading.source = shared.sources[i];
        if (!part->states[i] || shared.dropped[i] || !can_read(reading.source, occasion))
            continue;
        reading.counts = part->epochs[i] == epoch;
        part->epochs[i] = epoch;
        reading.source->thread_read(part->states[i], &reading);
    }
    sonde_unlock(&part->lock);
}

void sonde_thread_counters_start(struct sonde_thread *thread)
{
    if (!shared.source_count)
        return;
    struct sonde_thread_counters *part = thread->parts[SONDE_PART_COUNTERS];
    if (!part && !(part = sonde_arena_alloc(&thread->arena, sizeof *part)))
        return;
    sonde_lock(&part->lock);
    part->thread = thread;
    part->is_sampled = false;
    memset(part->slots, 0, sizeof part->slots);
    for (size_t i = 0; i < shared.source_count; i++) {
        part->states[i] = shared.dropped[i] ? NULL : shared.sources[i]->thread_open();
        part->epochs[i] = UINT64_MAX;
    }
    sonde_unlock(&part->lock);
    __atomic_store_n(&thread->parts[SONDE_PART_COUNTERS], part, __ATOMIC_RELEASE);
    sonde_thread_counters_read(thread, 0, SONDE_AT_MOMENT);
}

void sonde_thread_counters_end(struct sonde_thread *thread)
{
    struct sonde_thread_counters *part = thread->parts[SONDE_PART_COUNTERS];
    if (!part)
        return;
    sonde_thread_counters_read(thread, 0, SONDE_AT_MOMENT);
    sonde_lock(&part->lock);
    for (size_t i = 0; i < shared.source_count; i++) {
        if (part->states[i] && !shared.dropped[i] && shared.sources[i]->thread_close)
            shared.sources[i]->thread_close(part->states[i]);
        part->states[i] = NULL;
    }
    sonde_unlock(&part->lock);
}

void sonde_thread_counters_settle(void)
{
    if (!shared.source_count)
        return;
    for (struct sonde_thread *thread = sonde_threads_all(); thread; thread = thread->next) {
        if (thread == sonde_local.thread)
            sonde_thread_counters_read(thread, thread->scope->node, SONDE_AT_MOMENT);
        else
            sonde_thread_counters_read(thread, 0, SONDE_FROM_OUTSIDE);
    }
}

void sonde_thread_counters_drop(const struct sonde_counter_source *source)
{
    for (size_t i = 0; i < shared.source_count; i++) {
        if (shared.sources[i] == source)
            shared.dropped[i] = true;
    }
    for (struct sonde_thread *thread = sonde_threads_all(); thread; thread = thread->next) {
        struct sonde_thread_counters *part =
            __atomic_load_n(&thread->parts[SONDE_PART_COUNTERS], __ATOMIC_ACQUIRE);
        if (part) {
            sonde_lock(&part->lock);
            sonde_unlock(&part->lock);
        }
    }
}

void sonde_thread_counters_restart(bool paused)
{
    shared.epoch++;
    shared.paused = paused;
}

void sonde_thread_counters_forget(void)
{
    memset(&shared, 0, sizeof shared);
}
