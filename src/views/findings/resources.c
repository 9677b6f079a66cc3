/* The rules on files, accelerators and sonde itself. */
#include "analysis/devices.h"
#include "base/alloc.h"
#include "views/findings/rules.h"

#include <math.h>
#include <stdlib.h>

static double own_time(const struct sonde_rank_facts *facts)
{
    return facts->sum[SONDE_OWN_TIME] / facts->width;
}

static double unmeasured(const struct sonde_rank *rank, const struct sonde_rank_facts *facts,
                         const void *context)
{
    (void)rank, (void)context;
    return own_time(facts);
}

static const char *overhead_advice(const struct sonde_function *function)
{
    switch (function->kind) {
    case SONDE_KIND_MPI:
        return "Make fewer of these calls, or leave them out with --mpi-groups of 'sonde run'.";
    case SONDE_KIND_FUNCTION:
    case SONDE_KIND_LIBRARY:
    case SONDE_KIND_USER:
        return "Leave short functions and regions out: 'sonde score' writes a file for --filter.";
    default:
        return "Turn off the feature that measures these calls with --disable of 'sonde run'.";
    }
}

void sonde_find_overhead(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    const struct sonde_survey *survey = &inquiry->survey;
    /* Part of the cost lies within the calls, so computing may not cover it. */
    double within = own_time(&survey->ranks[survey->busiest]) - inquiry->busy[survey->busiest];
    double lost =
        sonde_take_computing(inquiry, unmeasured, NULL) + sonde_take_communication(inquiry, within);
    if (!sonde_is_notable(inquiry, lost))
        return;
    struct sonde_spot spot = sonde_heaviest(survey, survey->by_node[SONDE_OWN_TIME]);
    finding->lost = lost;
    finding->node = spot.node;
    finding->title = sonde_strdup("sonde's own overhead slows this run");
    finding->evidence = sonde_format(
        "It recorded %s calls, at an estimated %s each; %.0f%% of that cost is for %s here. Short "
        "calls look dearer than they are.",
        sonde_read_number(survey->total[SONDE_MEASURED_CALLS]).text,
        sonde_read_seconds(survey->total[SONDE_OWN_TIME] / survey->total[SONDE_MEASURED_CALLS])
            .text,
        100 * spot.weight / survey->total[SONDE_OWN_TIME],
        sonde_name_at(survey->run, spot.node).text);
    finding->advice = sonde_strdup(overhead_advice(sonde_node_function(survey->run, spot.node)));
}

/* Of the small I/O of the C library, the part that falls into `part` of the rank's I/O. */
static double small_io_within(const struct sonde_rank *rank, const struct sonde_rank_facts *facts,
                              double part)
{
    double small = facts->sum[SONDE_SMALL_IO_TIME] - facts->sum[SONDE_SMALL_MPI_IO_TIME];
    double all = fmax(rank->threads.by_occupation[SONDE_IN_IO], small);
    return all > 0 ? part * small / all : 0;
}

static double in_blocks(const struct sonde_rank *rank, const struct sonde_rank_facts *facts,
                        const void *context)
{
    (void)context;
    return small_io_within(rank, facts, rank->io.in_compute);
}

/* No other rule claims what lies before MPI_Init or after MPI_Finalize. */
static double small_io_time(struct sonde_inquiry *inquiry)
{
    const struct sonde_survey *survey = &inquiry->survey;
    double outside = 0, in_mpi = 0;
    for (size_t i = 0; i < survey->run->rank_count; i++) {
        const struct sonde_rank *rank = &survey->run->ranks[i];
        outside = fmax(outside, small_io_within(rank, &survey->ranks[i], rank->io.in_outside));
        in_mpi = fmax(in_mpi, survey->ranks[i].sum[SONDE_SMALL_MPI_IO_TIME]);
    }
    return sonde_take_computing(inquiry, in_blocks, NULL) +
           sonde_take_communication(inquiry, in_mpi) + fmin(outside, survey->wall - survey->span);
}

