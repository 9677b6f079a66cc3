/* Opens the sources of counters, and decides when each is read. */
#include "adapters/counters/core.h"

#include "adapters/counters/select.h"
#include "base/lock.h"
#include "runtime/call.h"
#include "runtime/control.h"
#include "runtime/load.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SOURCES = 16,
    PLACES = SONDE_POLL_SAMPLES + 1,
    EVERYWHERE = (1 << PLACES) - 1
};

static struct polling {
    struct sonde_lock lock; /* around each round of polls, and each moment */
    const struct sonde_counter_source *sources[MAX_SOURCES];
    bool finished[MAX_SOURCES];
    size_t source_count;
    const struct sonde_counter_source *finishes_early;
    bool paused; /* changes with the moments, and so never in the middle of a round */
    bool follows_calls;
    uint64_t interval;
    _Atomic uint64_t due[PLACES];
} polling;

const struct sonde_rec_header *sonde_counters_process(void)
{
    return sonde_store_header();
}

const struct sonde_options *sonde_counters_options(void)
{
    return sonde_process_options();
}

uint64_t sonde_counter_ticks(void)
{
    return sonde_clock_ticks();
}

void *sonde_counters_symbol(const char *name)
{
    return sonde_find_definition(name, 0);
}

void sonde_counters_warn(const char *sentence)
{
    sonde_store_note("%s", sentence);
}

/* `places` has a bit for each enum sonde_poll_place. The lock is held. */
static void poll_sources(unsigned places, bool counts)
{
    struct sonde_counter_reading reading = {.ticks = sonde_clock_ticks(),
                                            .recording = !polling.paused,
                                            .counts = counts && !polling.paused};
    for (size_t i = 0; i < polling.source_count; i++) {
        const struct sonde_counter_source *source = polling.sources[i];
        if (source->poll && !polling.finished[i] && (places & 1U << source->poll_place))
            source->poll(&reading);
    }
    sonde_host_note_reading();
    if (reading.recording)
        sonde_counters_sum_threads(reading.ticks);
    for (unsigned place = 0; place < PLACES; place++) {
        if (places & 1U << place)
            polling.due[place] = reading.ticks + polling.interval;
    }
}

static bool has_finished(void)
{
    return sonde_store_header()->state != SONDE_PROCESS_RUNNING;
}

/* The program's threads never wait for one another here. */
static void poll_if_due(enum sonde_poll_place place)
{
    if (sonde_clock_ticks() < polling.due[place] || atomic_exchange(&polling.lock.held, true))
        return;
    if (!polling.paused && !has_finished())
        poll_sources(1U << place, true);
    sonde_unlock(&polling.lock);
}

static void poll_in_background(void)
{
    sonde_lock(&polling.lock);
    if (!polling.paused && !has_finished())
        poll_sources(1U << SONDE_POLL_BACKGROUND | 1U << SONDE_POLL_SAMPLES, true);
    sonde_unlock(&polling.lock);
}

static void follow_calls(struct sonde_thread *thread)
{
    __atomic_fetch_or(&thread->observers, SONDE_OBSERVER_ADAPTERS, __ATOMIC_RELAXED);
}

static bool add_source(const struct sonde_counter_source *source)
{
    for (size_t i = 0; i < polling.source_count; i++) {
        if (polling.sources[i] == source)
            return false;
    }
    if (polling.source_count == MAX_SOURCES)
        return false;
    polling.sources[polling.source_count++] = source;
    polling.follows_calls |= source->poll && source->poll_place == SONDE_POLL_CALLS;
    return true;
}

static void start_background_if_needed(void)
{
    bool is_needed = false;
    bool shares_descriptors = false;
    for (size_t i = 0; i < polling.source_count; i++) {
        const struct sonde_counter_source *source = polling.sources[i];
        if (!source->poll || source->poll_place == SONDE_POLL_CALLS)
            continue;
        is_needed |= source->poll_place == SONDE_POLL_BACKGROUND;
        shares_descriptors |= !source->keeps_no_descriptor;
    }
    if (is_needed)
        sonde_background_start(poll_in_background, sonde_process_options()->counter_interval,
                               shares_descriptors);
}

void sonde_counters_attach(const struct sonde_counter_source *source)
{
    enum sonde_guard guard = sonde_guard_enter();
    sonde_lock(&polling.lock);
    add_source(source);
    for (struct sonde_thread *thread = sonde_threads_all(); thread && polling.follows_calls;
         thread = thread->next)
        follow_calls(thread);
    start_background_if_needed();
    sonde_unlock(&polling.lock);
    sonde_guard_set(guard);
}

static void take_choice(void *context, const struct sonde_counter_choice *choice)
{
    (void)context;
    const struct sonde_counter_source *source = choice->source;
    if (choice->result == SONDE_OPENED) {
        if (add_source(source) && source->thread_open && source->thread_read)
            sonde_thread_counters_use(source);
        return;
    }
    struct sonde_error sentence;
    sonde_choice_explain(choice, &sentence);
    sonde_counters_warn(sentence.text);
    if (source)
        sonde_counter_define(
            &(struct sonde_counter_info){.source = source->name,
                                         .name = *choice->name ? choice->name : source->name,
                                         .flags = SONDE_COUNTER_FAILED});
}

