/* The sections of the summary that describe threads and samples. */
#include "analysis/shmem.h"
#include "base/alloc.h"
#include "views/calls.h"
#include "views/summary.h"

#include <math.h>
#include <stdlib.h>

/* Shares of the time that deserve a line. */
static const double notable_locks = 0.01;
static const double notable_off_cpu = 0.05;

/* Stands in for the section on ranks where there is no MPI. */
bool sonde_print_threads(const struct sonde_summary *summary, const struct sonde_page *page,
                         struct sonde_error *error)
{
    (void)error;
    static const char *const labels[] = {[SONDE_COMPUTING] = "Computing",
                                         [SONDE_IN_MPI] = "In MPI",
                                         [SONDE_IN_IO] = "I/O",
                                         [SONDE_ON_LOCKS] = "Waiting for locks",
                                         [SONDE_ON_THREADS] = "Waiting for other threads",
                                         [SONDE_ON_DEVICES] = "In calls for accelerators",
                                         [SONDE_IN_OTHER_CALLS] = "Managing threads",
                                         [SONDE_OFF_CPU] = "Off the CPU"};
    const struct sonde_run *run = summary->request->run;
    const struct sonde_thread_times *threads = &summary->threads;
    if (!run->sampled || run->uses_mpi || threads->total <= 0)
        return true;
    char *title = threads->count == 1 ? sonde_strdup("Time")
                                      : sonde_format("Time, summed over %s threads",
                                                     sonde_read_count(threads->count).text);
    sonde_print_title(page, title);
    free(title);
    for (size_t i = 0; i < SONDE_OCCUPATIONS; i++)
        sonde_print_bar(page, labels[i], threads->by_occupation[i],
                        threads->by_occupation[i] / threads->total);
    return true;
}

static double rate_reached(const struct sonde_thread_times *threads)
{
    return threads->cpu > 0 ? (double)threads->samples / threads->cpu : NAN;
}

static double whole_stacks(const struct sonde_thread_times *threads)
{
    return threads->stacks ? (double)threads->whole_stacks / (double)threads->stacks : NAN;
}

static void put_hottest(const struct sonde_summary *summary, const struct sonde_groups *groups,
                        struct sonde_table *table)
{
    for (size_t i = 0; i < groups->totals.count && sonde_table_rows(table) < summary->request->top;
         i++) {
        const struct sonde_total *row = &groups->totals.rows[i];
        double share = row->sum.self / summary->threads.by_occupation[SONDE_COMPUTING];
        if (!row->sum.samples || !(share > 0) || sonde_is_minor(summary, table, share))
            continue;
        sonde_put_text(table, sonde_node_function(table->run, row->node)->name);
        sonde_put_real(table, row->sum.self / (double)summary->ranks);
        sonde_put_real(table, share);
        sonde_put_real(table, summary->ranks > 1 ? row->most.self : NAN);
    }
}

bool sonde_print_hottest(const struct sonde_summary *summary, const struct sonde_page *page,
                         struct sonde_error *error)
{
    const struct sonde_column columns[] = {
        {"name", "function", SONDE_CODE, false},
        {"self_s", summary->ranks > 1 ? "self/rank" : "self", SONDE_SECONDS, false},
        {"share", "of computing", SONDE_SHARE, false},
        {"self_rank_max_s", "max rank", SONDE_SECONDS, true}};
    const struct sonde_thread_times *threads = &summary->threads;
    struct sonde_groups groups = {{.request = summary->request, .by_self = true},
                                  .key = sonde_key_by_function,
                                  .sums_only = true};
    struct sonde_table table = {.run = summary->request->run};
    bool read = !threads->stacks || sonde_groups_collect(&groups, error);
    sonde_table_columns(&table, columns, SONDE_COUNT_OF(columns));
    put_hottest(summary, &groups, &table);
    if (table.cell_count) {
        char *title =
            sonde_format("Hottest functions (%s samples at %.0f Hz, %.4g%% with whole stacks)",
                         sonde_read_count(threads->samples).text, rate_reached(threads),
                         floor(1000 * whole_stacks(threads)) / 10);
        sonde_print_title(page, title);
        sonde_render_text(&table, page);
        free(title);
    }
    sonde_table_free(&table);
    sonde_groups_free(&groups);
    return read;
}

