/* The program's metrics, which are counters like any other. */
#include "adapters/annotations/annotations.h"

#include "adapters/counters/core.h"
#include "record/format_user.h"
#include "runtime/clock.h"
#include "runtime/store.h"
#include "runtime/trace.h"

#include <math.h>
#include <string.h>

enum {
    MAX_METRICS = 1000,
    TEXT_SIZE = 256
};

struct sonde_abi_metric {
    _Atomic(struct sonde_counter *) counter; /* NULL in the child of a fork, until it is used */
    bool is_level;
    struct sonde_abi_metric *next;
    char name[TEXT_SIZE];
    char unit[TEXT_SIZE];
};

static struct sonde_abi_metric *_Atomic metrics;

static struct sonde_counter *counter_of(struct sonde_abi_metric *metric)
{
    if (!metric->counter)
        metric->counter = sonde_counter_define(&(struct sonde_counter_info){
            .source = SONDE_USER_SOURCE,
            .name = metric->name,
            .unit = metric->unit,
            .scope = metric->is_level ? SONDE_SCOPE_PROCESS : SONDE_SCOPE_THREAD,
            .flags = SONDE_COUNTER_REAL | (metric->is_level ? SONDE_COUNTER_GAUGE : 0)});
    return metric->counter;
}

/* The first definition of a name holds. */
static struct sonde_abi_metric *find_or_add(const struct sonde_abi_metric *wanted)
{
    size_t count = 0;
    struct sonde_abi_metric *metric = metrics;
    for (; metric && strcmp(metric->name, wanted->name) != 0; metric = metric->next)
        count++;
    if (metric)
        return metric;
    if (count == MAX_METRICS) {
        sonde_store_note("Metrics beyond the first %d of a process are left out.", MAX_METRICS);
        return NULL;
    }
    if ((metric = sonde_user_alloc(sizeof *metric))) {
        memcpy(metric, wanted, sizeof *metric);
        metric->next = metrics;
        metrics = metric;
    }
    return metric;
}

struct sonde_abi_metric *sonde_user_metric(const char *name, size_t length, const char *unit,
                                           size_t unit_length, unsigned kind)
{
    struct sonde_user_call call = sonde_user_call_begin();
    struct sonde_abi_metric *metric = NULL;
    if (call.thread) {
        struct sonde_abi_metric wanted = {.is_level = kind == SONDE_LEVEL};
        sonde_user_copy(wanted.name, sizeof wanted.name, name, length);
        sonde_user_copy(wanted.unit, sizeof wanted.unit, unit, unit_length);
        sonde_user_lock();
        metric = find_or_add(&wanted);
        sonde_user_unlock();
    }
    if (metric)
        counter_of(metric);
    sonde_user_call_end(call);
    return metric;
}

static void take(struct sonde_thread *thread, struct sonde_abi_metric *metric, double value)
{
    struct sonde_counter *counter = counter_of(metric);
    union sonde_counter_raw raw = {.real = value};
    if (!counter)
        return;
    if (!isfinite(value)) {
        sonde_store_note("Values of \"%.100s\" that were not finite are left out.", metric->name);
        return;
    }
    if (metric->is_level)
        sonde_counter_put_at(counter, sonde_clock_ticks(), raw);
    else
        sonde_counter_cell(thread, counter, thread->scope->node)->real += value;
    if (thread->trace)
        sonde_trace_event(thread, &(struct sonde_event){.type = SONDE_EVENT_VALUE,
                                                        .node = thread->scope->node,
                                                        .ticks = sonde_clock_ticks(),
                                                        .comm = counter->entry->id,
                                                        .tag = (int64_t)raw.integer});
}

void sonde_user_value(struct sonde_abi_metric *metric, double value)
{
    struct sonde_user_call call = sonde_user_call_begin();
    if (call.thread && !call.thread->paused) {
        sonde_thread_drop_left_scopes(call.thread, (uintptr_t)__builtin_dwarf_cfa());
        take(call.thread, metric, value);
    }
    sonde_user_call_end(call);
}

void sonde_user_metrics_forget(void)
{
    for (struct sonde_abi_metric *metric = metrics; metric; metric = metric->next)
        metric->counter = NULL;
}
