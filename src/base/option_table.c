/* A new option or feature is one row here. After a change, regenerate the page:
 *     build/bin/sonde run --help-markdown > docs/options.md */
#include "base/option_table.h"

#include "base/wrap_pattern.h"

#include <string.h>

#define FIELD(name) offsetof(struct sonde_options, name)

static const struct sonde_option_word features[] = {
    {"mpi", SONDE_FEATURE_MPI},         {"sampling", SONDE_FEATURE_SAMPLING},
    {"threads", SONDE_FEATURE_THREADS}, {"openmp", SONDE_FEATURE_OPENMP},
    {"ucx", SONDE_FEATURE_UCX},         {"nic", SONDE_FEATURE_NIC},
    {"shmem", SONDE_FEATURE_SHMEM},     {"io", SONDE_FEATURE_IO},
    {"gpu", SONDE_FEATURE_GPU},         {"memory", SONDE_FEATURE_MEMORY},
    {"fpe", SONDE_FEATURE_FPE},         {0},
};

static const struct sonde_option_word mpi_groups[] = {
    {"cg", SONDE_MPI_GROUP_CG},
    {"coll", SONDE_MPI_GROUP_COLL},
    {"env", SONDE_MPI_GROUP_ENV},
    {"err", SONDE_MPI_GROUP_ERR},
    {"ext", SONDE_MPI_GROUP_EXT},
    {"io", SONDE_MPI_GROUP_IO},
    {"misc", SONDE_MPI_GROUP_MISC},
    {"p2p", SONDE_MPI_GROUP_P2P},
    {"perf", SONDE_MPI_GROUP_PERF},
    {"rma", SONDE_MPI_GROUP_RMA},
    {"spawn", SONDE_MPI_GROUP_SPAWN},
    {"topo", SONDE_MPI_GROUP_TOPO},
    {"type", SONDE_MPI_GROUP_TYPE},
    /* Score-P's further names. They are accepted, but not listed. */
    {"default", SONDE_MPI_GROUP_CG | SONDE_MPI_GROUP_COLL | SONDE_MPI_GROUP_ENV |
                    SONDE_MPI_GROUP_IO | SONDE_MPI_GROUP_P2P | SONDE_MPI_GROUP_RMA |
                    SONDE_MPI_GROUP_TOPO},
    {"xnonblock", 0},
    {"xreqtest", 0},
    {0},
};

static const struct sonde_option_word pcontrol_states[] = {
    {"ignored", SONDE_PCONTROL_IGNORED},
    {"paused", SONDE_PCONTROL_PAUSED},
    {"recording", SONDE_PCONTROL_RECORDING},
    {0},
};

static const struct sonde_option_word sample_sources[] = {
    {"auto", SONDE_SAMPLE_SOURCE_AUTO},
    {"perf", SONDE_SAMPLE_SOURCE_PERF},
    {"timer", SONDE_SAMPLE_SOURCE_TIMER},
    {0},
};

static const struct sonde_option_word clocks[] = {
    {"auto", SONDE_CLOCK_AUTO},
    {"monotonic", SONDE_CLOCK_MONOTONIC},
    {0},
};

static const struct sonde_option_word storages[] = {
    {"auto", SONDE_STORAGE_AUTO},
    {"local", SONDE_STORAGE_LOCAL},
    {"network", SONDE_STORAGE_NETWORK},
    {0},
};

static bool check_absolute(const char *path, struct sonde_error *error)
{
    return path[0] == '/' || sonde_fail(error, "'%s' is not an absolute path", path);
}

