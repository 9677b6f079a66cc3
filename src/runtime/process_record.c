#include "runtime/process_record.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/option_scorep.h"
#include "base/option_table.h"
#include "base/programs.h"
#include "record/checkpoint.h"
#include "record/filesystem.h"
#include "record/pack.h"
#include "record/rundir.h"
#include "runtime/load.h"
#include "runtime/process_keeper.h"
#include "runtime/runtime.h"
#include "runtime/store.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

bool sonde_process_is_bystander(void)
{
    char path[PATH_MAX];
    const char *name = sonde_path_base(sonde_own_program(path));
    /* A user's own ./test or ./time is not the system's. */
    bool is_system = !strncmp(path, "/usr/", strlen("/usr/")) || strstr(path, "bin/");
    return sonde_is_launcher(name) || (is_system && sonde_is_bystander(name));
}

static void warn_of_value(void *context, const char *message, bool is_ours)
{
    (void)context;
    sonde_say("%s%s", is_ours ? "ignoring " : "", message);
}

/* Without `sonde run`, the process that creates the run speaks for the whole job. */
static void announce(const struct sonde_claim *claim)
{
    struct sonde_options unused;
    sonde_options_load(&unused, warn_of_value, NULL);
    sonde_options_check_spelling(sonde_say_text);
    if (claim->output && claim->renumbered)
        sonde_say("%s exists and is not empty; recording in %s", claim->output, claim->path);
}

static bool claim_run(struct sonde_process_record *record, const struct sonde_job *job,
                      const char *output, struct sonde_error *error)
{
    char command[1024];
    sonde_process_command(getpid(), command, sizeof command);
    struct sonde_claim claim = {.job = job,
                                .output = output,
                                .program = program_invocation_short_name,
                                .command = command,
                                .may_renumber = true};
    if (!sonde_run_claim(&claim, error))
        return false;
    if (claim.created)
        announce(&claim);
    record->keep_if_brief = true;
    setenv(SONDE_RUN_VARIABLE, claim.path, 1); /* children belong to the same run */
    return sonde_path(record->run, "%s", claim.path);
}

/* Returns whether the parent is a launcher. */
static bool find_ancestors(int32_t ancestors[SONDE_ANCESTORS])
{
    bool launched = false;
    pid_t pid = getppid();
    for (size_t i = 0; i < SONDE_ANCESTORS && pid > 0; i++) {
        struct sonde_process_facts facts;
        ancestors[i] = pid;
        if (sonde_process_facts(pid, &facts) && i == 0)
            launched = sonde_is_launcher(facts.name);
        pid = facts.parent;
    }
    return launched;
}

static bool is_command(void)
{
    const char *pid = getenv(SONDE_COMMAND_VARIABLE);
    return pid && strtol(pid, NULL, 10) == getpid();
}

const char *sonde_process_record_folder(const struct sonde_process_record *record)
{
    return record->spool.path[0] ? record->spool.path : record->run;
}

static bool is_on_network(const char *run, const struct sonde_options *options)
{
    if (options->storage == SONDE_STORAGE_AUTO)
        return sonde_network_filesystem_at(run);
    return options->storage == SONDE_STORAGE_NETWORK;
}

/* The last of a host's memory is left to the program, whose MPI library may need it. */
static bool create_in_spool(struct sonde_process_record *record,
                            const struct sonde_rec_header *header,
                            const struct sonde_options *options, struct sonde_error *error)
{
    struct sonde_spool *spool = &record->spool;
    if (!spool->path[0] &&
        !sonde_spool_name(spool, options->spool_dir, record->run, record->host, error))
        return false;
    spool->label.interval = options->checkpoint_interval;
    int joining = sonde_spool_join(spool, error);
    if (joining >= 0) {
        record->writer = sonde_writer_create_spooled(spool->path, record->host, header,
                                                     options->record_limit, error);
        sonde_spool_unlock(joining);
    }
    if (!record->writer)
        sonde_spool_remove(spool, false);
    else if (sonde_keeper_start(spool, &record->no_keeper))
        record->no_keeper.text[0] = '\0';
    return record->writer != NULL;
}

