/* Opens and closes a run. */
#include "analysis/loader.h"

#include "base/alloc.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const size_t default_budget = (size_t)128 << 20;

void sonde_run_warn(struct sonde_run *run, const char *format, ...)
{
    char text[2 * sizeof(struct sonde_error)];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *warning = sonde_pool_text(&run->loader->pool, text);
    if (sonde_map_number(&run->loader->warnings, (uintptr_t)warning, 0) > run->warning_count) {
        run->warnings = sonde_grow(run->warnings, run->warning_count, sizeof *run->warnings);
        run->warnings[run->warning_count++] = warning;
    }
}

/* Warnings of missing ranks matter more, and so come first. */
static void warn_of_symbols(void *context, const char *message)
{
    struct sonde_run *run = context;
    struct sonde_loader *loader = run->loader;
    if (run->size) {
        sonde_run_warn(run, "%s", message);
        return;
    }
    loader->early_warnings =
        sonde_grow(loader->early_warnings, loader->early_warning_count, sizeof(char *));
    loader->early_warnings[loader->early_warning_count++] = sonde_pool_text(&loader->pool, message);
}

static struct sonde_run *empty_run(const char *directory, size_t budget)
{
    struct sonde_run *run = sonde_calloc(1, sizeof *run);
    run->loader = sonde_calloc(1, sizeof *run->loader);
    run->loader->copy_budget = budget;
    run->directory = sonde_pool_text(&run->loader->pool, directory);
    sonde_start_tree(run);
    run->comms = sonde_grow(NULL, run->comm_count++, sizeof *run->comms);
    return run;
}

/* The ranks of a visit take megabytes and free them. By default malloc would return them to the
 * kernel every time, and the page faults would cost more than the work. */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

static bool load(struct sonde_run *run, struct sonde_error *error)
{
    const struct sonde_loader *loader = run->loader;
    run->symbols = sonde_symbols_open(run->directory, warn_of_symbols, run);
    if (!sonde_load_processes(run, error) || loader->sums.summing == SONDE_SUM_SPOILT)
        return false;
    sonde_assign_ranks(run);
    sonde_warn_of_checkpoints(run);
    sonde_judge_completeness(run);
    sonde_merge_comms(run);
    sonde_warn_of_losses(run);
    for (size_t i = 0; i < loader->early_warning_count; i++)
        sonde_run_warn(run, "%s", loader->early_warnings[i]);
    return sonde_sums_complete(run, error);
}

struct sonde_run *sonde_run_open_within(const char *directory, size_t budget,
                                        struct sonde_error *error)
{
    keep_freed_memory();
    struct sonde_run *run = empty_run(directory, budget);
    bool loaded = load(run, error);
    if (run->loader->sums.summing == SONDE_SUM_SPOILT) {
        sonde_run_close(run);
        run = empty_run(directory, budget);
        run->loader->sums.summing = SONDE_SUM_LATE;
        loaded = load(run, error);
    }
    if (loaded)
        return run;
    sonde_run_close(run);
    return NULL;
}

struct sonde_run *sonde_run_open(const char *directory, struct sonde_error *error)
{
    return sonde_run_open_within(directory, default_budget, error);
}

static void free_loader(struct sonde_loader *loader)
{
    for (size_t i = 0; i < loader->process_count; i++) {
        struct sonde_process *process = loader->processes[i];
        free(process->properties);
        free(process->notes);
        free(process->comms);
        free(process->lives);
        free(process->copy);
        free(process->counters);
    }
    free(loader->processes);
    free(loader->positions);
    free(loader->regions);
    free(loader->early_warnings);
    sonde_sums_free(&loader->sums);
    struct sonde_map *maps[] = {&loader->process_by_id, &loader->warnings, &loader->functions,
                                &loader->nodes,         &loader->paths,    &loader->frames,
                                &loader->moves,         &loader->marks,    &loader->comms,
                                &loader->comm_members,  &loader->meanings};
    for (size_t i = 0; i < SONDE_COUNT_OF(maps); i++)
        sonde_map_free(maps[i]);
    sonde_chains_free(&loader->walks);
    sonde_pool_free(&loader->pool);
    free(loader);
}

void sonde_run_close(struct sonde_run *run)
{
    if (!run)
        return;
    if (run->symbols)
        sonde_symbols_close(run->symbols);
    for (size_t i = 0; i < run->comm_count; i++)
        free(run->comms[i].members);
    free(run->comms);
    free(run->paths);
    free(run->nodes);
    free(run->functions);
    free(run->hosts);
    free(run->worlds);
    free(run->ranks);
    free(run->warnings);
    free_loader(run->loader);
    free(run);
}
