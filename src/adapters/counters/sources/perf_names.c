#include "adapters/counters/sources/perf_names.h"

#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DEVICES "/sys/bus/event_source/devices"

enum {
    LONGEST_NAME = 256,
    HARDWARE = PERF_TYPE_HARDWARE,
    SOFTWARE = PERF_TYPE_SOFTWARE,
};

static const struct {
    const char *name, *alias;
    uint32_t type, config;
    const char *about;
} generic[] = {
    {"cycles", "cpu-cycles", HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "Processor cycles"},
    {"instructions", NULL, HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "Instructions retired"},
    {"cache-references", NULL, HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES,
     "Accesses to a cache, usually the last level"},
    {"cache-misses", NULL, HARDWARE, PERF_COUNT_HW_CACHE_MISSES, "Misses of that cache"},
    {"branches", "branch-instructions", HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
     "Branches retired"},
    {"branch-misses", NULL, HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, "Mispredicted branches"},
    {"bus-cycles", NULL, HARDWARE, PERF_COUNT_HW_BUS_CYCLES, "Bus cycles"},
    {"ref-cycles", NULL, HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, "Cycles at the nominal frequency"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "Cycles without an instruction to issue"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "Cycles without an instruction to retire"},
    {"task-clock", NULL, SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, "Time on a CPU"},
    {"cpu-clock", NULL, SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, "The same, by each CPU's own clock"},
    {"page-faults", "faults", SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, "Page faults"},
    {"minor-faults", NULL, SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, "Page faults without I/O"},
    {"major-faults", NULL, SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, "Page faults with I/O"},
    {"context-switches", "cs", SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, "Context switches"},
    {"cpu-migrations", "migrations", SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS,
     "Moves to another CPU"},
    {"alignment-faults", NULL, SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS,
     "Unaligned accesses that the kernel carried out"},
    {"emulation-faults", NULL, SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS,
     "Instructions that the kernel emulated"},
};

