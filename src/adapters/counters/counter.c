/* A process's counters: their definitions, totals and series. */
#include "adapters/counters/core.h"

#include "adapters/counters/series.h"
#include "base/lock.h"
#include "runtime/process.h"
#include "runtime/store.h"
#include "runtime/tally.h"

#include <math.h>
#include <string.h>

enum {
    MAX_COUNTERS = 16384,
    LONGEST_TEXT = 255,
    REMEMBERED_PAUSES = 256
};

struct sonde_cell_link {
    const union sonde_counter_raw *amount;
    const struct sonde_thread *thread;
    struct sonde_cell_link *next;
};

static struct counters {
    struct sonde_lock lock;
    struct sonde_arena arena;
    struct sonde_map by_key;
    struct sonde_counter *all;
    struct {
        uint64_t from, to;
    } pauses[REMEMBERED_PAUSES];
    uint64_t pause_count;
} counters;

/* Sources may call from threads of their own, whose guard is open. */
static enum sonde_guard lock_counters(void)
{
    enum sonde_guard guard = sonde_guard_enter();
    sonde_lock(&counters.lock);
    return guard;
}

static void unlock_counters(enum sonde_guard guard)
{
    sonde_unlock(&counters.lock);
    sonde_guard_set(guard);
}

static void set_flag(struct sonde_counter *counter, uint32_t flag)
{
    __atomic_fetch_or(&counter->entry->flags, flag, __ATOMIC_RELEASE);
}

static struct sonde_rec_counter *add_entry(const struct sonde_counter_info *info,
                                           const char *const texts[SONDE_COUNTER_TEXTS])
{
    size_t size = sizeof(struct sonde_rec_counter);
    for (size_t i = 0; i < SONDE_COUNTER_TEXTS; i++)
        size += strnlen(texts[i], LONGEST_TEXT) + 1;
    uint32_t id = 0;
    struct sonde_rec_counter *entry = sonde_store_begin(SONDE_REC_COUNTER, size, &id);
    if (!entry)
        return NULL;
    bool starts_at_zero = info->scope == SONDE_SCOPE_THREAD && !(info->flags & SONDE_COUNTER_GAUGE);
    entry->id = id;
    entry->scope = info->scope;
    entry->flags = info->flags | (starts_at_zero ? SONDE_COUNTER_MEASURED : 0);
    if (info->scope == SONDE_SCOPE_HOST && sonde_host_is_of_ranks())
        entry->flags |= SONDE_COUNTER_OF_RANKS;
    entry->scale = info->scale != 0 ? info->scale : 1;
    char *end = entry->texts;
    for (size_t i = 0; i < SONDE_COUNTER_TEXTS; i++)
        end = (char *)mempcpy(end, texts[i], strnlen(texts[i], LONGEST_TEXT)) + 1;
    sonde_store_commit();
    return entry;
}

static struct sonde_counter *add_counter(const struct sonde_counter_info *info,
                                         const char *const texts[SONDE_COUNTER_TEXTS], uint64_t key)
{
    if (counters.by_key.count >= MAX_COUNTERS) {
        sonde_store_note("counters beyond the first %d of a process were left out", MAX_COUNTERS);
        return NULL;
    }
    struct sonde_counter *counter = sonde_arena_alloc(&counters.arena, sizeof *counter);
    if (!counter || !(counter->entry = add_entry(info, texts)))
        return NULL;
    counter->key = key;
    counter->limit = info->limit;
    counter->saturates = info->saturates;
    counter->gives_increments = info->gives_increments;
    if (counter->entry->flags & SONDE_COUNTER_MEASURED)
        counter->read_at = sonde_counter_ticks();
    counter->next = counters.all;
    counters.all = counter;
    sonde_map_put(&counters.by_key, key, 0, (uintptr_t)counter);
    return counter;
}

struct sonde_counter *sonde_counter_define(const struct sonde_counter_info *info)
{
    const char *texts[SONDE_COUNTER_TEXTS] = {info->source, info->name,      info->unit,
                                              info->device, info->transport, info->object};
    uint64_t key = 0;
    for (size_t i = 0; i < SONDE_COUNTER_TEXTS; i++) {
        texts[i] = texts[i] ? texts[i] : "";
        key = sonde_hash_bytes(key, texts[i], strnlen(texts[i], LONGEST_TEXT)) | 1;
    }
    enum sonde_guard guard = lock_counters();
    struct sonde_counter *counter = (void *)sonde_map_get(&counters.by_key, key, 0);
    if (!counter)
        counter = add_counter(info, texts, key);
    unlock_counters(guard);
    return counter;
}

void sonde_counter_fail(struct sonde_counter *counter, const char *cause)
{
    if (!counter || (counter->entry->flags & SONDE_COUNTER_FAILED))
        return;
    set_flag(counter, SONDE_COUNTER_FAILED);
    const char *source = counter->entry->texts;
    sonde_store_note("%s:%s is not measured: %s", source, source + strlen(source) + 1, cause);
}

void sonde_counter_mark_estimated(struct sonde_counter *counter)
{
    if (counter && !(counter->entry->flags & SONDE_COUNTER_ESTIMATED))
        set_flag(counter, SONDE_COUNTER_ESTIMATED);
}

