#include "views/summary.h"

#include "analysis/trace.h"
#include "analysis/waits/waits.h"
#include "base/alloc.h"
#include "views/annotations.h"
#include "views/counters.h"
#include "views/devices.h"
#include "views/files.h"
#include "views/findings/findings.h"
#include "views/fpe.h"
#include "views/hang.h"
#include "views/memory.h"
#include "views/openmp.h"
#include "views/transports.h"
#include "views/waits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void fold(struct sonde_times *into, const struct sonde_times *times,
                 double (*pick)(double, double))
{
    into->wall = pick(into->wall, times->wall);
    into->span = pick(into->span, times->span);
    into->compute = pick(into->compute, times->compute);
    into->mpi = pick(into->mpi, times->mpi);
}

static double plus(double a, double b)
{
    return a + b;
}

static void add_threads(struct sonde_thread_times *sum, const struct sonde_thread_times *threads)
{
    sum->count += threads->count;
    sum->total += threads->total;
    for (size_t i = 0; i < SONDE_OCCUPATIONS; i++)
        sum->by_occupation[i] += threads->by_occupation[i];
    sum->cpu += threads->cpu;
    sum->samples += threads->samples;
    sum->stacks += threads->stacks;
    sum->whole_stacks += threads->whole_stacks;
}

static void add_rank(struct sonde_summary *summary, const struct sonde_rank *rank)
{
    const struct sonde_times *times = &rank->times;
    struct sonde_times *sum = &summary->sum;
    if (!summary->ranks++) {
        const char *program = sonde_process_property(rank->process, "program");
        summary->program = program ? basename(program) : NULL;
        summary->least = *times;
    }
    fold(&summary->least, times, fmin);
    fold(&summary->most, times, fmax);
    fold(sum, times, plus);
    for (size_t i = 0; i < SONDE_CLASS_COUNT; i++)
        sum->by_class[i] += times->by_class[i];
    add_threads(&summary->threads, &rank->threads);
    sonde_io_times_add(&summary->io, &rank->io);
    sum->outside += times->outside;
    sum->unfinished += times->unfinished;
    sum->sync_wait += times->sync_wait;
    sum->has_sync |= times->has_sync;
    sum->estimated |= times->estimated;
    summary->ignored_pcontrol |=
        (rank->process->header.flags & SONDE_PROCESS_IGNORED_PCONTROL) != 0;
}

/* A rank that died is known only up to its last call or sample. Where that is well before the end
 * of the others, it may have slept on, and no ratio between the ranks can be trusted. */
static bool lost_a_stretch(const struct sonde_summary *summary)
{
    static const double tolerated = 0.05;
    const struct sonde_run *run = summary->request->run;
    for (const struct sonde_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++) {
        if (rank->state == SONDE_RANK_DIED && sonde_request_has(summary->request, rank->number) &&
            rank->times.span < (1 - tolerated) * summary->most.span)
            return true;
    }
    return false;
}

static struct sonde_summary summarise(const struct sonde_request *request)
{
    const struct sonde_run *run = request->run;
    struct sonde_summary summary = {.request = request};
    struct sonde_map hosts = {0};
    for (size_t i = 0; i < run->rank_count; i++) {
        if (sonde_request_has(request, run->ranks[i].number)) {
            add_rank(&summary, &run->ranks[i]);
            sonde_map_number(&hosts, run->ranks[i].host, 0);
        }
    }
    summary.size = request->ranks.count ? summary.ranks : run->size;
    summary.hosts = hosts.count;
    sonde_map_free(&hosts);
    double ranks = (double)summary.ranks;
    for (size_t i = 0; i < run->rank_count; i++) {
        if (sonde_request_has(request, run->ranks[i].number))
            summary.mpi_variance +=
                pow(run->ranks[i].times.mpi - summary.sum.mpi / ranks, 2) / ranks;
    }
    double most = summary.most.compute;
    summary.load_balance = most > 0 ? fmin(summary.sum.compute / ranks / most, 1) : NAN;
    summary.communication_efficiency = summary.most.span > 0 ? most / summary.most.span : NAN;
    if (lost_a_stretch(&summary))
        summary.load_balance = summary.communication_efficiency = NAN;
    summary.parallel_efficiency = summary.load_balance * summary.communication_efficiency;
    return summary;
}

struct sonde_table *sonde_add_field(struct sonde_table *table, const char *name,
                                    enum sonde_type type)
{
    sonde_table_columns(table, &(struct sonde_column){.name = name, .type = type}, 1);
    return table;
}

void sonde_add_real_field(struct sonde_table *table, const char *name, double value)
{
    sonde_put_real(sonde_add_field(table, name, SONDE_REAL), value);
}

static void run_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    const struct sonde_request *request = summary->request;
    sonde_put_text(sonde_add_field(table, "program", SONDE_TEXT), summary->program);
    sonde_put_integer(sonde_add_field(table, "ranks", SONDE_COUNT), summary->size);
    sonde_put_integer(sonde_add_field(table, "recorded_ranks", SONDE_COUNT), summary->ranks);
    sonde_put_integer(sonde_add_field(table, "hosts", SONDE_COUNT), summary->hosts);
    sonde_put_integer(sonde_add_field(table, "complete", SONDE_BOOL), request->run->complete);
    sonde_add_real_field(table, "wall_s", summary->most.wall);
}

