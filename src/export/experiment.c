#include "export/experiment.h"

#include "analysis/warnings.h"
#include "base/alloc.h"
#include "base/draft.h"
#include "base/file.h"
#include "base/option_scorep.h"
#include "base/text_file.h"
#include "export/export.h"
#include "export/text.h"
#include "export/turn.h"
#include "record/atomic.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MANIFEST "MANIFEST.md"

struct experiment {
    struct sonde_run *run;
    char directory[PATH_MAX];
    FILE *manifest;
};

static const char *directory_asked_for(void)
{
    const char *directory = getenv(SONDE_EXPERIMENT_VARIABLE);
    return directory && *directory ? directory : NULL;
}

static bool is_result(const char *name)
{
    return !strcmp(name, MANIFEST) || !strcmp(name, "scorep.cfg") || !strcmp(name, "traces") ||
           !strncmp(name, "traces.", strlen("traces.")) || sonde_path_has_suffix(name, ".cubex");
}

static bool note_result(void *found, const char *name)
{
    return !(*(bool *)found = is_result(name));
}

static bool holds_experiment(const char *directory)
{
    bool found = false;
    sonde_directory_visit(directory, note_result, &found);
    return found;
}

static bool may_replace(void)
{
    return sonde_scorep_switch("OVERWRITE_EXPERIMENT_DIRECTORY", true);
}

static bool cannot_use(const char *directory, struct sonde_error *error)
{
    return sonde_fail(error, "cannot use %s as the experiment directory: %s", directory,
                      strerror(errno));
}

bool sonde_experiment_check(struct sonde_error *error)
{
    const char *directory = directory_asked_for();
    if (!directory)
        return true;
    if (!may_replace() && holds_experiment(directory))
        return sonde_fail(error,
                          "%s holds an experiment, and SCOREP_OVERWRITE_EXPERIMENT_DIRECTORY is "
                          "false",
                          directory);
    char *path = sonde_format("%s/", directory);
    bool usable = access(path, W_OK) == 0 ||
                  (errno == ENOENT && access(dirname(path), W_OK) == 0) ||
                  cannot_use(directory, error);
    free(path);
    return usable;
}

/* `start`, the time and, if that is taken, a number. */
static bool unused_name(char path[PATH_MAX], const char *start)
{
    char stamp[32] = "";
    time_t now = time(NULL);
    struct tm local;
    if (localtime_r(&now, &local))
        strftime(stamp, sizeof stamp, "%Y%m%d_%H%M%S", &local);
    bool fits = sonde_path(path, "%s-%s", start, stamp);
    for (int number = 2; fits && access(path, F_OK) == 0; number++)
        fits = sonde_path(path, "%s-%s-%d", start, stamp, number);
    return fits;
}

/* `directory` has been resolved. */
static bool lies_in(const char *path, const char *directory)
{
    char real[PATH_MAX];
    size_t length = strlen(directory);
    return !realpath(path, real) ||
           (!strncmp(real, directory, length) && (!real[length] || real[length] == '/'));
}

/* A directory that cannot make way, as the one in which the job runs, gets a new one inside. */
static bool make_way(char directory[PATH_MAX], const char *run)
{
    char real[PATH_MAX];
    char other[PATH_MAX];
    if (!realpath(directory, real))
        return false;
    if (may_replace() && !lies_in(".", real) && !lies_in(run, real) && unused_name(other, real) &&
        rename(real, other) == 0) {
        sonde_say("the earlier experiment is now %s", other);
        return mkdir(real, 0777) == 0;
    }
    return sonde_path(other, "%s/scorep", real) && unused_name(directory, other) &&
           mkdir(directory, 0777) == 0;
}

static bool claim_directory(struct experiment *experiment, struct sonde_error *error)
{
    char *directory = experiment->directory;
    bool claimed = sonde_path(directory, "%s", directory_asked_for()) &&
                   (holds_experiment(directory) ? make_way(directory, experiment->run->directory)
                                                : mkdir(directory, 0777) == 0 || errno == EEXIST);
    return claimed || cannot_use(directory_asked_for(), error);
}

static void list(const struct experiment *experiment, const char *name, const char *about)
{
    fputs("- `", experiment->manifest);
    sonde_export_text(experiment->manifest, name, 0);
    fprintf(experiment->manifest, "`: %s\n", about);
}