static double as_real(const struct sonde_counter *counter, union sonde_counter_raw raw)
{
    return counter->entry->flags & SONDE_COUNTER_REAL ? raw.real : (double)raw.integer;
}

/* Every rank of every job has the built-in series, which at full length would be a fifth of it. */
static size_t series_room(const struct sonde_counter *counter)
{
    const struct sonde_options *options = sonde_process_options();
    bool by_default =
        counter->entry->flags & SONDE_COUNTER_BUILT_IN && !options->counters && !options->trace;
    return by_default ? SONDE_DEFAULT_SERIES_POINTS : SONDE_SERIES_POINTS;
}

static void add_point(struct sonde_counter *counter, uint64_t ticks, double value)
{
    size_t room = series_room(counter);
    if (!counter->series && !counter->lacks_room) {
        counter->series = sonde_store_begin(
            SONDE_REC_SERIES, sizeof *counter->series + room * sizeof(struct sonde_rec_point),
            NULL);
        counter->lacks_room = !counter->series;
        if (counter->series) {
            counter->series->counter = counter->entry->id;
            sonde_store_commit();
        }
    }
    if (counter->series)
        sonde_series_add(counter->series, room, &counter->spacing,
                         (struct sonde_rec_point){ticks, value});
}

/* Most of a network card's counters never rise, and get no series. */
static void set_rise(struct sonde_counter *counter, uint64_t ticks, double rise)
{
    bool is_flowing = counter->series && counter->series->count;
    if (!is_flowing && rise != 0 && counter->read_at)
        add_point(counter, counter->read_at, 0);
    counter->rise = rise;
    counter->read_at = ticks;
    counter->entry->value = rise * counter->entry->scale;
    if (is_flowing || rise != 0)
        add_point(counter, ticks, counter->entry->value);
}

static void set_level(struct sonde_counter *counter, const struct sonde_counter_reading *reading,
                      double level)
{
    struct sonde_rec_counter *entry = counter->entry;
    bool is_first = !(entry->flags & SONDE_COUNTER_MEASURED);
    if (!is_first && reading->counts && reading->ticks > counter->read_at) {
        double span = (double)(reading->ticks - counter->read_at);
        entry->area += span * (entry->value + level) / 2;
        entry->span += span;
    }
    entry->min = is_first || level < entry->min ? level : entry->min;
    entry->max = is_first || level > entry->max ? level : entry->max;
    entry->value = level;
    counter->read_at = reading->ticks;
    set_flag(counter, SONDE_COUNTER_MEASURED);
    if (!(entry->flags & SONDE_COUNTER_PEAK))
        add_point(counter, reading->ticks, level);
}

bool sonde_counter_advance(struct sonde_counter *counter, struct sonde_baseline *baseline,
                           union sonde_counter_raw raw, union sonde_counter_raw *rise)
{
    struct sonde_baseline before = *baseline;
    *baseline = (struct sonde_baseline){raw, true};
    if (counter->gives_increments)
        *rise = raw;
    else if (counter->entry->flags & SONDE_COUNTER_REAL)
        rise->real = raw.real > before.raw.real ? raw.real - before.raw.real : 0;
    else
        rise->integer = sonde_counter_rise(before.raw.integer, raw.integer,
                                           counter->saturates ? 0 : counter->limit);
    if (counter->saturates && raw.integer == counter->limit)
        set_flag(counter, SONDE_COUNTER_SATURATED);
    return before.known || counter->gives_increments;
}

static void take_total(struct sonde_counter *counter, const struct sonde_counter_reading *reading,
                       union sonde_counter_raw raw)
{
    union sonde_counter_raw rise;
    bool counts = sonde_counter_advance(counter, &counter->baseline, raw, &rise) && reading->counts;
    counter->has_own_total = true;
    if (reading->recording)
        set_rise(counter, reading->ticks, counter->rise + (counts ? as_real(counter, rise) : 0));
    if (counts)
        set_flag(counter, SONDE_COUNTER_MEASURED);
}

static void take(struct sonde_counter *counter, const struct sonde_counter_reading *reading,
                 union sonde_counter_raw raw)
{
    if (counter->entry->scope == SONDE_SCOPE_HOST && sonde_host_is_of_ranks())
        set_flag(counter, SONDE_COUNTER_OF_RANKS);
    if (!(counter->entry->flags & SONDE_COUNTER_GAUGE))
        take_total(counter, reading, raw);
    else if (reading->recording)
        set_level(counter, reading, as_real(counter, raw) * counter->entry->scale);
}

static void put(const struct sonde_counter_reading *reading, struct sonde_counter *counter,
                union sonde_counter_raw raw)
{
    bool is_gauge = counter->entry->flags & SONDE_COUNTER_GAUGE;
    if (reading->part && !is_gauge) {
        sonde_thread_counters_put(reading, counter, raw);
        return;
    }
    enum sonde_guard guard = lock_counters();
    if (counter->entry->scope == SONDE_SCOPE_HOST && !is_gauge && !reading->part)
        counter->baseline = sonde_host_exchange(counter->key, raw, counter->baseline);
    take(counter, reading, raw);
    unlock_counters(guard);
}

