/* The summary's sections on threads: their efficiency and their binding. */
#include "analysis/openmp_binding.h"
#include "base/alloc.h"
#include "views/openmp.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RANKS_SHOWN = 4,
    THREADS_SHOWN = 8
};

enum metric {
    PARALLEL_EFFICIENCY,
    LOAD_BALANCE,
    COMMUNICATION_EFFICIENCY,
    METRICS
};

/* The threads of the selected ranks. */
struct threads {
    const struct sonde_request *request;
    uint64_t count;
    uint32_t widest; /* rank */
    double time[SONDE_OPENMP_USES], idle;
    double work, busiest; /* within the spans */
    struct sonde_binding binding;
};

static void add_account(struct threads *threads, const struct sonde_rank *rank,
                        const struct sonde_openmp_rank *account)
{
    threads->count += account->width;
    if (account->width > threads->widest)
        threads->widest = account->width;
    threads->idle += account->idle;
    for (size_t i = 0; i < account->share_count; i++) {
        for (size_t use = 0; use < SONDE_OPENMP_USES; use++)
            threads->time[use] += account->shares[i].time[use];
    }
    if (!account->share_count)
        threads->time[SONDE_OPENMP_WORK] += rank->times.compute;
    double work = 0;
    for (uint32_t thread = 0; thread < rank->thread_count; thread++) {
        work += fmax(account->work[thread], 0);
        threads->busiest = fmax(threads->busiest, account->work[thread]);
    }
    /* Short-lived threads share out the work of one, and teams of several openers add up. */
    work = fmin(work, account->width * rank->times.span);
    threads->busiest = fmax(threads->busiest, work / account->width);
    threads->work += work;
    sonde_binding_add(&threads->binding, rank, account);
}

static void add_rank(void *context, const struct sonde_rank_data *data)
{
    struct threads *threads = context;
    sonde_binding_restore(data);
    struct sonde_openmp_rank account = sonde_openmp_account(data);
    add_account(threads, data->rank, &account);
    sonde_openmp_rank_free(&account);
}

/* Free `binding.threads` afterwards. A run without OpenMP need not be read. */
static bool gather(const struct sonde_summary *summary, struct threads *threads,
                   struct sonde_error *error)
{
    struct sonde_run *run = summary->request->run;
    *threads = (struct threads){.request = summary->request};
    if (sonde_run_has_openmp(run))
        return sonde_request_visit(summary->request, false, add_rank, threads, error);
    for (size_t i = 0; i < run->rank_count; i++) {
        if (sonde_request_has(summary->request, run->ranks[i].number))
            add_rank(threads, &(struct sonde_rank_data){.run = run, .rank = &run->ranks[i]});
    }
    return true;
}

static void gather_or_warn(const struct sonde_summary *summary, struct threads *threads)
{
    struct sonde_error error;
    if (gather(summary, threads, &error))
        return;
    sonde_run_warn(summary->request->run, "%s", error.text);
    free(threads->binding.threads);
    *threads = (struct threads){0};
}

/* POP's multiplicative scheme: OpenMP's factor is what the hybrid one leaves after MPI's. */
struct efficiency {
    double hybrid[METRICS], mpi[METRICS], openmp[METRICS];
};

/* Where the ranks have no efficiency, because one died early, their threads have none either. */
static bool has_efficiency(const struct sonde_summary *summary, const struct threads *threads)
{
    return threads->widest > 1 && threads->busiest > 0 && !isnan(summary->parallel_efficiency);
}

static struct efficiency efficiency_of(const struct sonde_summary *summary,
                                       const struct threads *threads)
{
    double mean = threads->work / (double)threads->count, span = summary->most.span;
    struct efficiency result = {
        .hybrid = {mean / span, mean / threads->busiest, threads->busiest / span},
        .mpi = {summary->parallel_efficiency, summary->load_balance,
                summary->communication_efficiency}};
    for (size_t i = 0; i < METRICS; i++)
        result.openmp[i] = result.mpi[i] > 0 ? result.hybrid[i] / result.mpi[i] : NAN;
    return result;
}

static void print_losses(const struct sonde_summary *summary, const struct sonde_page *page,
                         const struct threads *threads)
{
    double percent = 100 / ((double)threads->count * summary->most.span);
    sonde_page_line(
        page, SONDE_FAINT,
        "  Threads wait %.1f%% of the time, and idle %.1f%% during serial code; see --view openmp",
        threads->time[SONDE_OPENMP_WAIT] * percent, threads->idle * percent);
}

static void print_efficiency(const struct sonde_summary *summary, const struct sonde_page *page,
                             const struct efficiency *efficiency)
{
    static const char *const labels[] = {"Parallel efficiency", "  load balance",
                                         "  communication efficiency"};
    bool uses_mpi = summary->request->run->uses_mpi;
    sonde_print_title(page, "Efficiency with threads, by POP's multiplicative hybrid scheme");
    for (size_t i = 0; i < METRICS; i++) {
        char *factors = sonde_format("  = MPI %.1f%% x OpenMP %.1f%%", 100 * efficiency->mpi[i],
                                     100 * efficiency->openmp[i]);
        sonde_print_ratio(page, labels[i], efficiency->hybrid[i], uses_mpi ? factors : "");
        free(factors);
    }
}

bool sonde_print_hybrid(const struct sonde_summary *summary, const struct sonde_page *page,
                        struct sonde_error *error)
{
    struct threads threads;
    bool read = gather(summary, &threads, error);
    free(threads.binding.threads);
    if (read && has_efficiency(summary, &threads)) {
        struct efficiency efficiency = efficiency_of(summary, &threads);
        print_efficiency(summary, page, &efficiency);
        print_losses(summary, page, &threads);
    }
    return read;
}

