/* Leaves reports after a run, under the names that mpiP gives them. */
#include "analysis/warnings.h"
#include "base/alloc.h"
#include "base/file.h"
#include "base/mpip_options.h"
#include "export/export.h"
#include "export/mpip.h"
#include "export/turn.h"
#include "record/snapshot.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct series {
    const char *option_text;
    struct sonde_mpip_options options;
    unsigned sequence; /* of the last report */
};

static char *next_path(struct series *series, const struct sonde_run *run)
{
    const struct sonde_process *first = run->ranks[0].process;
    const char *program = *series->options.executable ? series->options.executable
                                                      : sonde_process_property(first, "program");
    for (;;) {
        char *path = sonde_format("%s/%s.%u.%d.%u.mpiP", series->options.directory,
                                  program ? sonde_path_base(program) : "Unknown", run->size,
                                  first->header.pid, ++series->sequence);
        struct stat status;
        if (lstat(path, &status) != 0)
            return path;
        free(path);
    }
}

static bool leave_report(struct series *series, struct sonde_run *run, enum sonde_mpip_style style)
{
    char *path = next_path(series, run);
    struct sonde_export_job job = {.run = run,
                                   .options = {.mpip = series->option_text, .mpip_style = style}};
    struct sonde_error error;
    size_t known_warnings = run->warning_count;
    bool left = sonde_export(sonde_export_format_named("mpip"), job, path, &error);
    sonde_run_say_warnings(run, known_warnings);
    if (left)
        sonde_say("mpiP report: %s", path);
    else
        sonde_say("no mpiP report: %s", error.text);
    free(path);
    return left;
}

static void leave_reports_of(struct series *series, const char *directory)
{
    struct sonde_error error;
    struct sonde_run *run = sonde_run_open(directory, &error);
    if (!run) {
        sonde_say("no mpiP report: %s", error.text);
        return;
    }
    const char *asked = sonde_process_property(run->ranks[0].process, "snapshot");
    bool concise = asked ? strcmp(asked, "concise") == 0 : series->options.concise;
    bool both = series->options.both_styles;
    bool going = run->uses_mpi;
    if (going && (both || concise))
        going = leave_report(series, run, SONDE_MPIP_CONCISE);
    if (going && (both || !concise))
        leave_report(series, run, SONDE_MPIP_VERBOSE);
    sonde_run_close(run);
}

void sonde_mpip_leave_reports(const char *run)
{
    struct series series = {.option_text = getenv("MPIP")};
    if (!series.option_text || !sonde_export_take_turn(run, ".mpip"))
        return;
    sonde_mpip_options_parse(series.option_text, &series.options, NULL, NULL);
    char snapshot[PATH_MAX];
    for (unsigned number = 1; sonde_snapshot_find(snapshot, run, number); number++)
        leave_reports_of(&series, snapshot);
    if (!series.options.no_final_report)
        leave_reports_of(&series, run);
}
