/* The settings of a measurement. One table, in option_table.c, gives each its option of `sonde
 * run`, its SONDE_ variable, its default and its help. */
#ifndef SONDE_BASE_OPTIONS_H
#define SONDE_BASE_OPTIONS_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* What --enable and --disable name. */
enum sonde_feature {
    SONDE_FEATURE_MPI = 1 << 0,
    SONDE_FEATURE_SAMPLING = 1 << 1,
    SONDE_FEATURE_THREADS = 1 << 2,
    SONDE_FEATURE_OPENMP = 1 << 3,
    SONDE_FEATURE_UCX = 1 << 4,
    SONDE_FEATURE_NIC = 1 << 5,
    SONDE_FEATURE_SHMEM = 1 << 6,
    SONDE_FEATURE_IO = 1 << 7,
    SONDE_FEATURE_GPU = 1 << 8,
    SONDE_FEATURE_MEMORY = 1 << 9,
    SONDE_FEATURE_FPE = 1 << 10,
};

/* What --mpi-groups names. The groups are Score-P's. */
enum sonde_mpi_group {
    SONDE_MPI_GROUP_CG = 1 << 0,
    SONDE_MPI_GROUP_COLL = 1 << 1,
    SONDE_MPI_GROUP_ENV = 1 << 2,
    SONDE_MPI_GROUP_ERR = 1 << 3,
    SONDE_MPI_GROUP_EXT = 1 << 4,
    SONDE_MPI_GROUP_IO = 1 << 5,
    SONDE_MPI_GROUP_MISC = 1 << 6,
    SONDE_MPI_GROUP_P2P = 1 << 7,
    SONDE_MPI_GROUP_PERF = 1 << 8,
    SONDE_MPI_GROUP_RMA = 1 << 9,
    SONDE_MPI_GROUP_SPAWN = 1 << 10,
    SONDE_MPI_GROUP_TOPO = 1 << 11,
    SONDE_MPI_GROUP_TYPE = 1 << 12,
};

enum sonde_pcontrol {
    SONDE_PCONTROL_IGNORED,
    SONDE_PCONTROL_PAUSED,
    SONDE_PCONTROL_RECORDING,
};

enum sonde_sample_source {
    SONDE_SAMPLE_SOURCE_AUTO,
    SONDE_SAMPLE_SOURCE_PERF,
    SONDE_SAMPLE_SOURCE_TIMER,
};

enum sonde_clock_choice {
    SONDE_CLOCK_AUTO,
    SONDE_CLOCK_MONOTONIC,
};

enum sonde_storage {
    SONDE_STORAGE_AUTO,
    SONDE_STORAGE_LOCAL,
    SONDE_STORAGE_NETWORK,
};

struct sonde_options {
    const char *output; /* NULL for the default name */
    bool quiet;
    uint32_t features;   /* enum sonde_feature */
    uint32_t mpi_groups; /* enum sonde_mpi_group; all by default */
    enum sonde_pcontrol pcontrol;
    bool pcontrol_log;    /* say each switch on standard error */
    bool pcontrol_resume; /* levels without a meaning resume, as in mpiP */
    bool sync_time;
    uint64_t size_threshold; /* also count the messages of at least this size; 0 for none */
    uint64_t record_limit;   /* the most bytes in one process's record */
    uint64_t sample_rate;    /* in each second of a thread's CPU time */
    enum sonde_sample_source sample_source;
    bool trace;
    uint64_t trace_limit; /* the most bytes in one host's trace */
    enum sonde_clock_choice clock;
    enum sonde_storage storage;   /* the kind of file system that the run directory is on */
    uint64_t checkpoint_interval; /* seconds */
    const char *spool_dir;        /* host-local, for the live records of a run on a network */

    /* Each text may be NULL. Lists have commas. */
    const char *counters;
    uint64_t counter_interval;  /* milliseconds between polls */
    const char *sample_counter; /* EVENT or EVENT@PERIOD; it is also opened as a counter */
    const char *metric_plugins;
    const char *nic_devices; /* NULL for the active ones */
    bool ucx_objects;
    uint64_t ucx_limit; /* the most names of UCX's counters; 0 for all */

    const char *filter;    /* a file in Score-P's format */
    const char *selection; /* likewise, for selective recording */
    bool exact_counts;     /* no instrumented function is switched off */
    const char *wrap;      /* LIBRARY:PATTERN, ... */
    const char *consumers;
    uint64_t parameter_limit; /* the most values of one parameter on one path */
    uint64_t file_limit;      /* the most files that a process tells apart */
};

/* Sets `options` from the defaults, then other tools' variables, then the SONDE_ variables. A bad
 * value is left out and described to `complain`, which may be NULL; `is_ours` says whether a
 * SONDE_ variable had it. Texts point into the environment or static memory. Never calls malloc. */
void sonde_options_load(struct sonde_options *options,
                        void (*complain)(void *context, const char *message, bool is_ours),
                        void *context);

/* Tells `complain` of SONDE_ variables that look like a misspelling of a real one. */
void sonde_options_check_spelling(void (*complain)(const char *message));

/* Variables by which sonde speaks to the processes of a run. Users do not set them. */
#define SONDE_RUN_VARIABLE "SONDE_CLAIMED_RUN"     /* the run directory, as an absolute path */
#define SONDE_COMMAND_VARIABLE "SONDE_COMMAND_PID" /* the process that `sonde run` started */

#endif
