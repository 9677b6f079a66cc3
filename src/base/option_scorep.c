#include "base/option_scorep.h"

#include "base/option_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

const char *sonde_scorep_text(const char *name)
{
    char variable[SONDE_VARIABLE_SIZE];
    snprintf(variable, sizeof variable, SONDE_SCOREP_PREFIX "%s", name);
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

bool sonde_scorep_switch(const char *name, bool usual)
{
    const char *value = sonde_scorep_text(name);
    if (!value)
        return usual;
    char *end = NULL;
    return !strcasecmp(value, "true") || !strcasecmp(value, "yes") || !strcasecmp(value, "on") ||
           (strtol(value, &end, 10) != 0 && !*end);
}

static void turn(struct sonde_options *options, enum sonde_feature feature, bool on)
{
    options->features = on ? options->features | feature : options->features & ~(uint32_t)feature;
}

static void follow(struct sonde_options *options, enum sonde_feature feature, const char *name)
{
    turn(options, feature, sonde_scorep_switch(name, options->features & feature));
}

/* The value is a list of features, or a word for none. */
static bool asks_for_nothing(const char *value)
{
    static const char *const words[] = {"no", "none", "false", "off", "0"};
    for (size_t i = 0; i < SONDE_COUNT_OF(words); i++) {
        if (!strcasecmp(value, words[i]))
            return true;
    }
    return false;
}

/* One feature covers all models. Only CUDA and HIP switch it off, since a "no" for one of the
 * others says nothing about those two. */
static void follow_devices(struct sonde_options *options)
{
    static const char *const models[] = {"CUDA_ENABLE",    "HIP_ENABLE",    "OPENCL_ENABLE",
                                         "OPENACC_ENABLE", "KOKKOS_ENABLE", "OPENMP_TARGET_ENABLE"};
    bool wanted = false;
    bool refused = false;
    for (size_t i = 0; i < SONDE_COUNT_OF(models); i++) {
        const char *value = sonde_scorep_text(models[i]);
        wanted |= value && !asks_for_nothing(value);
        refused |= value && i < 2;
    }
    if (wanted || refused)
        turn(options, SONDE_FEATURE_GPU, wanted);
}

bool sonde_apply_scorep(struct sonde_options *options, const char *value, struct sonde_error *error)
{
    (void)value;
    (void)error;
    const char *timer = sonde_scorep_text("TIMER");
    options->clock =
        timer && strcasecmp(timer, "tsc") != 0 ? SONDE_CLOCK_MONOTONIC : SONDE_CLOCK_AUTO;
    options->trace = sonde_scorep_switch("ENABLE_TRACING", false);
    options->filter = sonde_scorep_text("FILTERING_FILE");
    options->selection = sonde_scorep_text("SELECTIVE_CONFIG_FILE");
    follow(options, SONDE_FEATURE_SAMPLING, "ENABLE_UNWINDING");
    follow(options, SONDE_FEATURE_MEMORY, "MEMORY_RECORDING");
    follow(options, SONDE_FEATURE_IO, "IO_POSIX");
    if (sonde_scorep_switch("MPI_MEMORY_RECORDING", false) ||
        sonde_scorep_switch("SHMEM_MEMORY_RECORDING", false))
        turn(options, SONDE_FEATURE_MEMORY, true);
    follow_devices(options);
    return true;
}

static bool sample_by_timer(struct sonde_options *options, const char *period,
                            struct sonde_error *error)
{
    char *end = NULL;
    long microseconds = strtol(period, &end, 10);
    if (*end || microseconds < 100 || microseconds > 1000000)
        return sonde_fail(error, "the timer's period '%s' is not from 100 to 1000000 microseconds",
                          period);
    options->sample_rate = (uint64_t)((1000000 + microseconds / 2) / microseconds);
    return true;
}

bool sonde_apply_scorep_sampling(struct sonde_options *options, const char *value,
                                 struct sonde_error *error)
{
    static const char timer[] = "timer@";
    static const char cycles[] = "perf_cycles";
    static char counter[256];
    if (!sonde_scorep_switch("ENABLE_UNWINDING", false) || !strcmp(value, "timer"))
        return true;
    if (!*value) {
        turn(options, SONDE_FEATURE_SAMPLING, false);
        return true;
    }
    if (strchr(value, ','))
        return sonde_fail(error, "'%s' names several sources, and one is the most", value);
    if (!strncmp(value, timer, strlen(timer)))
        return sample_by_timer(options, value + strlen(timer), error);
    size_t skipped = strncmp(value, cycles, strlen(cycles)) ? 0 : strlen("perf_");
    snprintf(counter, sizeof counter, "%s", value + skipped);
    options->sample_counter = counter;
    return true;
}

/* Other names, such as the SCOREP_ROOT of a module file or a plugin's own, are no settings. */
static bool is_setting(const char *name)
{
    static const char *const families[] = {
        "CUDA_",  "ENABLE_",    "EXECUTABLE", "FORCE_CFG",    "HIP_",       "LIBWRAP_",
        "MPI_",   "OPENCL_",    "OPENMP_",    "PAGE_SIZE",    "PROFILING_", "SAMPLING_",
        "SHMEM_", "SUBSTRATE_", "TOPOLOGY_",  "TOTAL_MEMORY", "TRACING_",   "VERBOSE",
    };
    for (size_t i = 0; i < SONDE_COUNT_OF(families); i++) {
        if (!strncmp(name, families[i], strlen(families[i])))
            return true;
    }
    return false;
}

static bool is_honoured(const char *variable)
{
    const struct sonde_foreign_variable *row = sonde_foreign_variables;
    while (row->name && strcmp(row->name, variable) != 0)
        row++;
    return row->name != NULL;
}

void sonde_scorep_note_unused(void (*complain)(const char *message))
{
    enum {
        MOST_NAMED = 8
    };
    char names[MOST_NAMED * (SONDE_VARIABLE_SIZE + 2) + 32] = "";
    size_t length = 0;
    int count = 0;
    for (char **entry = environ; entry && *entry; entry++) {
        char name[SONDE_VARIABLE_SIZE];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        const char *stem = name + strlen(SONDE_SCOREP_PREFIX);
        if (!strncmp(name, SONDE_SCOREP_PREFIX, strlen(SONDE_SCOREP_PREFIX)) && is_setting(stem) &&
            sonde_scorep_text(stem) && !is_honoured(name) && count++ < MOST_NAMED)
            length += (size_t)snprintf(names + length, sizeof names - length, "%s%s",
                                       length ? ", " : "", name);
    }
    if (count > MOST_NAMED)
        snprintf(names + length, sizeof names - length, " and %d more", count - MOST_NAMED);
    if (!count)
        return;
    struct sonde_error note;
    sonde_fail(&note, "%s %s no meaning here%s%s", names, count == 1 ? "has" : "have",
               sonde_scorep_text("LIBWRAP_ENABLE") ? "; to wrap a library, use --wrap" : "",
               sonde_scorep_text("SUBSTRATE_PLUGINS") ? "; for live events, see --consumers" : "");
    complain(note.text);
}
