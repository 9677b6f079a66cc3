/* A metric plugin of any kind, chosen by -DNAME, -DPER and -DSYNC, for the program worker.c. It
 * appends the calls that it gets to the file NAME.PID.log. -DFAULT breaks it. */
#include <dlfcn.h>
#include <scorep/SCOREP_MetricPlugins.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define QUOTE(word) #word
#define TEXT(word) QUOTE(word)
#define ENTRY(name) SCOREP_METRIC_PLUGIN_ENTRY(name)

enum fault {
    NONE,
    VERSION,
    READER,
    INITIALIZE,
    EVENT_INFO,
    ADD_COUNTER
};

#ifndef NAME
#define NAME probe
#define PER 0
#define SYNC 0
#endif
#ifndef FAULT
#define FAULT NONE
#endif

static const enum fault fault = FAULT;

static struct counter {
    char metric; /* the first letter of its name */
    const uint64_t *steps;
    uint64_t reported, added_at;
} counters[64];

static atomic_int counter_count;
static uint64_t (*now)(void);
static pid_t owner;

static void note(const char *call)
{
    char name[128];
    snprintf(name, sizeof name, TEXT(NAME) ".%d.log", (int)getpid());
    FILE *log = fopen(name, "a");
    fprintf(log, "%s\n", call);
    fclose(log);
}

static void set_clock_function(uint64_t (*clock)(void))
{
    note("set_clock_function");
    now = clock;
}

static int32_t initialize(void)
{
    note("initialize");
    owner = getpid();
    return fault == INITIALIZE ? 7 : 0;
}

static void finalize(void)
{
    note("finalize");
}

__attribute__((destructor)) static void destroy(void)
{
    if (owner == getpid())
        note("destructor");
}

static SCOREP_Metric_Plugin_MetricProperties *get_event_info(char *token)
{
    note("get_event_info");
    if (fault == EVENT_INFO)
        return NULL;
    SCOREP_Metric_Plugin_MetricProperties *metrics = calloc(3, sizeof *metrics);
    if (strcmp(token, "work") == 0) {
        metrics[0] = (SCOREP_Metric_Plugin_MetricProperties){
            .name = strdup("steps"), .value_type = SCOREP_METRIC_VALUE_INT64};
        metrics[1] = (SCOREP_Metric_Plugin_MetricProperties){strdup("energy"),
                                                             NULL,
                                                             SCOREP_METRIC_MODE_RELATIVE_LAST,
                                                             SCOREP_METRIC_VALUE_DOUBLE,
                                                             SCOREP_METRIC_BASE_DECIMAL,
                                                             -3,
                                                             "J"};
    } else {
        metrics[0] = (SCOREP_Metric_Plugin_MetricProperties){strdup("level"),
                                                             NULL,
                                                             SCOREP_METRIC_MODE_ABSOLUTE_POINT,
                                                             SCOREP_METRIC_VALUE_INT64,
                                                             SCOREP_METRIC_BASE_BINARY,
                                                             10,
                                                             "B"};
    }
    return metrics;
}

static int32_t add_counter(char *name)
{
    uint64_t *(*steps_done)(int) = (uint64_t * (*)(int)) dlsym(RTLD_DEFAULT, "steps_done");
    note("add_counter");
    int id = counter_count++;
    counters[id] = (struct counter){name[0], steps_done(PER == SCOREP_METRIC_PER_THREAD), 0, now()};
    return fault == ADD_COUNTER && name[0] == 's' ? -1 : id;
}

/* The running total of steps starts at -50. Each step takes 0.5 mJ. The level is -3 KiB. */
static uint64_t value_at(struct counter *counter, uint64_t steps)
{
    union {
        double real;
        uint64_t bits;
    } energy = {0.5 * (double)(steps - counter->reported)};
    counter->reported = steps;
    if (counter->metric == 'e')
        return energy.bits;
    return counter->metric == 's' ? steps - 50 : (uint64_t)-3;
}

static uint64_t get_current_value(int32_t id)
{
    return value_at(&counters[id], *counters[id].steps);
}

static bool get_optional_value(int32_t id, uint64_t *value)
{
    *value = get_current_value(id);
    return true;
}

static uint64_t get_all_values(int32_t id, SCOREP_MetricTimeValuePair **values)
{
    struct counter *counter = &counters[id];
    uint64_t count = 0;
    note("get_all_values");
    *values = calloc(2, sizeof **values);
    if (counter->added_at)
        (*values)[count++] = (SCOREP_MetricTimeValuePair){counter->added_at, value_at(counter, 0)};
    (*values)[count++] = (SCOREP_MetricTimeValuePair){now(), get_current_value(id)};
    counter->added_at = 0;
    return count;
}

static void synchronize(bool is_responsible, SCOREP_MetricSynchronizationMode mode)
{
    static const char *const calls[][2] = {
        {"begin, idle", "begin"}, {"begin_mpp, idle", "begin_mpp"}, {"end, idle", "end"}};
    note(calls[mode][is_responsible]);
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
#endif
}

ENTRY(NAME)
{
    return (SCOREP_Metric_Plugin_Info){
        .plugin_version = fault == VERSION ? 9 : SCOREP_METRIC_PLUGIN_VERSION,
        .run_per = PER,
        .sync = SYNC,
        .initialize = initialize,
        .finalize = finalize,
        .get_event_info = get_event_info,
        .add_counter = add_counter,
        .get_current_value = fault == READER ? NULL : get_current_value,
        .get_optional_value = get_optional_value,
        .set_clock_function = set_clock_function,
        .get_all_values = get_all_values,
        .synchronize = synchronize,
    };
}