static void replace_field(struct sonde_table *table, const char *name, double value)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (strcmp(table->columns[i].name, name) == 0)
            table->cells[i] = (struct sonde_cell){.set = !isnan(value), .real = value};
    }
}

void sonde_add_hybrid_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    static const char *const names[METRICS][3] = {
        {"parallel_efficiency", "mpi_parallel_efficiency", "openmp_parallel_efficiency"},
        {"load_balance", "mpi_load_balance", "openmp_load_balance"},
        {"communication_efficiency", "mpi_communication_efficiency",
         "openmp_communication_efficiency"}};
    struct threads threads;
    gather_or_warn(summary, &threads);
    free(threads.binding.threads);
    bool hybrid = threads.widest > 1 && threads.busiest > 0;
    double applies = hybrid ? 1 : NAN;
    struct efficiency efficiency = efficiency_of(summary, &threads);
    sonde_put_text(sonde_add_field(table, "efficiency_scheme", SONDE_TEXT),
                   hybrid ? "POP multiplicative hybrid" : "POP");
    for (size_t i = 0; i < METRICS; i++) {
        if (has_efficiency(summary, &threads))
            replace_field(table, names[i][0], efficiency.hybrid[i]);
        sonde_add_real_field(table, names[i][1], efficiency.mpi[i]);
        sonde_add_real_field(table, names[i][2], applies * efficiency.openmp[i]);
    }
    sonde_put_integer(sonde_add_field(table, "openmp_threads", SONDE_COUNT), threads.count)->set =
        hybrid;
    sonde_add_real_field(table, "openmp_work_s", applies * threads.time[SONDE_OPENMP_WORK]);
    sonde_add_real_field(table, "openmp_wait_s", applies * threads.time[SONDE_OPENMP_WAIT]);
    sonde_add_real_field(table, "openmp_overhead_s", applies * threads.time[SONDE_OPENMP_OVERHEAD]);
    sonde_add_real_field(table, "openmp_idle_s", applies * threads.idle);
}

/* Free the result with free. */
static char *crowd_warning(const struct sonde_run *run, struct sonde_crowd crowd)
{
    char *cpus = sonde_cpus_text(crowd.widest->cpus);
    char *text = sonde_format("%u threads share %u CPU%s (%s) on %s, so they take turns; check the "
                              "launcher's binding and OMP_NUM_THREADS",
                              crowd.threads, crowd.cpus, crowd.cpus == 1 ? "" : "s", cpus,
                              run->hosts[crowd.widest->rank->host]);
    free(cpus);
    return text;
}

/* "2 threads, all on CPUs 0-1" or "2 threads on CPUs 0 | 1". Free the result. */
static char *rank_binding(const struct sonde_bound_thread *threads, size_t count)
{
    size_t alike = 1;
    while (alike < count &&
           memcmp(threads[alike].cpus, threads->cpus, SONDE_CPU_WORDS * sizeof *threads->cpus) == 0)
        alike++;
    size_t shown = alike == count ? 1 : count;
    char *text = sonde_format("%zu thread%s on CPUs", count,
                              count == 1       ? ""
                              : alike == count ? "s, all"
                                               : "s");
    for (size_t i = 0; i < shown && i <= THREADS_SHOWN; i++)
        sonde_join(&text, i ? " | " : " ",
                   i < THREADS_SHOWN ? sonde_cpus_text(threads[i].cpus) : sonde_strdup("..."));
    return text;
}

static void print_ranks(const struct sonde_summary *summary, const struct sonde_page *page,
                        const struct sonde_binding *binding)
{
    size_t first = 0;
    for (size_t shown = 0, end = 0; shown < RANKS_SHOWN && first < binding->count; shown++) {
        const struct sonde_rank *rank = binding->threads[first].rank;
        while (end < binding->count && binding->threads[end].rank == rank)
            end++;
        char *text = rank_binding(&binding->threads[first], end - first);
        sonde_page_line(page, SONDE_PLAIN, "  rank %u on %s: %s", rank->number,
                        summary->request->run->hosts[rank->host], text);
        free(text);
        first = end;
    }
    if (first < binding->count)
        sonde_page_line(page, SONDE_FAINT, "  and more; see --view openmp --by thread");
}

bool sonde_print_binding(const struct sonde_summary *summary, const struct sonde_page *page,
                         struct sonde_error *error)
{
    struct threads threads;
    bool read = gather(summary, &threads, error);
    struct sonde_crowd crowd = sonde_binding_finish(&threads.binding);
    bool lists = threads.widest > 1 && threads.binding.count;
    if (read && (lists || crowd.widest))
        sonde_print_title(page, "Binding");
    if (read && lists)
        print_ranks(summary, page, &threads.binding);
    if (read && crowd.widest) {
        char *warning = crowd_warning(summary->request->run, crowd);
        sonde_page_line(page, SONDE_ALERT, "  %s", warning);
        free(warning);
    }
    free(threads.binding.threads);
    return read;
}

void sonde_add_binding_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    struct threads threads;
    gather_or_warn(summary, &threads);
    struct sonde_crowd crowd = sonde_binding_finish(&threads.binding);
    sonde_put_integer(sonde_add_field(table, "threads_share_cpus", SONDE_BOOL),
                      crowd.widest != NULL)
        ->set = threads.binding.count;
    if (crowd.widest && threads.widest > 1) {
        char *warning = crowd_warning(summary->request->run, crowd);
        sonde_run_warn(summary->request->run, "%s", warning);
        free(warning);
    }
    free(threads.binding.threads);
}
