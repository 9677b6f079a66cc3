#include "adapters/counters/sources/plugin_location.h"

#include "base/pages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sonde_location_metric {
    int32_t id; /* the plugin's; negative if it refused */
    struct sonde_counter *counter;
};

typedef SCOREP_Metric_Plugin_MetricProperties properties;

static bool is_total(const properties *metric)
{
    return metric->mode <= SCOREP_METRIC_MODE_ACCUMULATED_NEXT;
}

static bool is_increment(const properties *metric)
{
    return metric->mode >= SCOREP_METRIC_MODE_RELATIVE_POINT;
}

/* Signed levels and increments can be negative, which the core's integers cannot. */
static bool is_real(const properties *metric)
{
    return metric->value_type == SCOREP_METRIC_VALUE_DOUBLE ||
           (metric->value_type == SCOREP_METRIC_VALUE_INT64 && !is_total(metric));
}

static union sonde_counter_raw decode(const properties *metric, uint64_t bits)
{
    if (metric->value_type != SCOREP_METRIC_VALUE_INT64)
        return (union sonde_counter_raw){.integer = bits};
    if (is_real(metric))
        return (union sonde_counter_raw){.real = (double)(int64_t)bits};
    return (union sonde_counter_raw){.integer = bits ^ (1ULL << 63)}; /* keeps the differences */
}

static double scale_of(const properties *metric)
{
    double power = 1;
    for (int64_t i = 0; i < llabs(metric->exponent); i++)
        power *= metric->base == SCOREP_METRIC_BASE_BINARY ? 2 : 10;
    return metric->exponent < 0 ? 1 / power : power;
}

static enum sonde_counter_scope scope_of(const struct sonde_plugin *plugin)
{
    if (plugin->info.run_per == SCOREP_METRIC_PER_THREAD && !sonde_plugin_is_asynchronous(plugin))
        return SONDE_SCOPE_THREAD;
    return plugin->info.run_per == SCOREP_METRIC_PER_HOST ? SONDE_SCOPE_HOST : SONDE_SCOPE_PROCESS;
}

/* The values that threads hand over later are each a series of their own, and cannot be merged. */
static struct sonde_counter *define(const struct sonde_plugin *plugin, const properties *metric,
                                    unsigned thread)
{
    char label[sizeof plugin->name + 32];
    snprintf(label, sizeof label, "%s, thread %u", plugin->name, thread);
    bool is_apart =
        plugin->info.run_per == SCOREP_METRIC_PER_THREAD && sonde_plugin_is_asynchronous(plugin);
    bool is_level = !is_total(metric) && !is_increment(metric);
    return sonde_counter_define(&(struct sonde_counter_info){
        .source = "plugin",
        .name = metric->name,
        .object = is_apart ? label : plugin->name,
        .unit = metric->unit && strcmp(metric->unit, "#") != 0 ? metric->unit : NULL,
        .scope = scope_of(plugin),
        .flags = (is_level ? SONDE_COUNTER_GAUGE : 0) | (is_real(metric) ? SONDE_COUNTER_REAL : 0),
        .scale = scale_of(metric),
        .gives_increments = is_increment(metric)});
}

static size_t size_of_metrics(const struct sonde_plugin *plugin)
{
    return plugin->metric_count * sizeof(struct sonde_location_metric);
}

void sonde_plugin_location_open(struct sonde_plugin_location *location,
                                const struct sonde_plugin *plugin, unsigned thread)
{
    *location =
        (struct sonde_plugin_location){plugin, sonde_pages_alloc(size_of_metrics(plugin)), 0};
    for (size_t i = 0; i < plugin->metric_count; i++) {
        struct sonde_counter *counter = define(plugin, plugin->metrics[i], thread);
        if (!location->metrics) {
            sonde_counter_fail(counter, "out of memory");
            continue;
        }
        location->metrics[i] = (struct sonde_location_metric){
            plugin->info.add_counter(plugin->metrics[i]->name), counter};
        if (location->metrics[i].id < 0)
            sonde_counter_fail(counter, "the plugin's add_counter failed");
    }
}

static int by_time(const void *left, const void *right)
{
    const SCOREP_MetricTimeValuePair *x = left;
    const SCOREP_MetricTimeValuePair *y = right;
    return (x->timestamp > y->timestamp) - (x->timestamp < y->timestamp);
}

static void collect(const struct sonde_plugin_location *location, size_t index)
{
    const struct sonde_plugin *plugin = location->plugin;
    const struct sonde_location_metric *metric = &location->metrics[index];
    SCOREP_MetricTimeValuePair *pairs = NULL;
    uint64_t count = plugin->info.get_all_values(metric->id, &pairs);
    if (!pairs)
        return;
    qsort(pairs, count, sizeof *pairs, by_time);
    uint64_t now = sonde_counter_ticks();
    for (uint64_t i = 0; i < count; i++)
        sonde_counter_put_at(metric->counter, pairs[i].timestamp < now ? pairs[i].timestamp : now,
                             decode(plugin->metrics[index], pairs[i].value));
    free(pairs);
}

static void read_now(const struct sonde_plugin_location *location, size_t index,
                     struct sonde_counter_reading *reading)
{
    const struct sonde_plugin *plugin = location->plugin;
    const struct sonde_location_metric *metric = &location->metrics[index];
    uint64_t bits = 0;
    if (plugin->info.sync == SCOREP_METRIC_STRICTLY_SYNC)
        bits = plugin->info.get_current_value(metric->id);
    else if (!plugin->info.get_optional_value(metric->id, &bits))
        return;
    union sonde_counter_raw raw = decode(plugin->metrics[index], bits);
    if (plugin->info.run_per != SCOREP_METRIC_PER_THREAD)
        sonde_counter_put_at(metric->counter, sonde_counter_ticks(), raw);
    else if (is_real(plugin->metrics[index]))
        sonde_counter_put_real(reading, metric->counter, raw.real);
    else
        sonde_counter_put(reading, metric->counter, raw.integer);
}

static bool is_due(struct sonde_plugin_location *location)
{
    const SCOREP_Metric_Plugin_Info *info = &location->plugin->info;
    if (info->sync == SCOREP_METRIC_STRICTLY_SYNC || info->sync == SCOREP_METRIC_ASYNC)
        return info->sync == SCOREP_METRIC_STRICTLY_SYNC;
    uint64_t now = sonde_counter_ticks();
    if (location->read_at && now - location->read_at < info->delta_t)
        return false;
    location->read_at = now;
    return true;
}

void sonde_plugin_location_read(struct sonde_plugin_location *location,
                                struct sonde_counter_reading *reading)
{
    if (!location->metrics || !is_due(location))
        return;
    for (size_t i = 0; i < location->plugin->metric_count; i++) {
        if (location->metrics[i].id < 0)
            continue;
        if (sonde_plugin_is_asynchronous(location->plugin))
            collect(location, i);
        else
            read_now(location, i, reading);
    }
}

void sonde_plugin_location_close(struct sonde_plugin_location *location, bool collects)
{
    const struct sonde_plugin *plugin = location->plugin;
    if (!location->metrics)
        return;
    for (size_t i = 0; collects && i < plugin->metric_count; i++) {
        if (location->metrics[i].id < 0)
            continue;
        if (sonde_plugin_is_asynchronous(plugin))
            collect(location, i);
        else if (plugin->info.run_per != SCOREP_METRIC_PER_THREAD && plugin->info.delta_t)
            read_now(location, i, NULL);
    }
    sonde_pages_free(location->metrics, size_of_metrics(plugin));
    *location = (struct sonde_plugin_location){0};
}