static void print_worst_lock(const struct sonde_summary *summary, const struct sonde_page *page,
                             const struct sonde_total *row)
{
    const struct sonde_run *run = summary->request->run;
    char *caller = sonde_caller_text(run, row->node);
    double waited = summary->threads.by_occupation[SONDE_ON_LOCKS];
    fputc('\n', page->out);
    sonde_page_line(page, SONDE_PLAIN, "Waiting for locks: %s%s, %.0f%% in %s from %s",
                    sonde_read_seconds(waited / (double)summary->ranks).text,
                    summary->ranks > 1 ? " per rank" : "", 100 * row->sum.self / waited,
                    sonde_node_function(run, row->node)->name, caller);
    free(caller);
}

bool sonde_print_locks(const struct sonde_summary *summary, const struct sonde_page *page,
                       struct sonde_error *error)
{
    if (summary->threads.by_occupation[SONDE_ON_LOCKS] <= notable_locks * summary->sum.wall)
        return true;
    struct sonde_groups groups = {{.request = summary->request, .by_self = true},
                                  .key = sonde_key_by_site,
                                  .sums_only = true};
    bool read = sonde_groups_collect(&groups, error);
    for (size_t i = 0; i < groups.totals.count; i++) {
        const struct sonde_total *row = &groups.totals.rows[i];
        if (sonde_occupation_of(sonde_node_function(summary->request->run, row->node)) ==
            SONDE_ON_LOCKS) {
            print_worst_lock(summary, page, row);
            break;
        }
    }
    sonde_groups_free(&groups);
    return read;
}

bool sonde_print_off_cpu(const struct sonde_summary *summary, const struct sonde_page *page,
                         struct sonde_error *error)
{
    (void)error;
    double share = summary->threads.by_occupation[SONDE_OFF_CPU] / summary->threads.total;
    if (!(share > notable_off_cpu))
        return true;
    if (summary->request->run->uses_mpi)
        sonde_page_line(page, SONDE_FAINT,
                        "  Off the CPU outside %s (asleep, in unmeasured I/O or without a core): "
                        "%.0f%% of the time",
                        sonde_communication_name(summary->request->run), 100 * share);
    else
        sonde_page_line(page, SONDE_FAINT,
                        "  Off the CPU means asleep, in unmeasured I/O or without a core");
    return true;
}

void sonde_add_sample_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    const struct sonde_run *run = summary->request->run;
    const struct sonde_thread_times *threads = &summary->threads;
    double sampled = run->sampled ? 1 : NAN;
    bool timed_waits = false;
    for (size_t i = 1; i < run->function_count; i++)
        timed_waits |= run->functions[i].kind == SONDE_KIND_THREAD ||
                       run->functions[i].kind == SONDE_KIND_OPENMP;
    sonde_put_integer(sonde_add_field(table, "threads", SONDE_COUNT), threads->count);
    sonde_add_real_field(table, "thread_time_s", sampled * threads->total);
    sonde_add_real_field(table, "off_cpu_s", sampled * threads->by_occupation[SONDE_OFF_CPU]);
    sonde_add_real_field(table, "lock_wait_s",
                         timed_waits ? threads->by_occupation[SONDE_ON_LOCKS] : NAN);
    sonde_add_real_field(table, "thread_wait_s",
                         timed_waits ? threads->by_occupation[SONDE_ON_THREADS] : NAN);
    sonde_put_integer(sonde_add_field(table, "samples", SONDE_COUNT), threads->samples)->set =
        run->sampled;
    sonde_add_real_field(table, "sample_rate_hz", rate_reached(threads));
    sonde_add_real_field(table, "complete_stacks", whole_stacks(threads));
}
