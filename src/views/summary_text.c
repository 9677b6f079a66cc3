/* The summary's heading, and its sections on ranks and their time in MPI. */
#include "analysis/shmem.h"
#include "base/alloc.h"
#include "views/calls.h"
#include "views/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_PLACES = 6
};

bool sonde_print_heading(const struct sonde_summary *summary, const struct sonde_page *page,
                         struct sonde_error *error)
{
    (void)error;
    char recorded[64] = "";
    if (summary->ranks < summary->size)
        (void)snprintf(recorded, sizeof recorded, " (%s recorded)",
                       sonde_read_count(summary->ranks).text);
    sonde_page_line(page, SONDE_BOLD, "%s: %s rank%s%s on %s host%s, %s",
                    summary->program ? summary->program : "The program",
                    sonde_read_count(summary->size).text, summary->size == 1 ? "" : "s", recorded,
                    sonde_read_count(summary->hosts).text, summary->hosts == 1 ? "" : "s",
                    sonde_read_seconds(summary->most.wall).text);
    return true;
}

static void print_place(const struct sonde_run *run, const struct sonde_page *page, uint32_t node,
                        const struct sonde_rank_list *ranks)
{
    char *phrase = sonde_rank_list_phrase(ranks);
    char *caller = sonde_caller_text(run, node);
    if (node)
        sonde_page_line(page, SONDE_PLAIN, "  %s: inside %s, called from %s", phrase,
                        sonde_node_function(run, node)->name, caller);
    else
        sonde_page_line(page, SONDE_PLAIN, "  %s: in no measured call", phrase);
    free(caller);
    free(phrase);
}

bool sonde_print_inside(const struct sonde_summary *summary, const struct sonde_page *page,
                        struct sonde_error *error)
{
    (void)error;
    const struct sonde_run *run = summary->request->run;
    struct sonde_rank_list *places = sonde_calloc(run->node_count, sizeof *places);
    bool any_died = false;
    for (const struct sonde_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++) {
        if (rank->state == SONDE_RANK_FINISHED ||
            !sonde_request_has(summary->request, rank->number))
            continue;
        sonde_rank_list_add(&places[rank->inside], rank->number, rank->number);
        any_died = any_died || rank->state == SONDE_RANK_DIED;
    }
    size_t count = 0;
    for (uint32_t node = 0; node < run->node_count; node++) {
        if (places[node].count && !count)
            sonde_print_title(page, "Where the unfinished ranks were last");
        if (places[node].count && count++ < MOST_PLACES)
            print_place(run, page, node, &places[node]);
        free(places[node].ranges);
    }
    if (count > MOST_PLACES)
        sonde_page_line(page, SONDE_FAINT, "  and %zu more places; see --view ranks",
                        count - MOST_PLACES);
    if (any_died)
        sonde_page_line(
            page, SONDE_FAINT,
            "  A dead rank's times end at its last call or sample, so they are lower bounds.");
    free(places);
    return true;
}

bool sonde_print_times(const struct sonde_summary *summary, const struct sonde_page *page,
                       struct sonde_error *error)
{
    (void)error;
    const struct sonde_times *sum = &summary->sum;
    if (!summary->request->run->uses_mpi)
        return true;
    sonde_print_title(page, "Time of the average rank");
    struct sonde_io_times io = summary->io;
    sonde_print_share(summary, page, "Computation", sum->compute - io.in_compute);
    sonde_print_share(summary, page, "I/O", io.in_compute);
    const char *name = sonde_communication_name(summary->request->run);
    bool only_mpi = strcmp(name, "MPI") == 0;
    char label[64];
    (void)snprintf(label, sizeof label, "%s%s", name,
                   !sum->estimated ? ""
                   : only_mpi      ? " (partly estimated)"
                                   : " (estimate)");
    sonde_print_share(summary, page, label, sum->mpi);
    sonde_print_share(summary, page, "  point-to-point", sum->by_class[SONDE_CLASS_P2P]);
    sonde_print_share(summary, page, "  collective", sum->by_class[SONDE_CLASS_COLLECTIVE]);
    if (sum->has_sync) {
        sonde_print_share(summary, page, "    waiting for others", sum->sync_wait);
        sonde_print_share(summary, page, "    transfer",
                          sum->by_class[SONDE_CLASS_COLLECTIVE] - sum->sync_wait);
    }
    sonde_print_share(summary, page, "  one-sided", sum->by_class[SONDE_CLASS_RMA]);
    sonde_print_share(summary, page, "  file I/O", sum->by_class[SONDE_CLASS_IO]);
    sonde_print_share(summary, page, "  unsuccessful polling", sum->by_class[SONDE_CLASS_REQUEST]);
    sonde_print_share(summary, page, "  other calls", sum->by_class[SONDE_CLASS_OTHER]);
    sonde_print_share(summary, page, "  calls in progress", sum->unfinished);
    sonde_print_share(summary, page, only_mpi ? "Start and end of MPI" : "Start and end",
                      sum->outside);
    sonde_print_share(summary, page, "  I/O", io.in_outside);
    if (summary->ranks > 1)
        sonde_page_line(page, SONDE_FAINT, "  %s time by rank: %s to %s, variance %.*g s^2", name,
                        sonde_read_seconds(summary->least.mpi).text,
                        sonde_read_seconds(summary->most.mpi).text,
                        summary->mpi_variance < 10 ? 2 : 6, summary->mpi_variance);
    return true;
}