static bool create(struct sonde_process_record *record, const struct sonde_job *job,
                   const struct sonde_options *options, bool forked, struct sonde_error *error)
{
    struct sonde_rec_header header = {
        .world = job->world,
        .state = SONDE_PROCESS_RUNNING,
        .flags =
            (forked ? SONDE_PROCESS_FORKED : 0) | (is_command() ? SONDE_PROCESS_IS_COMMAND : 0),
        .rank = job->rank,
        .world_size = job->size,
        .pid = getpid(),
        .uid = getuid(),
    };
    record->keep_if_brief |= find_ancestors(header.ancestors) || is_command();
    sonde_runtime_stamp(&header);
    sonde_host_name(record->host);
    header.id = sonde_hash_bytes(sonde_hash_bytes(0, record->host, strlen(record->host)), &header,
                                 sizeof header);
    if (record->spool.path[0] || is_on_network(record->run, options))
        return create_in_spool(record, &header, options, error);
    record->writer =
        sonde_writer_create(record->run, record->host, &header, options->record_limit, error);
    return record->writer != NULL;
}

bool sonde_process_record_open(struct sonde_process_record *record,
                               const struct sonde_options *options, bool forked)
{
    struct sonde_job job;
    struct sonde_error error;
    sonde_job_identify(&job);
    record->keep_if_brief = false;
    const char *given = getenv(SONDE_RUN_VARIABLE);
    if (!record->run[0] && given)
        sonde_path(record->run, "%s", given);
    if ((record->run[0] || claim_run(record, &job, options->output, &error)) &&
        create(record, &job, options, forked, &error))
        return true;

    struct sonde_error warning;
    sonde_fail(&warning, "%s; the program runs on unmeasured", error.text);
    sonde_job_say_once(&job, warning.text);
    return false;
}

static void describe_settings(const struct sonde_options *options)
{
    struct sonde_options defaults;
    sonde_options_default(&defaults);
    for (const struct sonde_option *option = sonde_option_table; option->name; option++) {
        char name[SONDE_VARIABLE_SIZE];
        char value[PATH_MAX];
        char usual[PATH_MAX];
        sonde_option_format(option, options, value);
        sonde_option_format(option, &defaults, usual);
        snprintf(name, sizeof name, "setting.%s", option->name);
        if (strcmp(value, usual) != 0)
            sonde_store_property(name, value);
    }
}

void sonde_process_record_describe(const struct sonde_process_record *record,
                                   const struct sonde_options *options)
{
    char text[PATH_MAX];
    sonde_store_property("host", record->host);
    sonde_store_property("program", sonde_own_program(text));
    sonde_process_command(getpid(), text, sizeof text);
    sonde_store_property("command", text);
    describe_settings(options);
    if (record->no_keeper.text[0])
        sonde_store_note("a host saved its records only at the end: cannot start " SONDE_KEEPER
                         ": %s",
                         record->no_keeper.text);
}

bool sonde_may_be_in_signal_handler(void)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    return pthread_sigmask(SIG_BLOCK, NULL, &blocked) != 0 || !sigisemptyset(&blocked);
}

/* Names and reports need the heavy libraries, which only the command has. */
static void leave_reports(const char *run, bool uses_mpi)
{
    char command[PATH_MAX];
    char *arguments[] = {command, "--leave-mpip", (char *)run, NULL};
    pid_t child = 0;
    bool wanted = (uses_mpi && getenv("MPIP")) || sonde_scorep_text("EXPERIMENT_DIRECTORY");
    if (!wanted || getenv(SONDE_COMMAND_VARIABLE) ||
        !sonde_path(command, "%s/../bin/sonde", sonde_library_folder()))
        return;
    int failure = posix_spawn(&child, command, NULL, NULL, arguments, environ);
    if (failure)
        sonde_say("no report: cannot run %s: %s", command, strerror(failure));
    while (!failure && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}

/* The keeper cannot be left to do this: a batch system kills it once the ranks have exited. */
static void save_host(const struct sonde_process_record *record)
{
    struct sonde_error error;
    bool compress = !sonde_may_be_in_signal_handler();
    /* Records that cannot be packed are still read, so only a spool's failure needs a message. */
    if (!record->spool.path[0])
        sonde_run_pack(record->run, record->host, compress, &error);
    else if (!sonde_checkpoint(&record->spool, compress, &error))
        sonde_say("the records of %s were not saved: %s", record->host, error.text);
}

void sonde_process_record_close(const struct sonde_process_record *record)
{
    struct sonde_rec_header *header = sonde_writer_header(record->writer);
    if (!record->keep_if_brief && sonde_record_is_trivial(header))
        sonde_writer_discard(record->writer);
    else
        __atomic_store_n(&header->state, SONDE_PROCESS_EXITED, __ATOMIC_SEQ_CST);

    if (sonde_run_is_active(sonde_process_record_folder(record), record->host))
        return;
    save_host(record);
    leave_reports(record->run, header->flags & SONDE_PROCESS_USES_MPI);
}
