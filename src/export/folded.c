/* Folded stacks, the input of flame graph tools. Each call path has a line: its names joined by
 * ';', a blank, and its self time in whole microseconds, summed over ranks and threads. */
#include "export/export.h"

#include "analysis/profile.h"
#include "base/alloc.h"
#include "base/printable.h"

#include <stdlib.h>
#include <string.h>

struct folding {
    struct sonde_run *run;
    double *seconds; /* by path */
};

static void add_rank(void *context, const struct sonde_rank_data *data)
{
    struct folding *folding = context;
    struct sonde_profile profile = sonde_profile_of(folding->run, data);
    for (size_t i = 0; i < profile.count; i++) {
        const struct sonde_step *step = &profile.steps[i];
        folding->seconds[folding->run->nodes[step->at.node].path] += step->sum.self;
    }
    free(profile.steps);
}

static void print_stack(FILE *out, const struct sonde_run *run, uint32_t path)
{
    const char **names = sonde_path_names(run, path);
    for (size_t i = 0; names[i]; i++) {
        char *name = sonde_printable(names[i]);
        for (char *separator = name; (separator = strchr(separator, ';'));)
            *separator = ':';
        fprintf(out, "%s%s", i ? ";" : "", name);
        free(name);
    }
    free(names);
}

bool sonde_export_folded(const struct sonde_export_job *job, struct sonde_error *error)
{
    struct sonde_run *run = job->run;
    struct folding folding = {run, sonde_calloc(run->path_count, sizeof *folding.seconds)};
    bool read = sonde_run_visit_profiles(run, add_rank, &folding, error);
    for (uint32_t path = 1; read && path < run->path_count; path++) {
        double microseconds = folding.seconds[path] * 1e6;
        if (microseconds > 0.5) {
            print_stack(job->out, run, path);
            fprintf(job->out, " %.0f\n", microseconds);
        }
    }
    free(folding.seconds);
    return read;
}
