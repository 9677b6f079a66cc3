/* Score-P's metric plugins: decides when each is started, read and finalised. */
#include "adapters/counters/sources/plugin_claim.h"
#include "adapters/counters/sources/plugin_location.h"
#include "base/lock.h"
#include "base/pages.h"
#include "base/signals.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_PLUGINS = 16
};

/* The locations of one thread, or of the process, by plugin. Those of threads that have ended are
 * used again. */
struct site {
    struct sonde_lock lock;
    struct sonde_plugin_location locations[MAX_PLUGINS];
    struct site *next;
    bool is_free;
};

static struct plugins {
    struct sonde_lock lock; /* around all but reading; taken before that of a site */
    struct sonde_plugin all[MAX_PLUGINS];
    bool is_running[MAX_PLUGINS], is_responsible[MAX_PLUGINS];
    size_t count;
    struct site process; /* the sites of threads follow it */
    unsigned thread_count;
    bool has_begun;
} plugins;

static bool is_forked;

extern const struct sonde_counter_source sonde_plugin_source;

/* Threads that a plugin starts inherit this mask, and so take none of the program's signals. */
static uint64_t lock_plugins(void)
{
    uint64_t mask = sonde_signals_block_program();
    sonde_lock(&plugins.lock);
    return mask;
}

static void unlock_plugins(uint64_t mask)
{
    sonde_unlock(&plugins.lock);
    sonde_signals_restore(mask);
}

static enum sonde_open_result load(const char *name, struct sonde_error *error)
{
    if (plugins.count == MAX_PLUGINS) {
        sonde_fail(error, "a process has at most %d plugins", MAX_PLUGINS);
        return SONDE_OPEN_UNAVAILABLE;
    }
    struct sonde_plugin *plugin = &plugins.all[plugins.count];
    *plugin = (struct sonde_plugin){0};
    snprintf(plugin->name, sizeof plugin->name, "%s", name);
    if (!sonde_plugin_load(plugin, error))
        return SONDE_OPEN_UNAVAILABLE;
    plugins.is_running[plugins.count++] = true;
    sonde_counters_finish_at_exit(&sonde_plugin_source);
    return SONDE_OPENED;
}

/* The sonde command runs no plugin's code. The child of a fork has its parent's plugins, without
 * their threads, and cannot initialise them again. */
static enum sonde_open_result open_plugin(const char *name, struct sonde_error *error)
{
    if (!strcmp(name, "scorep_plugin_ucx"))
        sonde_fail(error, "%s is built in: use --enable ucx", name);
    else if (!*name || strchr(name, '/') || strlen(name) >= sizeof plugins.all->name)
        sonde_fail(error, "'%s' is not a plugin's NAME, whose library is libNAME.so", name);
    if (error->text[0])
        return SONDE_OPEN_UNKNOWN;
    if (!sonde_counters_process() || is_forked)
        return SONDE_OPENED;
    for (size_t i = 0; i < plugins.count; i++) {
        if (!strcmp(plugins.all[i].name, name))
            return SONDE_OPENED;
    }
    uint64_t mask = lock_plugins();
    enum sonde_open_result result = load(name, error);
    unlock_plugins(mask);
    return result;
}

static bool runs_per(size_t index, SCOREP_MetricPer unit)
{
    return plugins.is_running[index] && plugins.all[index].info.run_per == unit;
}

static void synchronize(size_t index, SCOREP_MetricSynchronizationMode mode)
{
    if (plugins.all[index].info.synchronize)
        plugins.all[index].info.synchronize(plugins.is_responsible[index], mode);
}

static void read_site(void *state, struct sonde_counter_reading *reading)
{
    struct site *site = state;
    sonde_lock(&site->lock);
    for (size_t i = 0; i < plugins.count; i++)
        sonde_plugin_location_read(&site->locations[i], reading);
    sonde_unlock(&site->lock);
}

static void set_responsible(size_t index, bool is_responsible)
{
    struct sonde_plugin_location *location = &plugins.process.locations[index];
    if (is_responsible == plugins.is_responsible[index])
        return;
    plugins.is_responsible[index] = is_responsible;
    if (runs_per(index, SCOREP_METRIC_PER_THREAD))
        return;
    sonde_lock(&plugins.process.lock);
    if (is_responsible)
        sonde_plugin_location_open(location, &plugins.all[index], 0);
    else
        sonde_plugin_location_close(location, false);
    sonde_unlock(&plugins.process.lock);
}

