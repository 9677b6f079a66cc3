/* Tickets for launches, and the window of those that wait under a correlation id. */
#include "adapters/device/model.h"
#include "base/lock.h"
#include "base/pages.h"
#include "runtime/clock.h"
#include "runtime/control.h"
#include "runtime/store.h"
#include "runtime/trace.h"

/* The id of a ticket that no LAUNCH event speaks of. */
#define UNTRACED_ID UINT64_MAX

struct waiting {
    uint64_t inverted_correlation; /* so that a fresh slot matches no likely id */
    struct sonde_launch launch;
};

static struct launches {
    _Atomic uint64_t last_id;
    atomic_bool has_launched;
    struct sonde_lock lock;
    struct waiting *windows[SONDE_MODEL_COUNT];
} launches;

void sonde_device_forget_launches(void)
{
    launches = (struct launches){0};
}

static struct sonde_launch launch_on(struct sonde_thread *thread, uint32_t stream)
{
    const struct sonde_scope *scope = thread->scope;
    struct sonde_launch launch = {
        .id = UNTRACED_ID,
        .ticks = scope->node ? scope->start : sonde_clock_ticks(),
        .node = scope->node,
        .thread = thread->live->id <= UINT16_MAX ? (uint16_t)thread->live->id : 0,
        .generation = (uint16_t)thread->live->generation};
    if (SONDE_UNLIKELY(!launches.has_launched)) {
        launches.has_launched = true;
        sonde_device_keep_process();
    }
    if (thread->trace && scope->node) {
        launch.id = ++launches.last_id;
        sonde_trace_event(thread, &(struct sonde_event){.type = SONDE_EVENT_LAUNCH,
                                                        .ticks = launch.ticks,
                                                        .id = launch.id,
                                                        .comm = stream});
    }
    return launch;
}

struct sonde_launch sonde_device_launch(uint32_t stream)
{
    enum sonde_guard guard = sonde_guard_enter();
    struct sonde_thread *thread = sonde_thread_attend();
    struct sonde_launch launch =
        thread && !thread->paused ? launch_on(thread, stream) : (struct sonde_launch){0};
    sonde_guard_set(guard);
    return launch;
}

uint64_t sonde_device_traced_id(const struct sonde_launch *launch)
{
    return launch->id == UNTRACED_ID ? 0 : launch->id;
}

void sonde_device_remember(enum sonde_device_model model, uint64_t correlation,
                           struct sonde_launch launch)
{
    enum sonde_guard guard = sonde_guard_enter();
    sonde_lock(&launches.lock);
    struct waiting **window = &launches.windows[model];
    if (!*window)
        *window = sonde_pages_alloc(SONDE_LAUNCH_WINDOW * sizeof **window);
    if (*window)
        (*window)[correlation % SONDE_LAUNCH_WINDOW] = (struct waiting){~correlation, launch};
    sonde_unlock(&launches.lock);
    sonde_guard_set(guard);
}

struct sonde_launch sonde_device_recall(enum sonde_device_model model, uint64_t correlation)
{
    struct sonde_launch launch = {.id = sonde_control_is_paused() ? 0 : UNTRACED_ID,
                                  .generation = (uint16_t)sonde_store_header()->generation};
    enum sonde_guard guard = sonde_guard_enter();
    sonde_lock(&launches.lock);
    const struct waiting *window = launches.windows[model];
    if (window && window[correlation % SONDE_LAUNCH_WINDOW].inverted_correlation == ~correlation)
        launch = window[correlation % SONDE_LAUNCH_WINDOW].launch;
    sonde_unlock(&launches.lock);
    sonde_guard_set(guard);
    return launch;
}
