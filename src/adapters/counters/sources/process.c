/* A process's memory and CPU time. It is on by default, so it is read from the sampler's handler
 * and needs no thread. */
#include "adapters/counters/source.h"
#include "base/file.h"
#include "base/nanoseconds.h"

#include <stdlib.h>
#include <string.h>

enum {
    CPU_TIME,
    RESIDENT_MEMORY,
    PEAK_MEMORY,
    COUNTERS
};

static const struct {
    const char *name, *unit;
    double scale;
    uint32_t flags;
    const char *field; /* in /proc/self/status */
    const char *about;
} offers[COUNTERS] = {
    {"cpu_time", "s", 1e-9, 0, NULL, "CPU time of all threads, in the program and the kernel"},
    {"resident_memory", "B", 1024, SONDE_COUNTER_GAUGE, "\nVmRSS:", "Memory in RAM"},
    {"peak_memory", "B", 1024, SONDE_COUNTER_GAUGE | SONDE_COUNTER_PEAK,
     "\nVmHWM:", "The most memory in RAM since the process began, as the kernel saw it"},
};

static struct sonde_counter *counters[COUNTERS];

static void list(sonde_offer_visitor *visit, void *context)
{
    for (size_t i = 0; i < COUNTERS; i++)
        visit(context, offers[i].name, offers[i].about, NULL);
}

static enum sonde_open_result open_counters(const char *name, struct sonde_error *error)
{
    (void)error;
    enum sonde_open_result result = SONDE_OPEN_UNKNOWN;
    for (size_t i = 0; i < COUNTERS; i++) {
        if (*name && strcmp(name, offers[i].name) != 0)
            continue;
        counters[i] = sonde_counter_define(
            &(struct sonde_counter_info){.source = "process",
                                         .name = offers[i].name,
                                         .unit = offers[i].unit,
                                         .scale = offers[i].scale,
                                         .flags = offers[i].flags | SONDE_COUNTER_BUILT_IN});
        result = SONDE_OPENED;
    }
    return result;
}

/* The peak is not taken from getrusage, which carries it over from the program before an exec. */
static void poll_counters(struct sonde_counter_reading *reading)
{
    uint64_t cpu_ns = sonde_ns_of_clock(CLOCK_PROCESS_CPUTIME_ID);
    if (cpu_ns)
        sonde_counter_put(reading, counters[CPU_TIME], cpu_ns);

    static char status[8192]; /* a signal's stack may be small */
    if (sonde_file_text("/proc/self/status", status, sizeof status) <= 0)
        return;
    for (size_t i = RESIDENT_MEMORY; i < COUNTERS; i++) {
        const char *field = strstr(status, offers[i].field);
        if (field)
            sonde_counter_put(reading, counters[i],
                              strtoull(field + strlen(offers[i].field), NULL, 10));
    }
}

static void forget(void)
{
    memset((void *)counters, 0, sizeof counters);
}

const struct sonde_counter_source sonde_process_source = {
    .name = "process",
    .about = "Memory and CPU time; on unless the list has 'none'",
    .list = list,
    .open = open_counters,
    .poll = poll_counters,
    .poll_place = SONDE_POLL_SAMPLES,
    .keeps_no_descriptor = true,
    .forget = forget,
};