const struct sonde_option sonde_option_table[] = {
    {"output", 'o', SONDE_OPTION_TEXT, FIELD(output), "DIR",
     .help = "The run directory, which must be new or empty; by default PROGRAM-DATE-TIME.sonde"},
    {"quiet", 'q', SONDE_OPTION_SWITCH, FIELD(quiet), .help = "Print no summary"},
    {"enable", 0, SONDE_OPTION_ADD, FIELD(features), "LIST",
     "mpi,sampling,threads,openmp,shmem,io,gpu", .help = "Also measure these features",
     .words = features},
    {"disable", 0, SONDE_OPTION_REMOVE, FIELD(features), "LIST",
     .help = "Do not measure these features", .words = features},
    {"trace", 0, SONDE_OPTION_SWITCH, FIELD(trace),
     .help = "Also record every event, for timelines and exact waits"},
    {"trace-limit", 0, SONDE_OPTION_SIZE, FIELD(trace_limit), "BYTES", "16G",
     .help = "End the trace, and keep the profile, when one host's has reached this size"},
    {"sample-rate", 0, SONDE_OPTION_NUMBER, FIELD(sample_rate), "HZ", "100",
     .help = "Samples in each second of a thread's CPU time, from 1 to 10000", .least = 1,
     .most = 10000, .heading = "Samples and counters"},
    {"sample-source", 0, SONDE_OPTION_CHOICE, FIELD(sample_source), "SOURCE", "auto",
     .help = "What triggers samples", .words = sample_sources},
    {"sample-counter", 0, SONDE_OPTION_TEXT, FIELD(sample_counter), "EVENT[@PERIOD]",
     .help = "Take a sample each time this counter has risen by PERIOD"},
    {"counters", 0, SONDE_OPTION_TEXT, FIELD(counters), "LIST",
     .help = "Also read these counters; 'sonde doctor --counters' lists them"},
    {"counter-interval", 0, SONDE_OPTION_NUMBER, FIELD(counter_interval), "MS", "50",
     .help = "Milliseconds between readings of counters, from 1 to 60000", .least = 1,
     .most = 60000},
    {"metric-plugins", 0, SONDE_OPTION_TEXT, FIELD(metric_plugins), "LIST",
     .help = "Load these Score-P metric plugins"},
    {"nic-devices", 0, SONDE_OPTION_TEXT, FIELD(nic_devices), "LIST",
     .help = "With --enable nic, read these devices in place of the active ones"},
    {"ucx-objects", 0, SONDE_OPTION_SWITCH, FIELD(ucx_objects),
     .help = "With --enable ucx and a UCX built with statistics, also keep each object's counters"},
    {"ucx-limit", 0, SONDE_OPTION_NUMBER, FIELD(ucx_limit), "N",
     .help = "With --enable ucx, keep at most this many of UCX's counters, by name; 0 for all"},
    {"filter", 0, SONDE_OPTION_TEXT, FIELD(filter), "FILE",
     .help = "Leave out the regions and the instrumented or wrapped functions that this Score-P "
             "filter excludes",
     .heading = "Functions and regions"},
    {"selection", 0, SONDE_OPTION_TEXT, FIELD(selection), "FILE",
     .help =
         "Record only inside the regions that this file of Score-P's selective recording names"},
    {"exact-counts", 0, SONDE_OPTION_SWITCH, FIELD(exact_counts),
     .help = "Never switch off an instrumented function for being tiny and frequent"},
    {"wrap", 0, SONDE_OPTION_TEXT, FIELD(wrap), "LIBRARY:PATTERN",
     .help = "Count and time the calls of these functions of a shared library; several are "
             "separated by commas",
     .check = sonde_wrap_patterns_check},
    {"consumers", 0, SONDE_OPTION_TEXT, FIELD(consumers), "LIST",
     .help = "Hand live events to these plugins"},
    {"parameter-limit", 0, SONDE_OPTION_NUMBER, FIELD(parameter_limit), "N", "1000",
     .help = "Tell apart this many values of a parameter, or iterations, on each path", .least = 1,
     .most = 50000},
    {"mpi-groups", 0, SONDE_OPTION_SET, FIELD(mpi_groups), "LIST", "all",
     .help = "Measure only these groups of MPI functions; all,~NAME leaves one out",
     .words = mpi_groups, .heading = "MPI"},
    {"pcontrol", 0, SONDE_OPTION_CHOICE, FIELD(pcontrol), "STATE", "ignored",
     .help = "Obey MPI_Pcontrol, starting in this state", .words = pcontrol_states},
    {"pcontrol-log", 0, SONDE_OPTION_SWITCH, FIELD(pcontrol_log),
     .help = "Log each switch by MPI_Pcontrol on standard error"},
    {"pcontrol-resume", 0, SONDE_OPTION_SWITCH, FIELD(pcontrol_resume),
     .help = "Let MPI_Pcontrol levels other than 0 to 4 resume recording, as in mpiP"},
    {"sync-time", 0, SONDE_OPTION_SWITCH, FIELD(sync_time),
     .help = "Measure the wait before each blocking collective with a barrier; every rank must "
             "run with this option"},
    {"size-threshold", 0, SONDE_OPTION_SIZE, FIELD(size_threshold), "BYTES",
     .help = "Also count the messages of at least this size"},
    {"record-limit", 0, SONDE_OPTION_SIZE, FIELD(record_limit), "BYTES", "64M",
     .help = "The most that one process records, from 16K to 1G", .least = 16 << 10,
     .most = 1 << 30, .heading = "Limits and storage"},
    {"file-limit", 0, SONDE_OPTION_NUMBER, FIELD(file_limit), "N", "1024",
     .help = "Tell apart this many files in each process, and sum the rest", .least = 1,
     .most = 1000000},
    {"clock", 0, SONDE_OPTION_CHOICE, FIELD(clock), "CLOCK", "auto",
     .help = "Use this clock even where the cycle counter is steady", .words = clocks},
    {"storage", 0, SONDE_OPTION_CHOICE, FIELD(storage), "KIND", "auto",
     .help = "The kind of file system that the run directory is on", .words = storages},
    {"checkpoint-interval", 0, SONDE_OPTION_NUMBER, FIELD(checkpoint_interval), "SECONDS", "10",
     .help = "How often a host saves its records to a network file system, from 1 to 3600",
     .least = 1, .most = 3600},
    {"spool-dir", 0, SONDE_OPTION_TEXT, FIELD(spool_dir), "DIR", "/dev/shm",
     .help = "Where each host keeps the live records of a run on a network file system",
     .check = check_absolute},
    {0},
};

const struct sonde_option *sonde_option_named(const char *name)
{
    const struct sonde_option *option = sonde_option_table;
    while (option->name && strcmp(option->name, name) != 0)
        option++;
    return option->name ? option : NULL;
}