/* A program that loads MPI late, as Python does, comes here a second time. */
static void begin(bool as_rank)
{
    bool is_first = sonde_plugin_claim_host(as_rank);
    for (size_t i = 0; i < plugins.count; i++) {
        if (!plugins.is_running[i])
            continue;
        if (runs_per(i, SCOREP_METRIC_ONCE))
            set_responsible(i, as_rank ? sonde_counters_process()->rank == 0 : is_first);
        else
            set_responsible(i, is_first || !runs_per(i, SCOREP_METRIC_PER_HOST));
        synchronize(i, as_rank ? SCOREP_METRIC_SYNCHRONIZATION_MODE_BEGIN_MPP
                               : SCOREP_METRIC_SYNCHRONIZATION_MODE_BEGIN);
    }
    plugins.has_begun = true;
    read_site(&plugins.process, NULL); /* gives each running total its zero */
}

static void end(size_t index)
{
    synchronize(index, SCOREP_METRIC_SYNCHRONIZATION_MODE_END);
    for (struct site *site = &plugins.process; site; site = site->next) {
        sonde_lock(&site->lock);
        sonde_plugin_location_close(&site->locations[index], true);
        sonde_unlock(&site->lock);
    }
    plugins.is_running[index] = false;
    sonde_plugin_finalize(&plugins.all[index]);
}

static struct site *take_site(void)
{
    struct site *site = &plugins.process;
    while (site && !site->is_free)
        site = site->next;
    if (!site && (site = sonde_pages_alloc(sizeof *site))) {
        site->next = plugins.process.next;
        plugins.process.next = site;
    }
    if (site)
        site->is_free = false;
    return site;
}

static void *open_thread(void)
{
    struct site *site = NULL;
    uint64_t mask = lock_plugins();
    unsigned number = plugins.thread_count++;
    for (size_t i = 0; i < plugins.count; i++) {
        if (runs_per(i, SCOREP_METRIC_PER_THREAD) && (site || (site = take_site())))
            sonde_plugin_location_open(&site->locations[i], &plugins.all[i], number);
    }
    /* A program with MPI begins once its ranks are known. */
    if (!number && plugins.count && !sonde_counters_symbol("PMPI_Finalized"))
        begin(false);
    unlock_plugins(mask);
    return site;
}

static void close_thread(void *state)
{
    struct site *site = state;
    uint64_t mask = lock_plugins();
    for (size_t i = 0; i < plugins.count; i++)
        sonde_plugin_location_close(&site->locations[i], true);
    site->is_free = true;
    unlock_plugins(mask);
}

static void poll_process(struct sonde_counter_reading *reading)
{
    read_site(&plugins.process, reading);
}

/* A plugin that is linked with MPI may call it up to its own end. */
static void end_plugins(bool all)
{
    for (size_t i = 0; i < plugins.count; i++) {
        if (!plugins.is_running[i] || !(all || plugins.all[i].uses_mpi))
            continue;
        if (!plugins.has_begun && !runs_per(i, SCOREP_METRIC_PER_THREAD))
            sonde_counters_warn("in a program that is linked with MPI, plugins other than those of "
                                "threads start with MPI, and a process never started it");
        end(i);
    }
}

static void on_moment(enum sonde_moment moment)
{
    if (!plugins.count)
        return;
    uint64_t mask = lock_plugins();
    if (moment == SONDE_MOMENT_PARALLEL_STARTED) {
        begin(true);
        sonde_counters_finish_at_exit(&sonde_plugin_source); /* before what they have just made */
    }
    /* Asking tells the core that a host's values come from a rank. */
    if (moment == SONDE_MOMENT_PARALLEL_STARTED || moment == SONDE_MOMENT_RESUME)
        sonde_counters_lead_host();
    if (moment == SONDE_MOMENT_PARALLEL_ENDING || moment == SONDE_MOMENT_FINISH)
        end_plugins(moment == SONDE_MOMENT_FINISH);
    if (moment == SONDE_MOMENT_FINISH)
        sonde_plugin_release_host();
    unlock_plugins(mask);
}

static void forget(void)
{
    is_forked = true;
    memset(&plugins, 0, sizeof plugins);
}

const struct sonde_counter_source sonde_plugin_source = {
    .name = "plugin",
    .about = "Score-P's metric plugins; see --metric-plugins",
    .open = open_plugin,
    .needs_prefix = true,
    .poll = poll_process,
    .poll_place = SONDE_POLL_CALLS,
    .thread_open = open_thread,
    .thread_read = read_site,
    .thread_close = close_thread,
    .moment = on_moment,
    .forget = forget,
};
