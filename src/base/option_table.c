/* A new option, feature or foreign variable is one row here. After a change, regenerate the page:
 *     build/bin/sonde run --help-markdown > docs/options.md */
#include "base/option_table.h"

#include "base/mpip_options.h"
#include "base/option_counters.h"
#include "base/option_scorep.h"
#include "base/wrap_pattern.h"

#include <stdio.h>
#include <stdlib.h>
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
    {"trace", 0, SONDE_OPTION_SWITCH, FIELD(trace), .help = "Also record every event"},
    {"trace-limit", 0, SONDE_OPTION_SIZE, FIELD(trace_limit), "BYTES", "16G",
     .help = "End the trace, and keep the profile, when one host's has reached this size"},
    {"sample-rate", 0, SONDE_OPTION_NUMBER, FIELD(sample_rate), "HZ", "100",
     .help = "Samples in each second of a thread's CPU time, from 1 to 10000", .least = 1,
     .most = 10000},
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
     .help = "With nic, read these devices in place of the active ones"},
    {"ucx-objects", 0, SONDE_OPTION_SWITCH, FIELD(ucx_objects),
     .help = "With ucx and a UCX built with statistics, also keep each object's counters"},
    {"ucx-limit", 0, SONDE_OPTION_NUMBER, FIELD(ucx_limit), "N",
     .help = "With ucx, keep at most this many of UCX's counters, by name; 0 for all"},
    {"filter", 0, SONDE_OPTION_TEXT, FIELD(filter), "FILE",
     .help = "Leave out the regions and the instrumented or wrapped functions that this Score-P "
             "filter excludes"},
    {"selection", 0, SONDE_OPTION_TEXT, FIELD(selection), "FILE",
     .help =
         "Record only inside the regions that this file of Score-P's selective recording names"},
    {"exact-counts", 0, SONDE_OPTION_SWITCH, FIELD(exact_counts),
     .help = "Never switch off an instrumented function for being tiny and frequent"},
    {"wrap", 0, SONDE_OPTION_TEXT, FIELD(wrap), "LIBRARY:PATTERN",
     .help = "Count and time the calls of these functions of a shared library; commas part several",
     .check = sonde_wrap_patterns_check},
    {"consumers", 0, SONDE_OPTION_TEXT, FIELD(consumers), "LIST",
     .help = "Hand live events to these plugins"},
    {"parameter-limit", 0, SONDE_OPTION_NUMBER, FIELD(parameter_limit), "N", "1000",
     .help = "Tell apart this many values of a parameter, or iterations, on each path", .least = 1,
     .most = 50000},
    {"file-limit", 0, SONDE_OPTION_NUMBER, FIELD(file_limit), "N", "1024",
     .help = "Tell apart this many files in each process, and sum the rest", .least = 1,
     .most = 1000000},
    {"clock", 0, SONDE_OPTION_CHOICE, FIELD(clock), "CLOCK", "auto",
     .help = "With auto, the cycle counter where it is steady", .words = clocks},
    {"mpi-groups", 0, SONDE_OPTION_SET, FIELD(mpi_groups), "LIST", "all",
     .help = "Measure only these groups of MPI functions; all,~NAME leaves one out",
     .words = mpi_groups},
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
     .most = 1 << 30},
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

static bool apply_scorep_groups(struct sonde_options *options, const char *value,
                                struct sonde_error *error)
{
    return !*value || sonde_option_parse_set(mpi_groups, value, &options->mpi_groups, error);
}

static void add_complaint(void *context, const char *message)
{
    struct sonde_error *error = context;
    size_t length = strlen(error->text);
    snprintf(error->text + length, sizeof error->text - length, "%s%s", length ? "; " : "",
             message);
}

static bool apply_mpip(struct sonde_options *options, const char *value, struct sonde_error *error)
{
    struct sonde_mpip_options mpip;
    bool good = sonde_mpip_options_parse(value, &mpip, add_complaint, error);
    options->pcontrol = mpip.start_paused ? SONDE_PCONTROL_PAUSED : SONDE_PCONTROL_RECORDING;
    options->pcontrol_resume = true;
    options->size_threshold = mpip.size_threshold;
    return good;
}

/* Open|SpeedShop asks only whether its variables are present, and their meaning depends on one
 * another, so each of them applies the rules of all. */
