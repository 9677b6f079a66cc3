#include "cli/run.h"

#include "adapters/counters/rehearsal.h"
#include "base/file.h"
#include "base/programs.h"
#include "cli/args.h"
#include "cli/commands.h"
#include "cli/install.h"
#include "export/experiment.h"
#include "record/pack.h"
#include "record/roll.h"
#include "record/rundir.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    EXIT_NOT_EXECUTABLE = 126, /* as in a shell */
    EXIT_NOT_FOUND = 127
};

/* The first word that is a program, and not a launcher or shell. */
static const char *program_name(char **command)
{
    for (char **word = command; *word; word++) {
        char *path = sonde_find_program(*word);
        bool is_program = path && !sonde_is_bystander(sonde_path_base(*word));
        free(path);
        if (is_program)
            return sonde_path_base(*word);
    }
    return sonde_path_base(command[0]);
}

static void join(char **words, char *text, size_t size)
{
    for (size_t length = 0; *words && length < size; words++)
        length += (size_t)snprintf(text + length, size - length, "%s%s", length ? " " : "", *words);
}

static int fail_to_start(const char *name, struct sonde_error *error)
{
    int cause = errno;
    sonde_fail(error, "cannot run '%s': %s", name,
               cause == ENOENT ? "command not found" : strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

static int become_command(void *context)
{
    char **command = context;
    char pid[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    setenv(SONDE_COMMAND_VARIABLE, pid, 1);
    execvp(command[0], command);
    struct sonde_error error;
    int status = fail_to_start(command[0], &error);
    sonde_say("%s", error.text);
    return status;
}

static void warn_of_value(void *context, const char *message, bool is_ours)
{
    (void)context;
    (void)is_ours;
    sonde_say_text(message);
}

/* Returns 0 if the command can start, and otherwise the exit status. */
static int prepare(const struct sonde_run_request *request, struct sonde_claim *claim,
                   struct sonde_error *error)
{
    char *program = sonde_find_program(request->command[0]);
    if (!program)
        return fail_to_start(request->command[0], error);
    free(program);
    if (!sonde_counters_check(&request->options, NULL, error) ||
        !sonde_run_check_files(&request->options, error))
        return SONDE_EXIT_USAGE;
    if (!sonde_experiment_check(error))
        return SONDE_EXIT_FAILURE;

    char *library = sonde_find_library(error);
    bool ready = library &&
                 (!strchr(library, ':') ||
                  sonde_fail(error, "cannot preload %s: its path has a colon", library)) &&
                 sonde_run_claim(claim, error);
    if (ready)
        sonde_run_export(library, claim->path, request->options.features);
    free(library);
    if (ready && claim->created) {
        struct sonde_options unused;
        sonde_options_load(&unused, warn_of_value, NULL);
        sonde_options_check_spelling(sonde_say_text);
        /* Otherwise the summary warns, of the machines that the program really ran on. */
        if (request->options.quiet)
            sonde_counters_check(&request->options, sonde_say_text, error);
    }
    return ready ? SONDE_EXIT_OK : SONDE_EXIT_FAILURE;
}

static int measure(const struct sonde_run_request *request, const struct sonde_claim *claim)
{
    bool is_rank = claim->job->rank >= 0;
    struct sonde_run_ending ending = {claim->path, claim->job, request->options.quiet, true};
    struct sonde_run_heir heir = sonde_run_appoint_heir(&ending);
    int roll = is_rank ? sonde_roll_sign_in(claim->path) : -1;
    int status = sonde_run_child(become_command, (void *)request->command);
    if (status == -1)
        sonde_say("cannot start a process: %s", strerror(errno));
    if (roll >= 0)
        close(roll);
    if (status == -1) {
        sonde_run_dismiss_heir(&heir);
        sonde_run_remove_if_empty(claim->path);
        return SONDE_EXIT_FAILURE;
    }
    /* In a process of its own, so that no trouble there can change the exit status. */
    ending.failed = status != 0;
    sonde_run_child(sonde_run_finish, &ending);
    if (!ending.failed || !sonde_run_is_active(claim->path, NULL))
        sonde_run_dismiss_heir(&heir);
    return sonde_run_adopt_status(status);
}

int sonde_command_run(int argc, char **argv)
{
    struct sonde_job job;
    struct sonde_error error;
    struct sonde_run_request request = {0};
    sonde_job_identify(&job);
    int status = sonde_run_parse(argc, argv, &request, &error);
    if (request.command) {
        char command[1024];
        join(request.command, command, sizeof command);
        struct sonde_claim claim = {.job = &job,
                                    .output = request.options.output,
                                    .program = program_name(request.command),
                                    .command = command};
        status = prepare(&request, &claim, &error);
        if (status == SONDE_EXIT_OK)
            return measure(&request, &claim);
    }
    if (status != SONDE_EXIT_OK)
        sonde_job_say_once(&job, error.text);
    return status;
}