static bool leave_profile(const struct experiment *experiment, struct sonde_error *error)
{
    const char *stem = sonde_scorep_text("PROFILING_BASE_NAME");
    char *path = sonde_format("%s/%s.cubex", experiment->directory,
                              stem ? sonde_path_base(stem) : "profile");
    bool left = sonde_export(sonde_export_format_named("cubex"),
                             (struct sonde_export_job){.run = experiment->run}, path, error);
    if (left)
        list(experiment, sonde_path_base(path), "the profile, for Cube");
    free(path);
    return left;
}

/* The export fills a directory of its own, whose entries then move up, the anchor file last. */
static bool leave_trace(const struct experiment *experiment, struct sonde_error *error)
{
    static const char *const names[] = {"traces", "traces.def", "traces.otf2"};
    char *draft = sonde_format("%s/traces.draft", experiment->directory);
    bool left = sonde_export(sonde_export_format_named("otf2"),
                             (struct sonde_export_job){.run = experiment->run}, draft, error);
    for (size_t i = 0; left && i < SONDE_COUNT_OF(names); i++) {
        char *from = sonde_format("%s/%s", draft, names[i]);
        char *to = sonde_format("%s/%s", experiment->directory, names[i]);
        left = rename(from, to) == 0 || cannot_use(experiment->directory, error);
        free(from);
        free(to);
    }
    if (left)
        list(experiment, "traces.otf2", "the trace, with `traces.def` and `traces/`");
    rmdir(draft);
    free(draft);
    return left;
}

static bool leave_text(const struct experiment *experiment, const char *name, const char *text,
                       struct sonde_error *error)
{
    char *path = sonde_format("%s/%s", experiment->directory, name);
    bool left = sonde_atomic_replace(path, text, strlen(text), error);
    free(path);
    return left;
}

static const char *setting(const struct experiment *experiment, const char *name)
{
    return sonde_process_property(experiment->run->ranks[0].process, name);
}

/* A file that has the copy's name already may be the original, and stays. */
static bool leave_copy(const struct experiment *experiment, const char *original, const char *name,
                       struct sonde_error *error)
{
    char path[PATH_MAX];
    if (!original || !sonde_path(path, "%s/%s", experiment->directory, name) ||
        access(path, F_OK) == 0)
        return true;
    struct sonde_text_file file;
    bool left = sonde_text_file_read(&file, original, error) &&
                leave_text(experiment, name, file.text, error);
    if (left)
        list(experiment, name, "a copy of the file that the run was given");
    sonde_text_file_free(&file);
    return left;
}

static void begin_manifest(const struct experiment *experiment)
{
    fputs("# Experiment\n\nWritten by sonde " SONDE_VERSION " from the run\n\n    ",
          experiment->manifest);
    sonde_export_text(experiment->manifest, experiment->run->directory, 0);
    fprintf(experiment->manifest, "\n\nwhich holds more; see `sonde report`.%s\n\n",
            experiment->run->complete ? "" : " The run is incomplete.");
}

static void report(bool done, const struct sonde_error *error)
{
    if (!done)
        sonde_say("the experiment is not whole: %s", error->text);
}

static void fill(struct experiment *experiment)
{
    struct sonde_error error;
    char *manifest = NULL;
    size_t size = 0;
    experiment->manifest = sonde_draft_open(&manifest, &size);
    begin_manifest(experiment);
    if (sonde_scorep_switch("ENABLE_PROFILING", true))
        report(leave_profile(experiment, &error), &error);
    if (setting(experiment, "setting.trace"))
        report(leave_trace(experiment, &error), &error);
    report(leave_copy(experiment, setting(experiment, "setting.filter"), "scorep.filter", &error),
           &error);
    report(leave_copy(experiment, setting(experiment, "setting.selection"), "scorep.selective",
                      &error),
           &error);
    sonde_draft_close(experiment->manifest);
    report(leave_text(experiment, MANIFEST, manifest, &error), &error);
    free(manifest);
}

void sonde_experiment_leave(const char *run)
{
    if (!directory_asked_for() || !sonde_export_take_turn(run, ".experiment"))
        return;
    struct sonde_error error;
    struct experiment experiment = {.run = sonde_run_open(run, &error)};
    if (experiment.run && claim_directory(&experiment, &error)) {
        size_t known_warnings = experiment.run->warning_count;
        fill(&experiment);
        sonde_run_say_warnings(experiment.run, known_warnings);
        sonde_say("experiment directory: %s", experiment.directory);
    } else {
        sonde_say("no experiment directory: %s", error.text);
    }
    sonde_run_close(experiment.run);
}