/* In the order of the kernel's numbers. */
static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                     "iTLB",      "branch",    "node"};
static const char *const accesses[][2] = {
    {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};

enum {
    CACHE_EVENTS = SONDE_COUNT_OF(caches) * SONDE_COUNT_OF(accesses) * 2
};

/* Returns the `config` of the cache event with that index. */
static uint64_t cache_event(size_t index, char name[LONGEST_NAME])
{
    size_t missed = index % 2;
    size_t access = index / 2 % SONDE_COUNT_OF(accesses);
    size_t cache = index / 2 / SONDE_COUNT_OF(accesses);
    snprintf(name, LONGEST_NAME, "%s-%s", caches[cache], accesses[access][missed]);
    return cache | access << 8 | missed << 16;
}

static bool choose(struct perf_event_attr *event, uint32_t type, uint64_t config)
{
    event->type = type;
    event->config = config;
    return true;
}

static bool parse_generic(const char *name, struct perf_event_attr *event)
{
    for (size_t i = 0; i < SONDE_COUNT_OF(generic); i++) {
        if (!strcmp(name, generic[i].name) || (generic[i].alias && !strcmp(name, generic[i].alias)))
            return choose(event, generic[i].type, generic[i].config);
    }
    for (size_t i = 0; i < CACHE_EVENTS; i++) {
        char known[LONGEST_NAME];
        uint64_t config = cache_event(i, known);
        if (!strcasecmp(name, known))
            return choose(event, PERF_TYPE_HW_CACHE, config);
    }
    return false;
}

static bool parse_raw(const char *name, struct perf_event_attr *event)
{
    if (name[0] != 'r')
        return false;
    const char *digits = name + (strncmp(name, "r0x", 3) ? 1 : 3);
    size_t length = strspn(digits, "0123456789abcdefABCDEF");
    return length && length <= 16 && !digits[length] &&
           choose(event, PERF_TYPE_RAW, strtoull(digits, NULL, 16));
}

static bool read_unit_file(const char *unit, const char *folder, const char *name,
                           char text[LONGEST_NAME])
{
    char path[PATH_MAX];
    if (!sonde_path(path, DEVICES "/%s/%s/%s", unit, folder, name) ||
        sonde_file_text(path, text, LONGEST_NAME) <= 0)
        return false;
    text[strcspn(text, "\n")] = '\0';
    return true;
}

/* A term's format, such as "config:0-7,32-35", says which bits its value is spread over. */
static bool place_term(char *format, uint64_t value, struct perf_event_attr *event)
{
    const char *field = strsep(&format, ":");
    __u64 *word = !strcmp(field, "config")    ? &event->config
                  : !strcmp(field, "config1") ? &event->config1
                  : !strcmp(field, "config2") ? &event->config2
                                              : NULL;
    for (char *range; word && (range = strsep(&format, ","));) {
        unsigned long bit = strtoul(range, &range, 10);
        unsigned long last = *range == '-' ? strtoul(range + 1, NULL, 10) : bit;
        for (; bit <= last && bit < 64; bit++, value >>= 1)
            *word |= (value & 1) << bit;
    }
    return word;
}

/* UNIT/EVENT/, which the kernel spells out in terms such as "event=0x3c,umask=0x01". */
static bool parse_published(char *name, struct perf_event_attr *event)
{
    char text[LONGEST_NAME];
    const char *unit = strsep(&name, "/");
    const char *published = strsep(&name, "/");
    if (!name || *name || !read_unit_file(unit, ".", "type", text))
        return false;
    event->type = (uint32_t)strtoul(text, NULL, 10);
    if (!read_unit_file(unit, "events", published, text))
        return false;
    for (char *terms = text, *value; (value = strsep(&terms, ","));) {
        char format[LONGEST_NAME];
        if (!read_unit_file(unit, "format", strsep(&value, "="), format) ||
            !place_term(format, value ? strtoull(value, NULL, 0) : 1, event))
            return false;
    }
    return true;
}

bool sonde_perf_parse(const char *name, struct perf_event_attr *event)
{
    char bare[LONGEST_NAME];
    if (snprintf(bare, sizeof bare, "%s", name) >= LONGEST_NAME)
        return false;
    *event = (struct perf_event_attr){0};
    char *levels = strchr(bare, ':');
    if (levels) {
        *levels++ = '\0';
        if (!*levels || levels[strspn(levels, "uk")])
            return false;
        event->exclude_user = !strchr(levels, 'u');
        event->exclude_kernel = !strchr(levels, 'k');
    }
    return parse_generic(bare, event) || parse_raw(bare, event) || parse_published(bare, event);
}

struct listing {
    sonde_perf_name_visitor *visit;
    void *context;
    const char *unit;
};

/* A file with a dot in its name describes another. */
static bool name_published(void *context, const char *event)
{
    const struct listing *listing = context;
    char name[PATH_MAX];
    if (!strchr(event, '.') && sonde_path(name, "%s/%s/", listing->unit, event))
        listing->visit(listing->context, name, "An event that the kernel publishes");
    return true;
}

/* A unit with a cpumask counts for a whole socket, and not for a thread. */
static bool name_unit(void *context, const char *unit)
{
    struct listing *listing = context;
    char path[PATH_MAX];
    listing->unit = unit;
    if (!read_unit_file(unit, ".", "cpumask", path) && sonde_path(path, DEVICES "/%s/events", unit))
        sonde_directory_visit(path, name_published, listing);
    return true;
}

void sonde_perf_names(sonde_perf_name_visitor *visit, void *context)
{
    for (size_t i = 0; i < SONDE_COUNT_OF(generic); i++)
        visit(context, generic[i].name, generic[i].about);
    for (size_t i = 0; i < CACHE_EVENTS; i++) {
        char name[LONGEST_NAME];
        cache_event(i, name);
        visit(context, name, "A cache event");
    }
    sonde_directory_visit(DEVICES, name_unit, &(struct listing){visit, context, NULL});
}