bool sonde_print_efficiency(const struct sonde_summary *summary, const struct sonde_page *page,
                            struct sonde_error *error)
{
    (void)error;
    if (!summary->request->run->uses_mpi || isnan(summary->parallel_efficiency))
        return true;
    bool only_mpi = strcmp(sonde_communication_name(summary->request->run), "MPI") == 0;
    sonde_print_title(page, only_mpi ? "Efficiency between MPI_Init and MPI_Finalize"
                                     : "Efficiency between start and end");
    sonde_print_ratio(page, "Parallel efficiency", summary->parallel_efficiency,
                      "  the product of these two:");
    sonde_print_ratio(page, "  load balance", summary->load_balance,
                      "  average over busiest rank's computing");
    sonde_print_ratio(page, "  communication efficiency", summary->communication_efficiency,
                      only_mpi ? "  busiest rank's share outside MPI"
                               : "  busiest rank's share of computing");
    return true;
}

static bool is_mpi_work(const struct sonde_function *function)
{
    return sonde_kind_communicates(function->kind) && function->call_class != SONDE_CLASS_LIFECYCLE;
}

/* Whether the calls add up to more than the ranks' MPI time, which is one thread's for each. */
static bool has_parallel_calls(const struct sonde_summary *summary,
                               const struct sonde_totals *sites)
{
    static const double margin = 1.03;
    double time = 0;
    for (size_t i = 0; i < sites->count; i++) {
        if (is_mpi_work(sonde_node_function(summary->request->run, sites->rows[i].node)))
            time += sites->rows[i].sum.self;
    }
    return summary->threads.count > summary->ranks && time > margin * summary->sum.mpi;
}

bool sonde_print_costliest(const struct sonde_summary *summary, const struct sonde_page *page,
                           struct sonde_error *error)
{
    static const struct sonde_column columns[] = {{"name", "call", SONDE_CODE, false},
                                                  {"time_s", "time/rank", SONDE_SECONDS, false},
                                                  {"calls", "all calls", SONDE_COUNT, true},
                                                  {"caller", "called from", SONDE_TEXT, false}};
    const struct sonde_run *run = summary->request->run;
    size_t most = summary->request->top;
    struct sonde_groups groups = {
        .totals.request = summary->request, .key = sonde_key_by_site, .sums_only = true};
    struct sonde_table table = {.run = run};
    bool read = sonde_groups_collect(&groups, error);
    sonde_table_columns(&table, columns, SONDE_COUNT_OF(columns));
    for (size_t i = 0; i < groups.totals.count && sonde_table_rows(&table) < most; i++) {
        const struct sonde_total *row = &groups.totals.rows[i];
        const struct sonde_function *function = sonde_node_function(run, row->node);
        if (!is_mpi_work(function) || !row->sum.calls ||
            sonde_is_minor(summary, &table, row->sum.time / summary->sum.wall))
            continue;
        sonde_put_text(&table, function->name);
        sonde_put_real(&table, row->sum.time / (double)summary->ranks)->estimated =
            row->sum.estimated;
        sonde_put_integer(&table, row->sum.calls);
        sonde_put_owned(&table, sonde_caller_text(run, row->node));
    }
    if (read && table.cell_count) {
        char title[96];
        (void)snprintf(
            title, sizeof title, "Costliest %s calls%s", sonde_communication_name(run),
            has_parallel_calls(summary, &groups.totals) ? ", summed over each rank's threads" : "");
        sonde_print_title(page, title);
        sonde_render_text(&table, page);
    }
    sonde_table_free(&table);
    sonde_groups_free(&groups);
    return read;
}

bool sonde_print_hints(const struct sonde_summary *summary, const struct sonde_page *page,
                       struct sonde_error *error)
{
    (void)error;
    if (summary->ignored_pcontrol) {
        fputc('\n', page->out);
        sonde_page_line(page, SONDE_PLAIN, SONDE_PCONTROL_HINT);
    }
    return true;
}