static bool apply_openspeedshop(struct sonde_options *options, const char *value,
                                struct sonde_error *error)
{
    (void)value;
    (void)error;
    bool enable = getenv("CBTF_ENABLE_MPI_PCONTROL") || getenv("OPENSS_ENABLE_MPI_PCONTROL");
    bool start = getenv("CBTF_START_ENABLED") || getenv("OPENSS_START_ENABLED");
    bool debug = getenv("CBTF_DEBUG_MPI_PCONTROL") || getenv("OPENSS_DEBUG_MPI_PCONTROL");
    if (enable || (start && debug))
        options->pcontrol = start ? SONDE_PCONTROL_RECORDING : SONDE_PCONTROL_PAUSED;
    options->pcontrol_log = debug;
    return true;
}

static bool apply_sample_rate(struct sonde_options *options, const char *value,
                              struct sonde_error *error)
{
    const struct sonde_option *option = sonde_option_table;
    while (option->offset != FIELD(sample_rate))
        option++;
    return !*value || sonde_option_parse(option, value, options, error);
}

const struct sonde_foreign_variable sonde_foreign_variables[] = {
    {"SCOREP_ENABLE_TRACING", sonde_apply_scorep, "As `--trace`"},
    {"SCOREP_FILTERING_FILE", sonde_apply_scorep, "As `--filter`"},
    {"SCOREP_SELECTIVE_CONFIG_FILE", sonde_apply_scorep, "As `--selection`"},
    {"SCOREP_MEMORY_RECORDING", sonde_apply_scorep, "Switches `memory` on or off"},
    {"SCOREP_MPI_MEMORY_RECORDING", sonde_apply_scorep, "If true, switches `memory` on"},
    {"SCOREP_SHMEM_MEMORY_RECORDING", sonde_apply_scorep, "The same"},
    {"SCOREP_IO_POSIX", sonde_apply_scorep, "Switches `io` on or off"},
    {"SCOREP_CUDA_ENABLE", sonde_apply_scorep,
     "`no` switches `gpu` off, unless one of the next five asks for something"},
    {"SCOREP_HIP_ENABLE", sonde_apply_scorep, "Likewise"},
    {"SCOREP_OPENCL_ENABLE", sonde_apply_scorep, "Anything but `no` keeps `gpu` on"},
    {"SCOREP_OPENACC_ENABLE", sonde_apply_scorep, "The same"},
    {"SCOREP_KOKKOS_ENABLE", sonde_apply_scorep, "The same"},
    {"SCOREP_OPENMP_TARGET_ENABLE", sonde_apply_scorep, "The same"},
    {"SCOREP_TIMER", sonde_apply_scorep, "Anything but `tsc` is `--clock monotonic`"},
    {"SCOREP_ENABLE_UNWINDING", sonde_apply_scorep, "Switches `sampling` on or off"},
    /* After the rows above, each of which switches sampling on again. */
    {"SCOREP_SAMPLING_EVENTS", sonde_apply_scorep_sampling,
     "With unwinding on: `timer@MICROSECONDS` sets `--sample-rate`, a counter is "
     "`--sample-counter`, and an empty value is no sampling"},
    {SONDE_EXPERIMENT_VARIABLE, NULL,
     "After the run, leave `profile.cubex`, a traced run's `traces.otf2` and a manifest here"},
    {"SCOREP_OVERWRITE_EXPERIMENT_DIRECTORY", NULL,
     "If false, refuse to start where an earlier experiment would be renamed"},
    {"SCOREP_ENABLE_PROFILING", NULL, "If false, the experiment gets no profile"},
    {"SCOREP_PROFILING_BASE_NAME", NULL, "The profile's name, in place of `profile`"},
    {"SCOREP_MACHINE_NAME", NULL, "The root of a Cube profile's system tree"},
    {"SCOREP_MPI_ENABLE_GROUPS", apply_scorep_groups,
     "As `--mpi-groups`; `default` is Score-P's cg, coll, env, io, p2p, rma and topo"},
    {"MPIP", apply_mpip,
     "mpiP's options. Even if empty: obey MPI_Pcontrol as mpiP does, and leave its report"},
    {"CBTF_ENABLE_MPI_PCONTROL", apply_openspeedshop, "With any value: `--pcontrol paused`"},
    {"CBTF_START_ENABLED", apply_openspeedshop,
     "With any value, beside the ENABLE or the DEBUG variable: `--pcontrol recording`"},
    {"CBTF_DEBUG_MPI_PCONTROL", apply_openspeedshop, "With any value: `--pcontrol-log`"},
    {"OPENSS_ENABLE_MPI_PCONTROL", apply_openspeedshop, "As with `CBTF_`"},
    {"OPENSS_START_ENABLED", apply_openspeedshop, "As with `CBTF_`"},
    {"OPENSS_DEBUG_MPI_PCONTROL", apply_openspeedshop, "As with `CBTF_`"},
    {"SCOREP_METRIC_PAPI", sonde_apply_counter_lists,
     "As `--counters`, with `papi:` before each name"},
    {"SCOREP_METRIC_PAPI_PER_PROCESS", sonde_apply_counter_lists, "The same"},
    {"SCOREP_METRIC_PAPI_SEP", sonde_apply_counter_lists,
     "What separates their names, in place of a comma"},
    {"SCOREP_METRIC_PERF", sonde_apply_counter_lists,
     "As `--counters`, with `perf:` before each name"},
    {"SCOREP_METRIC_PERF_PER_PROCESS", sonde_apply_counter_lists, "The same"},
    {"SCOREP_METRIC_PERF_SEP", sonde_apply_counter_lists,
     "What separates their names, in place of a comma"},
    {"SCOREP_METRIC_RUSAGE", sonde_apply_counter_lists,
     "As `--counters`, with `rusage:` before each name"},
    {"SCOREP_METRIC_RUSAGE_PER_PROCESS", sonde_apply_counter_lists, "The same"},
    {"SCOREP_METRIC_RUSAGE_SEP", sonde_apply_counter_lists,
     "What separates their names, in place of a comma"},
    {"SCOREP_METRIC_PLUGINS", sonde_apply_metric_plugins,
     "As `--metric-plugins`; `scorep_plugin_ucx` means `--enable ucx`"},
    {"SCOREP_METRIC_PLUGINS_SEP", sonde_apply_metric_plugins,
     "What separates their names, in place of a comma"},
    {"SCOREP_METRIC_SCOREP_PLUGIN_MPI", sonde_apply_ucx_limit,
     "`UCX@N` is `--ucx-limit N`; `UCX@1` is no limit"},
    {"SCOREP_METRIC_SCOREP_PLUGIN_UCX", sonde_apply_ucx_limit, "The same"},
    {"SCOREP_UCX_PLUGIN_UCX_COLLECTION_ENABLE", sonde_apply_metric_plugins,
     "With `scorep_plugin_ucx`: 0 leaves `ucx` off"},
    {"SCOREP_UCX_PLUGIN_NIC_COLLECTION_ENABLE", sonde_apply_metric_plugins,
     "With `scorep_plugin_ucx`: 1 is `--enable nic`"},
    {"SCOREP_UCX_PLUGIN_NIC_DEVICE_NAME", sonde_apply_nic_device, "As `--nic-devices`"},
    {"CBTF_HWCSAMP_EVENTS", sonde_apply_counter_lists,
     "As `--counters`, with `papi:` before each name"},
    {"CBTF_HWC_EVENT", sonde_apply_overflow_event,
     "The EVENT of `--sample-counter`; by default PAPI_TOT_CYC"},
    {"CBTF_HWC_THRESHOLD", sonde_apply_overflow_event, "Its PERIOD; by default 100000000"},
    {"CBTF_HWCTIME_EVENT", sonde_apply_overflow_event, "As `HWC_EVENT`, which it beats"},
    {"CBTF_HWCTIME_THRESHOLD", sonde_apply_overflow_event, "Its PERIOD"},
    {"CBTF_PCSAMP_RATE", apply_sample_rate, "As `--sample-rate`"},
    {"CBTF_USERTIME_RATE", apply_sample_rate, "As `--sample-rate`"},
    {"CBTF_HWCSAMP_RATE", apply_sample_rate, "As `--sample-rate`"},
    {"OPENSS_HWCSAMP_EVENTS", sonde_apply_counter_lists, "As with `CBTF_`"},
    {"OPENSS_HWC_EVENT", sonde_apply_overflow_event, "As with `CBTF_`"},
    {"OPENSS_HWC_THRESHOLD", sonde_apply_overflow_event, "As with `CBTF_`"},
    {"OPENSS_HWCTIME_EVENT", sonde_apply_overflow_event, "As with `CBTF_`"},
    {"OPENSS_HWCTIME_THRESHOLD", sonde_apply_overflow_event, "As with `CBTF_`"},
    {"OPENSS_PCSAMP_RATE", apply_sample_rate, "As `--sample-rate`"},
    {"OPENSS_USERTIME_RATE", apply_sample_rate, "As `--sample-rate`"},
    {"OPENSS_HWCSAMP_RATE", apply_sample_rate, "As `--sample-rate`"},
    {0},
};
