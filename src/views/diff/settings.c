#include "views/diff/settings.h"

#include "base/alloc.h"
#include "base/option_table.h"
#include "record/format_fpe.h"
#include "record/format_io.h"
#include "record/format_memory.h"
#include "record/format_ucx.h"
#include "views/diff/tables.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define OPTION_PREFIX "setting."

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(name, names[i]) == 0)
            return true;
    }
    return false;
}

static struct sonde_property *find(const struct sonde_compared_run *run, const char *name)
{
    for (size_t i = 0; i < run->setting_count; i++) {
        if (run->settings[i].name == name)
            return &run->settings[i];
    }
    return NULL;
}

/* The last value of a name holds. Those left out change nothing, or repeat another. */
static void set(struct sonde_pool *pool, struct sonde_compared_run *run, const char *name,
                const char *value)
{
    static const char *const idle[] = {
        "--output",       "--quiet",     "--disable",        SONDE_MEMORY_PROPERTY,
        "mpi.processor",  "mpi.adapter", SONDE_FPE_PROPERTY, SONDE_UCX_LIMIT_PROPERTY,
        SONDE_IO_PROPERTY};
    if (is_among(name, idle, SONDE_COUNT_OF(idle)))
        return;
    name = sonde_pool_text(pool, name);
    struct sonde_property *setting = find(run, name);
    if (!setting) {
        run->settings = sonde_grow(run->settings, run->setting_count, sizeof *setting);
        setting = &run->settings[run->setting_count++];
    }
    *setting = (struct sonde_property){name, *value ? sonde_pool_text(pool, value) : NULL};
}

static void set_number(struct sonde_pool *pool, struct sonde_compared_run *run, const char *name,
                       uint64_t number)
{
    char *text = sonde_format("%" PRIu64, number);
    set(pool, run, name, text);
    free(text);
}

/* A record holds only the options that differ from their defaults. */
static void read_options(struct sonde_pool *pool, const struct sonde_process *process,
                         struct sonde_compared_run *compared)
{
    struct sonde_options defaults;
    sonde_options_default(&defaults);
    compared->features = defaults.features;
    for (const struct sonde_option *option = sonde_option_table; option->name; option++) {
        char usual[PATH_MAX];
        char *property = sonde_format(OPTION_PREFIX "%s", option->name);
        char *name = sonde_format("--%s", option->name);
        const char *given = sonde_process_property(process, property);
        sonde_option_format(option, &defaults, usual);
        set(pool, compared, name, given ? given : usual);
        struct sonde_error unknown;
        if (given && option->type == SONDE_OPTION_ADD)
            sonde_option_parse_set(option->words, given, &compared->features, &unknown);
        free(property);
        free(name);
    }
}

void sonde_settings_read(struct sonde_pool *pool, const struct sonde_run *run,
                         struct sonde_compared_run *compared)
{
    const struct sonde_process *process = run->ranks[0].process;
    set_number(pool, compared, "ranks", compared->ranks);
    set_number(pool, compared, "threads", compared->threads);
    set_number(pool, compared, "hosts", run->host_count);
    for (size_t i = 0; i < process->property_count; i++) {
        const struct sonde_property *property = &process->properties[i];
        if (strncmp(property->name, OPTION_PREFIX, strlen(OPTION_PREFIX)) != 0)
            set(pool, compared, property->name, property->value);
    }
    read_options(pool, process, compared);
    /* A run of an earlier release had other defaults. */
    if (!sonde_process_property(process, SONDE_IO_PROPERTY))
        compared->features &= ~(uint32_t)SONDE_FEATURE_IO;
    if (!run->sampled)
        compared->features &= ~(uint32_t)SONDE_FEATURE_SAMPLING;
}

bool sonde_settings_measure(const struct sonde_compared_run *run,
                            const struct sonde_function *function)
{
    static const uint32_t needs[SONDE_KIND_COUNT] = {[0] = SONDE_FEATURE_SAMPLING,
                                                     [SONDE_KIND_MPI] = SONDE_FEATURE_MPI,
                                                     [SONDE_KIND_THREAD] = SONDE_FEATURE_THREADS,
                                                     [SONDE_KIND_OPENMP] = SONDE_FEATURE_OPENMP,
                                                     [SONDE_KIND_IO] = SONDE_FEATURE_IO,
                                                     [SONDE_KIND_MEMORY] = SONDE_FEATURE_MEMORY,
                                                     [SONDE_KIND_SHMEM] = SONDE_FEATURE_SHMEM,
                                                     [SONDE_KIND_DEVICE_API] = SONDE_FEATURE_GPU,
                                                     [SONDE_KIND_DEVICE] = SONDE_FEATURE_GPU};
    return function->kind >= SONDE_KIND_COUNT || !(needs[function->kind] & ~run->features);
}

static void put_difference(const struct sonde_diff_request *request, struct sonde_table *table,
                           const struct sonde_compared_run *run, const char *name)
{
    static const char *const sizes[] = {"ranks", "threads", "hosts"};
    const struct sonde_comparison *comparison = request->comparison;
    const struct sonde_property *before = find(comparison->runs, name);
    const struct sonde_property *after = find(run, name);
    const char *values[] = {before ? before->value : NULL, after ? after->value : NULL};
    if (values[0] == values[1] ||
        (comparison->scaling && is_among(name, sizes, SONDE_COUNT_OF(sizes))))
        return;
    sonde_put_text(table, name);
    sonde_put_text(table, run->directory);
    sonde_put_text(table, values[0]);
    sonde_put_text(table, values[1]);
}

void sonde_diff_settings(const struct sonde_diff_request *request, struct sonde_table *table)
{
    const struct sonde_comparison *comparison = request->comparison;
    const struct sonde_compared_run *first = comparison->runs;
    const struct sonde_column columns[] = {
        {"setting", "setting", SONDE_TEXT, false},
        {"run", comparison->scaling ? "run" : NULL, SONDE_TEXT, false},
        {"before", comparison->scaling ? "in the smallest" : "before", SONDE_TEXT, false},
        {"after", comparison->scaling ? "in this one" : "after", SONDE_TEXT, false}};
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    for (const struct sonde_compared_run *run = first + 1; run < first + comparison->run_count;
         run++) {
        for (size_t i = 0; i < first->setting_count; i++)
            put_difference(request, table, run, first->settings[i].name);
        for (size_t i = 0; i < run->setting_count; i++) {
            if (!find(first, run->settings[i].name))
                put_difference(request, table, run, run->settings[i].name);
        }
    }
    table->heading = "Settings that differ";
    table->note = table->cell_count ? NULL : "None.";
}