void sonde_counter_put(struct sonde_counter_reading *reading, struct sonde_counter *counter,
                       uint64_t raw)
{
    if (counter && (counter->entry->flags & SONDE_COUNTER_REAL))
        sonde_counter_put_real(reading, counter, (double)raw);
    else if (counter)
        put(reading, counter, (union sonde_counter_raw){.integer = raw});
}

void sonde_counter_put_real(struct sonde_counter_reading *reading, struct sonde_counter *counter,
                            double raw)
{
    if (counter && (counter->entry->flags & SONDE_COUNTER_REAL) && isfinite(raw))
        put(reading, counter, (union sonde_counter_raw){.real = raw});
}

void sonde_counters_mark_pause(uint64_t ticks, bool paused)
{
    enum sonde_guard guard = lock_counters();
    if (paused)
        counters.pauses[counters.pause_count++ % REMEMBERED_PAUSES].from = ticks;
    if (counters.pause_count)
        counters.pauses[(counters.pause_count - 1) % REMEMBERED_PAUSES].to =
            paused ? UINT64_MAX : ticks;
    unlock_counters(guard);
}

static bool was_recording(uint64_t from, uint64_t to)
{
    for (size_t i = 0; i < counters.pause_count && i < REMEMBERED_PAUSES; i++) {
        if (from < counters.pauses[i].to && to >= counters.pauses[i].from)
            return false;
    }
    return from >= sonde_store_header()->reset_ticks;
}

void sonde_counter_put_at(struct sonde_counter *counter, uint64_t ticks,
                          union sonde_counter_raw raw)
{
    if (!counter || !isfinite(as_real(counter, raw)))
        return;
    enum sonde_guard guard = lock_counters();
    bool spans = !counter->gives_increments && counter->read_at && counter->read_at < ticks;
    uint64_t before = spans ? counter->read_at : ticks;
    struct sonde_counter_reading reading = {.ticks = ticks,
                                            .recording = was_recording(ticks, ticks),
                                            .counts = was_recording(before, ticks)};
    take(counter, &reading, raw);
    counter->read_at = ticks;
    unlock_counters(guard);
}

union sonde_counter_raw *sonde_counter_cell(struct sonde_thread *thread,
                                            struct sonde_counter *counter, uint32_t node)
{
    struct sonde_rec_charge *lost = (void *)thread->lost_tally;
    if (!counter || !thread->live)
        return &lost->amount;
    size_t known = thread->tallies.count;
    struct sonde_rec_charge *charge =
        sonde_tally(thread, SONDE_REC_CHARGE, node, counter->entry->id, sizeof *charge);
    bool is_new = thread->tallies.count != known;
    struct sonde_cell_link *link = is_new ? sonde_arena_alloc(&thread->arena, sizeof *link) : NULL;
    if (link) {
        *link = (struct sonde_cell_link){&charge->amount, thread, counter->cells};
        while (!atomic_compare_exchange_weak(&counter->cells, &link->next, link))
            continue;
    }
    return &charge->amount;
}

void sonde_counter_add_uncharged(struct sonde_counter *counter, union sonde_counter_raw amount)
{
    enum sonde_guard guard = lock_counters();
    counter->uncharged += as_real(counter, amount);
    unlock_counters(guard);
}

static double sum_cells(const struct sonde_counter *counter, uint64_t generation)
{
    double sum = counter->uncharged;
    for (const struct sonde_cell_link *link = counter->cells; link; link = link->next) {
        union sonde_counter_raw amount = {
            __atomic_load_n(&link->amount->integer, __ATOMIC_RELAXED)};
        if (link->thread->live->generation == generation)
            sum += as_real(counter, amount);
    }
    return sum;
}

void sonde_counters_sum_threads(uint64_t ticks)
{
    uint64_t generation = sonde_store_header()->generation;
    enum sonde_guard guard = lock_counters();
    for (struct sonde_counter *counter = counters.all; counter; counter = counter->next) {
        if (counter->entry->scope == SONDE_SCOPE_THREAD && !counter->has_own_total &&
            !(counter->entry->flags & SONDE_COUNTER_GAUGE))
            set_rise(counter, ticks, sum_cells(counter, generation));
    }
    unlock_counters(guard);
}

void sonde_counters_clear(void)
{
    enum sonde_guard guard = lock_counters();
    for (struct sonde_counter *counter = counters.all; counter; counter = counter->next) {
        struct sonde_rec_counter *entry = counter->entry;
        if (entry->flags & SONDE_COUNTER_GAUGE)
            __atomic_fetch_and(&entry->flags, ~(uint32_t)SONDE_COUNTER_MEASURED, __ATOMIC_RELEASE);
        if (counter->series)
            counter->series->count = 0;
        entry->value = entry->area = entry->span = counter->rise = counter->uncharged = 0;
        counter->spacing = 0;
    }
    unlock_counters(guard);
}

/* The arena stays: a call in progress in the child may still hold a counter. */
void sonde_counters_forget(void)
{
    memset(&counters, 0, sizeof counters);
}
