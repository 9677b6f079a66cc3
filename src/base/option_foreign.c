/* Other tools' variables, one to a row. After a change, regenerate the page as option_table.c says.
 */
#include "base/mpip_options.h"
#include "base/option_counters.h"
#include "base/option_scorep.h"
#include "base/option_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool apply_scorep_groups(struct sonde_options *options, const char *value,
                                struct sonde_error *error)
{
    return !*value || sonde_option_parse(sonde_option_named("mpi-groups"), value, options, error);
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
    return !*value || sonde_option_parse(sonde_option_named("sample-rate"), value, options, error);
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