static void time_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    static const char *const classes[SONDE_CLASS_COUNT] = {[SONDE_CLASS_OTHER] = "other_mpi_s",
                                                           [SONDE_CLASS_P2P] = "p2p_s",
                                                           [SONDE_CLASS_COLLECTIVE] =
                                                               "collective_s",
                                                           [SONDE_CLASS_RMA] = "rma_s",
                                                           [SONDE_CLASS_IO] = "mpi_io_s",
                                                           [SONDE_CLASS_REQUEST] = "polling_s"};
    const struct sonde_times *sum = &summary->sum;
    double ranks = (double)summary->ranks;
    double with_mpi = summary->request->run->uses_mpi ? 1 : NAN;
    sonde_add_real_field(table, "compute_s", sum->compute);
    sonde_add_real_field(table, "mpi_s", with_mpi * sum->mpi);
    sonde_add_real_field(table, "io_s", sonde_summary_io_seconds(summary));
    sonde_add_real_field(table, "outside_s", with_mpi * sum->outside);
    for (size_t i = 0; i < SONDE_CLASS_COUNT; i++) {
        if (classes[i])
            sonde_add_real_field(table, classes[i], with_mpi * sum->by_class[i]);
    }
    sonde_add_real_field(table, "unfinished_s", with_mpi * sum->unfinished);
    sonde_add_real_field(table, "sync_wait_s", sum->has_sync ? sum->sync_wait : NAN);
    sonde_add_real_field(table, "sync_transfer_s",
                         sum->has_sync ? sum->by_class[SONDE_CLASS_COLLECTIVE] - sum->sync_wait
                                       : NAN);
    sonde_add_real_field(table, "compute_rank_min_s", summary->least.compute);
    sonde_add_real_field(table, "compute_rank_mean_s", sum->compute / ranks);
    sonde_add_real_field(table, "compute_rank_max_s", summary->most.compute);
    sonde_add_real_field(table, "mpi_rank_min_s", with_mpi * summary->least.mpi);
    sonde_add_real_field(table, "mpi_rank_mean_s", with_mpi * sum->mpi / ranks);
    sonde_add_real_field(table, "mpi_rank_max_s", with_mpi * summary->most.mpi);
    sonde_add_real_field(table, "mpi_variance_s2", with_mpi * summary->mpi_variance);
    sonde_put_integer(sonde_add_field(table, "estimated", SONDE_BOOL), sum->estimated);
}

static void efficiency_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    sonde_add_real_field(table, "load_balance", summary->load_balance);
    sonde_add_real_field(table, "communication_efficiency", summary->communication_efficiency);
    sonde_add_real_field(table, "parallel_efficiency", summary->parallel_efficiency);
}

/* The hybrid metrics include MPI's, which have lines of their own only for a trace to go on from.
 * The page is a draft in memory, so its position tells whether anything was printed. */
static bool print_efficiencies(const struct sonde_summary *summary, const struct sonde_page *page,
                               struct sonde_error *error)
{
    if (sonde_trace_size(summary->request->run))
        return sonde_print_hybrid(summary, page, error) &&
               sonde_print_efficiency(summary, page, error) &&
               sonde_print_waits(summary, page, error);
    long start = ftell(page->out);
    return sonde_print_hybrid(summary, page, error) &&
           (ftell(page->out) != start || sonde_print_efficiency(summary, page, error));
}

static sonde_section_printer *const sections[] = {
    sonde_print_heading, sonde_print_hang,    sonde_print_inside,     sonde_print_metadata,
    sonde_print_times,   sonde_print_threads, sonde_print_off_cpu,    print_efficiencies,
    sonde_print_devices, sonde_print_hottest, sonde_print_costliest,  sonde_print_io,
    sonde_print_locks,   sonde_print_binding, sonde_print_transports, sonde_print_counters,
    sonde_print_memory,  sonde_print_fpe,     sonde_print_hints,      sonde_print_top_findings,
};

/* New fields go last, since scripts count the columns of CSV. */
static sonde_section_fields *const fields[] = {
    run_fields,
    time_fields,
    sonde_add_sample_fields,
    efficiency_fields,
    sonde_add_wait_fields,
    sonde_add_hybrid_fields,
    sonde_add_binding_fields,
    sonde_add_transport_fields,
    sonde_add_counter_fields,
    sonde_add_hang_fields,
    sonde_add_device_fields,
    sonde_add_io_fields,
    sonde_add_memory_fields,
    sonde_add_fpe_fields,
};

/* Opening a trace warns of one that is damaged or was cut short. */
static bool check_trace(struct sonde_run *run, struct sonde_error *error)
{
    struct sonde_trace_files trace;
    if (!sonde_trace_open(run, &trace, error))
        return false;
    sonde_trace_close(&trace);
    return true;
}

bool sonde_build_summary(const struct sonde_request *request, struct sonde_table *table,
                         struct sonde_error *error)
{
    struct sonde_summary summary = summarise(request);
    for (size_t i = 0; i < SONDE_COUNT_OF(fields); i++)
        fields[i](&summary, table);
    if (summary.ignored_pcontrol)
        sonde_run_warn(request->run, SONDE_PCONTROL_HINT);
    return check_trace(request->run, error);
}

bool sonde_print_summary(const struct sonde_request *request, const struct sonde_page *page,
                         struct sonde_error *error)
{
    struct sonde_summary summary = summarise(request);
    for (size_t i = 0; i < SONDE_COUNT_OF(sections); i++) {
        if (!sections[i](&summary, page, error))
            return false;
    }
    return check_trace(request->run, error);
}