void sonde_find_small_io(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    const struct sonde_survey *survey = &inquiry->survey;
    double lost = small_io_time(inquiry);
    if (!sonde_is_notable(inquiry, lost))
        return;
    uint32_t node = sonde_heaviest(survey, survey->by_node[SONDE_SMALL_IO_TIME]).node;
    double calls = survey->by_node[SONDE_SMALL_IO_CALLS][node];
    double bytes = survey->by_node[SONDE_SMALL_IO_BYTES][node];
    bool one_file = (double)survey->busiest_file_calls >= SONDE_MANY_IO_CALLS;
    finding->lost = lost;
    finding->node = node;
    finding->title = sonde_format("%s in %s", bytes > 0 ? "Small I/O" : "Metadata-heavy I/O",
                                  sonde_caller_at(survey->run, node).text);
    finding->evidence = sonde_format(
        "%s is called %s times here, and moves %s %s.%s%s", sonde_name_at(survey->run, node).text,
        sonde_read_number(calls).text, bytes > 0 ? sonde_read_size(bytes / calls).text : "no",
        bytes > 0 ? "each time" : "data", one_file ? " The file with most calls is " : "",
        one_file ? survey->busiest_file : "");
    finding->advice = sonde_strdup(
        bytes > 0 ? "Collect the data in memory, and read or write it in blocks of a megabyte or "
                    "more; binary data is faster than text."
                  : "Keep files open, use few large files instead of many small ones, and flush, "
                    "seek or check them less often.");
}

/* How long each rank's busiest device worked; 0 where none did. Free the result with free. */
static double *device_times(struct sonde_inquiry *inquiry)
{
    struct sonde_run *run = inquiry->survey.run;
    double *times = sonde_calloc(run->rank_count, sizeof *times);
    struct sonde_devices devices;
    inquiry->failed |= !sonde_devices_read(run, &devices, inquiry->error);
    for (size_t i = 0; i < devices.count; i++) {
        const struct sonde_process_devices *own = &devices.processes[i];
        double *time = &times[own->process->rank - run->ranks];
        for (size_t k = 1; k < own->device_count; k++)
            *time = fmax(*time, own->devices[k].busy);
    }
    sonde_devices_free(&devices);
    return times;
}

struct device_use {
    const struct sonde_inquiry *inquiry;
    double *times;
};

/* Calls for the device, which include compiling its kernels, are not the host's own work. */
static double beside_device(const struct sonde_rank *rank, const struct sonde_rank_facts *facts,
                            const void *context)
{
    const struct device_use *use = context;
    size_t index = (size_t)(facts - use->inquiry->survey.ranks);
    double worked = use->times[index];
    if (!(worked > 0) || worked >= sonde_limits.busy_device * rank->times.span)
        return 0;
    return use->inquiry->busy[index] - facts->sum[SONDE_DEVICE_TIME] - worked;
}

void sonde_find_idle_device(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    const struct sonde_survey *survey = &inquiry->survey;
    struct device_use use = {inquiry, device_times(inquiry)};
    double lost = sonde_take_computing(inquiry, beside_device, &use);
    double worked = 0, users = 0;
    for (size_t i = 0; i < survey->run->rank_count; i++) {
        worked += use.times[i];
        users += use.times[i] > 0;
    }
    free(use.times);
    if (!sonde_is_notable(inquiry, lost))
        return;
    finding->lost = lost;
    finding->node = sonde_heaviest(survey, survey->by_node[SONDE_MAIN_TIME]).node;
    finding->title = sonde_format("The device is idle while the host works in %s",
                                  sonde_caller_at(survey->run, finding->node).text);
    finding->evidence = sonde_format("%s keeps its device busy for only %s of %s.",
                                     survey->run->rank_count > 1 ? "A rank" : "The program",
                                     sonde_read_seconds(worked / users).text,
                                     sonde_read_seconds(survey->span).text);
    finding->advice = sonde_strdup("Move that work to the device, queue kernels ahead so that they "
                                   "run meanwhile, or let several ranks share the device.");
}
