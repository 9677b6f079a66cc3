#include "runtime/control.h"

#include "base/lock.h"
#include "runtime/adapter.h"
#include "runtime/clock.h"
#include "runtime/next.h"
#include "runtime/store.h"
#include "runtime/thread.h"
#include "runtime/trace.h"
#include "runtime/unwind/modules.h"

#include <dlfcn.h>

/* The pauses and the generation live in the record's header alone. */
static struct shared {
    struct sonde_lock lock;
    uint64_t paused_ticks_at_reset;
    uint64_t unloads;
    uint32_t unloading;
} shared;

static enum sonde_guard begin_change(void)
{
    enum sonde_guard guard = sonde_guard_enter();
    sonde_lock(&shared.lock);
    return guard;
}

static void end_change(enum sonde_guard guard)
{
    sonde_unlock(&shared.lock);
    sonde_threads_alert();
    sonde_guard_set(guard);
}

static uint64_t paused_ticks_at(const struct sonde_rec_header *header, uint64_t now)
{
    bool in_pause = header->paused_since && now > header->paused_since;
    return header->paused_ticks + (in_pause ? now - header->paused_since : 0);
}

struct sonde_control sonde_control_read(void)
{
    const struct sonde_rec_header *header = sonde_store_header();
    sonde_lock(&shared.lock);
    struct sonde_control control = {.paused_since = header->paused_since,
                                    .paused_ticks = paused_ticks_at(header, sonde_clock_ticks()),
                                    .generation = header->generation,
                                    .reset_ticks = header->reset_ticks,
                                    .paused_ticks_at_reset = shared.paused_ticks_at_reset,
                                    .unloads = shared.unloads,
                                    .unloading = shared.unloading};
    sonde_unlock(&shared.lock);
    return control;
}

bool sonde_control_is_paused(void)
{
    return __atomic_load_n(&sonde_store_header()->paused_since, __ATOMIC_RELAXED) != 0;
}

static void trace_switch(enum sonde_event_type type, uint64_t ticks)
{
    if (sonde_local.thread->trace)
        sonde_trace_event(sonde_local.thread, &(struct sonde_event){.type = type, .ticks = ticks});
}

void sonde_control_pause(void)
{
    if (!sonde_control_is_paused())
        sonde_adapters_tell(SONDE_MOMENT_PAUSE);
    struct sonde_rec_header *header = sonde_store_header();
    enum sonde_guard guard = begin_change();
    if (!header->paused_since) {
        __atomic_store_n(&header->paused_since, sonde_clock_ticks(), __ATOMIC_RELAXED);
        sonde_clock_refresh(header);
        trace_switch(SONDE_EVENT_PAUSE, header->paused_since);
    }
    end_change(guard);
}

/* A reader takes every finished pause to have come before the call that a thread is inside. */
static void postpone_open_calls(uint64_t paused_since, uint64_t now)
{
    for (struct sonde_thread *thread = sonde_threads_all(); thread; thread = thread->next) {
        uint64_t entered = __atomic_load_n(&thread->live->entered, __ATOMIC_RELAXED);
        /* The thread may just have begun another call, whose start must stand. */
        if (entered && entered < paused_since)
            __atomic_compare_exchange_n(&thread->live->entered, &entered,
                                        entered + (now - paused_since), false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED);
    }
}

void sonde_control_resume(void)
{
    bool was_paused = sonde_control_is_paused();
    struct sonde_rec_header *header = sonde_store_header();
    enum sonde_guard guard = begin_change();
    if (header->paused_since) {
        sonde_clock_refresh(header);
        uint64_t now = __atomic_load_n(&header->last_ticks, __ATOMIC_RELAXED);
        postpone_open_calls(header->paused_since, now);
        header->paused_ticks = paused_ticks_at(header, now);
        __atomic_store_n(&header->paused_since, 0, __ATOMIC_RELEASE);
        trace_switch(SONDE_EVENT_RESUME, now);
    }
    end_change(guard);
    if (was_paused)
        sonde_adapters_tell(SONDE_MOMENT_RESUME);
}

void sonde_control_reset(void)
{
    struct sonde_rec_header *header = sonde_store_header();
    enum sonde_guard guard = begin_change();
    header->reset_ticks = sonde_clock_ticks();
    shared.paused_ticks_at_reset = paused_ticks_at(header, header->reset_ticks);
    header->generation++;
    header->reset_at = sonde_rec_active_ticks(header, header->reset_ticks);
    end_change(guard);
    sonde_adapters_tell(SONDE_MOMENT_RESET);
}

uint64_t sonde_control_active_ticks(void)
{
    enum sonde_guard guard = begin_change();
    uint64_t active = sonde_rec_active_ticks(sonde_store_header(), sonde_clock_ticks());
    sonde_unlock(&shared.lock);
    sonde_guard_set(guard);
    return active;
}

void sonde_control_start(bool paused)
{
    struct sonde_rec_header *header = sonde_store_header();
    if (paused)
        header->paused_since = header->start_ticks;
}

void sonde_control_forget(void)
{
    shared = (struct shared){0};
}

/* Another library may take the addresses of the one that goes, so no remembered path can be
 * trusted from before the unmapping until after it. */
SONDE_EXPORT int dlclose(void *handle)
{
    static void *real;
    int (*real_dlclose)(void *) = (int (*)(void *))sonde_next(&real, "dlclose");

    enum sonde_guard guard = begin_change();
    shared.unloading++;
    sonde_modules_unloading();
    end_change(guard);

    int result = real_dlclose(handle);

    guard = begin_change();
    sonde_modules_unloaded();
    shared.unloading -= shared.unloading > 0; /* a destructor may have forked */
    shared.unloads++;
    end_change(guard);
    return result;
}
