/* The fields of getrusage: totals from the whole process, and call paths from each thread. */
#include "adapters/counters/source.h"

#include <stddef.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>

enum kind {
    COUNT,
    TIME,
    KILOBYTES,
    UNUSED /* Linux leaves it at 0 */
};

#define FIELD(name) #name, offsetof(struct rusage, name)

static const struct field {
    const char *name;
    size_t offset;
    enum kind kind;
    const char *about;
} fields[] = {
    {FIELD(ru_utime), TIME, "CPU time in the program"},
    {FIELD(ru_stime), TIME, "CPU time in the kernel"},
    {FIELD(ru_maxrss), KILOBYTES, "The most memory in RAM, also before an exec"},
    {FIELD(ru_minflt), COUNT, "Page faults that needed no disk"},
    {FIELD(ru_majflt), COUNT, "Page faults that read from a disk"},
    {FIELD(ru_inblock), COUNT, "Blocks of 512 bytes read from disks"},
    {FIELD(ru_oublock), COUNT, "Blocks of 512 bytes written to disks"},
    {FIELD(ru_nvcsw), COUNT, "Times that a thread gave up its core"},
    {FIELD(ru_nivcsw), COUNT, "Times that its core was taken from a thread"},
    {FIELD(ru_ixrss), UNUSED, "Shared memory"},
    {FIELD(ru_idrss), UNUSED, "Private data"},
    {FIELD(ru_isrss), UNUSED, "Private stack"},
    {FIELD(ru_nswap), UNUSED, "Swaps"},
    {FIELD(ru_msgsnd), UNUSED, "Messages sent"},
    {FIELD(ru_msgrcv), UNUSED, "Messages received"},
    {FIELD(ru_nsignals), UNUSED, "Signals received"},
};

static const char not_counted[] = "Linux does not count it";

static struct sonde_counter *counters[SONDE_COUNT_OF(fields)];

static void list(sonde_offer_visitor *visit, void *context)
{
    for (const struct field *field = fields; field < fields + SONDE_COUNT_OF(fields); field++)
        visit(context, field->name, field->about, field->kind == UNUSED ? not_counted : NULL);
}

static struct sonde_counter *define(const struct field *field)
{
    struct sonde_counter_info info = {
        .source = "rusage", .name = field->name, .scope = SONDE_SCOPE_THREAD};
    if (field->kind == TIME) {
        info.unit = "s";
        info.scale = 1e-6;
    } else if (field->kind == KILOBYTES) {
        info.unit = "B";
        info.scale = 1024;
        info.scope = SONDE_SCOPE_PROCESS;
        info.flags = SONDE_COUNTER_GAUGE | SONDE_COUNTER_PEAK;
    }
    return sonde_counter_define(&info);
}

static enum sonde_open_result open_fields(const char *name, struct sonde_error *error)
{
    bool all = !*name || strcasecmp(name, "all") == 0;
    enum sonde_open_result result = SONDE_OPEN_UNKNOWN;
    for (size_t i = 0; i < SONDE_COUNT_OF(fields); i++) {
        if (all ? fields[i].kind == UNUSED : strcasecmp(name, fields[i].name) != 0)
            continue;
        if (fields[i].kind == UNUSED) {
            sonde_fail(error, "%s", not_counted);
            return SONDE_OPEN_UNAVAILABLE;
        }
        counters[i] = define(&fields[i]);
        result = SONDE_OPENED;
    }
    return result;
}

static uint64_t value_of(const struct field *field, const struct rusage *usage)
{
    const void *place = (const char *)usage + field->offset;
    if (field->kind != TIME)
        return (uint64_t) * (const long *)place;
    const struct timeval *time = place;
    return (uint64_t)time->tv_sec * 1000000 + (uint64_t)time->tv_usec;
}

static void read_usage(struct sonde_counter_reading *reading, bool of_thread)
{
    struct rusage usage;
    if (getrusage(of_thread ? RUSAGE_THREAD : RUSAGE_SELF, &usage) != 0)
        return;
    for (size_t i = 0; i < SONDE_COUNT_OF(fields); i++) {
        if (counters[i] && !(of_thread && fields[i].kind == KILOBYTES))
            sonde_counter_put(reading, counters[i], value_of(&fields[i], &usage));
    }
}

static void poll_process(struct sonde_counter_reading *reading)
{
    read_usage(reading, false);
}

/* A thread needs no state of its own. */
static void *thread_open(void)
{
    return (void *)counters;
}

static void thread_read(void *state, struct sonde_counter_reading *reading)
{
    (void)state;
    read_usage(reading, true);
}

static void forget(void)
{
    memset((void *)counters, 0, sizeof counters);
}

const struct sonde_counter_source sonde_rusage_source = {
    .name = "rusage",
    .about = "The kernel's accounts of each thread, by call path",
    .list = list,
    .open = open_fields,
    .poll = poll_process,
    .poll_place = SONDE_POLL_SAMPLES,
    .keeps_no_descriptor = true,
    .thread_open = thread_open,
    .thread_read = thread_read,
    .reads_in_handler = true,
    .forget = forget,
};