static void restart(bool paused)
{
    if (paused != polling.paused)
        sonde_counters_mark_pause(sonde_clock_ticks(), paused);
    polling.paused = paused;
    sonde_host_restart(paused);
    sonde_thread_counters_restart(paused);
}

static void start(void)
{
    const struct sonde_options *options = sonde_process_options();
    polling.interval = options->counter_interval * 1000 * sonde_clock.ticks_per_micros;
    restart(sonde_control_is_paused());
    sonde_counters_select(options, take_choice, NULL);
    poll_sources(EVERYWHERE, true);
    start_background_if_needed();
}

/* With `only` NULL, all of them. */
static void tell_sources(enum sonde_moment moment, const struct sonde_counter_source *only)
{
    for (size_t i = 0; i < polling.source_count; i++) {
        if (!polling.sources[i]->moment || polling.finished[i] ||
            (only && polling.sources[i] != only))
            continue;
        if (moment == SONDE_MOMENT_FINISH)
            sonde_thread_counters_drop(polling.sources[i]);
        polling.sources[i]->moment(moment);
        /* The others go on, should the process survive a failed exec. */
        polling.finished[i] = moment == SONDE_MOMENT_FINISH;
    }
}

static void on_moment(enum sonde_moment moment)
{
    bool begins_afresh = moment == SONDE_MOMENT_RESUME || moment == SONDE_MOMENT_RESET;
    bool tells_first = moment == SONDE_MOMENT_RESUME || moment == SONDE_MOMENT_PARALLEL_STARTED;
    sonde_lock(&polling.lock);
    if (moment == SONDE_MOMENT_RESET)
        sonde_counters_clear();
    if (begins_afresh)
        restart(moment == SONDE_MOMENT_RESET && polling.paused);
    if (tells_first)
        tell_sources(moment, NULL);
    sonde_thread_counters_settle();
    poll_sources(EVERYWHERE, !begins_afresh);
    if (!tells_first)
        tell_sources(moment, NULL);
    if (moment == SONDE_MOMENT_PAUSE)
        restart(true);
    if (moment == SONDE_MOMENT_FINISH)
        sonde_host_resign();
    sonde_unlock(&polling.lock);
}

static void finish_early(void)
{
    /* A signal handler that exits may have interrupted the holder of a lock. */
    if (sonde_local.guard == SONDE_GUARD_BUSY || !polling.finishes_early)
        return;
    enum sonde_guard guard = sonde_guard_enter();
    sonde_lock(&polling.lock);
    sonde_thread_counters_settle();
    poll_sources(EVERYWHERE, true);
    tell_sources(SONDE_MOMENT_FINISH, polling.finishes_early);
    polling.finishes_early = NULL;
    sonde_unlock(&polling.lock);
    sonde_guard_set(guard);
}

void sonde_counters_finish_at_exit(const struct sonde_counter_source *source)
{
    polling.finishes_early = source;
    (void)atexit(finish_early);
}

static void on_thread_start(struct sonde_thread *thread)
{
    if (has_finished())
        return;
    sonde_thread_counters_start(thread);
    if (polling.follows_calls || sonde_thread_counters_are_used())
        follow_calls(thread);
}

static void on_thread_end(struct sonde_thread *thread)
{
    if (!has_finished())
        sonde_thread_counters_end(thread);
    /* A process whose main thread ends lives until its last thread does, and ours never would. */
    if (thread->live->tid == sonde_store_header()->pid)
        sonde_background_stop();
}

static void on_call(struct sonde_thread *thread, struct sonde_path *path, bool entering)
{
    if (has_finished())
        return;
    sonde_thread_counters_read(thread, entering ? thread->scope[-1].node : path->node,
                               SONDE_AT_CALL);
    if (!entering && polling.follows_calls)
        poll_if_due(SONDE_POLL_CALLS);
}

static void on_sample(struct sonde_thread *thread, uint32_t node)
{
    if (has_finished())
        return;
    sonde_thread_counters_read(thread, node, SONDE_AT_SAMPLE);
    poll_if_due(SONDE_POLL_SAMPLES);
}

static void forget(void)
{
    for (size_t i = 0; i < polling.source_count; i++) {
        if (polling.sources[i]->forget)
            polling.sources[i]->forget();
    }
    memset(&polling, 0, sizeof polling);
    sonde_background_forget();
    sonde_thread_counters_forget();
    sonde_host_forget();
    sonde_counters_forget();
}

const struct sonde_adapter sonde_counters_adapter = {
    .start = start,
    .moment = on_moment,
    .forget = forget,
    .thread_start = on_thread_start,
    .thread_end = on_thread_end,
    .call = on_call,
    .sample = on_sample,
};
