/* A metric plugin that gives each thread's page faults and CPU time.
 *
 *     cc -shared -fPIC -I PREFIX/include thread_usage.c -o libthread_usage.so
 *     export LD_LIBRARY_PATH=$PWD SCOREP_METRIC_THREAD_USAGE=faults,cpu_time
 *     sonde run --metric-plugins thread_usage ./app
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for RUSAGE_THREAD */
#endif

#include <scorep/SCOREP_MetricPlugins.h>

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    FAULTS,
    CPU_TIME
};

static int32_t initialize(void)
{
    return 0;
}

static void finalize(void)
{
}

/* Nothing is kept for a thread, so the id need only say which metric is meant. */
static int32_t add_counter(char *name)
{
    if (strcmp(name, "faults") == 0)
        return FAULTS;
    return strcmp(name, "cpu_time") == 0 ? CPU_TIME : -1;
}

/* The caller frees the array and the name. An entry without a name ends the array. */
static SCOREP_Metric_Plugin_MetricProperties *get_event_info(char *token)
{
    SCOREP_Metric_Plugin_MetricProperties *metrics = calloc(2, sizeof *metrics);
    int32_t id = add_counter(token);
    if (metrics && id >= 0)
        metrics[0] = (SCOREP_Metric_Plugin_MetricProperties){
            .name = strdup(token),
            .mode = SCOREP_METRIC_MODE_ACCUMULATED_START,
            .value_type = SCOREP_METRIC_VALUE_UINT64,
            .base = SCOREP_METRIC_BASE_DECIMAL,
            .exponent = id == CPU_TIME ? -6 : 0,
            .unit = id == CPU_TIME ? "s" : NULL,
        };
    return metrics;
}

static uint64_t microseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec;
}

static uint64_t get_current_value(int32_t id)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    if (id == FAULTS)
        return (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    return microseconds(usage.ru_utime) + microseconds(usage.ru_stime);
}

SCOREP_METRIC_PLUGIN_ENTRY(thread_usage)
{
    return (SCOREP_Metric_Plugin_Info){
        .plugin_version = SCOREP_METRIC_PLUGIN_VERSION,
        .run_per = SCOREP_METRIC_PER_THREAD,
        .sync = SCOREP_METRIC_STRICTLY_SYNC,
        .initialize = initialize,
        .finalize = finalize,
        .get_event_info = get_event_info,
        .add_counter = add_counter,
        .get_current_value = get_current_value,
    };
}
