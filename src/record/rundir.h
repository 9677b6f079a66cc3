/* Gives a job its run directory. Each process of the job may ask, at any time: all get the same
 * directory, and never one that holds anything else. */
#ifndef SONDE_RECORD_RUNDIR_H
#define SONDE_RECORD_RUNDIR_H

#include "base/diag.h"
#include "record/job.h"

#define SONDE_SNAPSHOTS "snapshots" /* RUN/snapshots/N is a run directory of its own */

struct sonde_claim {
    const struct sonde_job *job;
    const char *output;  /* NULL for PROGRAM-DATE-TIME.sonde in the current directory */
    const char *program; /* a file name */
    const char *command;
    bool may_renumber; /* if `output` is taken, use `output`-2 and so on */

    char path[PATH_MAX]; /* the result, absolute */
    bool created;        /* by this very call: true in one process of the job */
    bool renumbered;
};

bool sonde_run_claim(struct sonde_claim *claim, struct sonde_error *error);

/* Removes a run in which nothing was recorded. */
void sonde_run_remove_if_empty(const char *run);

#endif
