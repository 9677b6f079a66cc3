/* The parts of `sonde run`. */
#ifndef SONDE_CLI_RUN_H
#define SONDE_CLI_RUN_H

#include "base/diag.h"
#include "base/options.h"
#include "record/job.h"

#include <sys/types.h>

/* run_options.c */

struct sonde_run_request {
    struct sonde_options options;
    char **command; /* NULL if there is nothing to run */
};

/* Reads the settings and puts them into the environment. Returns an enum sonde_exit; unless that
 * is 0, `error` says why. */
int sonde_run_parse(int argc, char **argv, struct sonde_run_request *request,
                    struct sonde_error *error);

/* run_files.c */

/* Checks the files that the options name, and gives the environment their absolute paths. */
bool sonde_run_check_files(const struct sonde_options *options, struct sonde_error *error);

/* run_environment.c */

/* Makes the environment preload `library`, with its companions for `features`, and record in `run`.
 */
void sonde_run_export(const char *library, const char *run, uint32_t features);

/* run_child.c */

/* Calls `body` in a child process, passes signals on to it, and returns its wait status, or -1.
 * From the first call on, those signals no longer affect this process. */
int sonde_run_child(int (*body)(void *context), void *context);

/* Ends this process by the child's fatal signal, or returns the child's exit status. */
int sonde_run_adopt_status(int wait_status);

/* run_finish.c */

struct sonde_run_ending {
    const char *run;
    const struct sonde_job *job;
    bool quiet;
    bool failed; /* the command did */
};

/* Packs the records and, in one process of the job, reports. `context` is a sonde_run_ending. */
int sonde_run_finish(void *context);

/* run_heir.c */

/* A process that finishes the run if this one is killed, or ends before those that it takes along.
 */
struct sonde_run_heir {
    pid_t pid; /* -1 where none is needed */
    int socket;
};

struct sonde_run_heir sonde_run_appoint_heir(const struct sonde_run_ending *ending);

/* Ends the heir. Without this call it sets to work when this process is gone. */
void sonde_run_dismiss_heir(const struct sonde_run_heir *heir);

#endif
