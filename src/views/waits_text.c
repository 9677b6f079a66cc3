/* The waits in words: the view, and the section of the summary. A wait has two call paths, its own
 * and its cause's, which no table shows well. */
#include "analysis/shmem.h"
#include "base/alloc.h"
#include "views/activities.h"
#include "views/waits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_WAITS = 10,
    TEXT_CAUSES = 3,
    SUMMARY_WAITS = 3,
    INDENT = 13
};

/* Causes with less of a wait, and in the summary waits with less of all, are left out. */
static const double LEAST_SHARE = 0.05;

static void print_cause(const struct sonde_run *run, const struct sonde_page *page,
                        const char *label, const struct sonde_share *cause, double waited)
{
    struct sonde_activity activity = sonde_activity_of(cause);
    char *ranks = sonde_rank_list_phrase(&cause->notables);
    char *start =
        sonde_format("%*s%-6s %.0f%% %s", INDENT, "", label, 100 * cause->time / waited, ranks);
    char *what = sonde_activity_text(run, activity, sonde_room_after(page, strlen(start) + 2));
    sonde_page_line(page, SONDE_PLAIN, "%s: %s", start, what);
    free(what);
    free(start);
    free(ranks);
}

static void print_wait(const struct sonde_run *run, const struct sonde_page *page,
                       const struct sonde_wait_rows *rows, size_t index, size_t most_causes)
{
    const struct sonde_share *row = &rows->sites.items[index];
    const struct sonde_shares *causes = &rows->causes[index];
    struct sonde_wait_site site = sonde_site_of(row);
    bool estimated = rows->waits.estimated;
    char *time = sonde_format("%s%s", estimated ? "~" : "", sonde_read_seconds(row->time).text);
    char *ranks = sonde_rank_list_phrase(&row->notables);
    char *times = row->count > 1 ? sonde_format(", %s times", sonde_read_count(row->count).text)
                                 : sonde_strdup("");
    char *path =
        sonde_path_within(run, site.path, sonde_room_after(page, INDENT + strlen("where  ")));
    sonde_page_line(page, most_causes > 1 ? SONDE_BOLD : SONDE_PLAIN, "%*s  %s, %s%s%s", INDENT - 2,
                    time, sonde_patterns[site.pattern].phrase,
                    row->most < row->time && row->least < row->most / 10 ? "mostly on " : "on ",
                    ranks, times);
    sonde_page_line(page, SONDE_PLAIN, "%*swhere  %s", INDENT, "", path);
    for (size_t i = 0; i < causes->count && i < most_causes; i++) {
        const char *label = estimated ? "guess" : "cause";
        const struct sonde_share *cause =
            most_causes == 1 ? sonde_main_cause(causes) : &causes->items[i];
        if (!i || cause->time >= LEAST_SHARE * row->time)
            print_cause(run, page, i ? "" : label, cause, row->time);
    }
    free(path);
    free(times);
    free(ranks);
    free(time);
}

static void print_total(const struct sonde_request *request, const struct sonde_page *page,
                        const struct sonde_wait_rows *rows)
{
    const struct sonde_run *run = request->run;
    double in_mpi = 0;
    double waiting_in_mpi = 0;
    for (size_t i = 0; i < run->rank_count; i++)
        in_mpi += sonde_request_has(request, run->ranks[i].number) ? run->ranks[i].times.mpi : 0;
    for (size_t i = 0; i < rows->sites.count; i++) {
        if (sonde_site_of(&rows->sites.items[i]).pattern != SONDE_WAIT_AT_TEAM_BARRIER)
            waiting_in_mpi += rows->sites.items[i].time;
    }
    size_t ranks = sonde_request_rank_count(request);
    sonde_page_line(page, SONDE_BOLD, "Waiting: %s%s, summed over %s rank%s",
                    rows->waits.estimated ? "about " : "",
                    sonde_read_seconds(rows->sites.total).text, sonde_read_count(ranks).text,
                    ranks == 1 ? "" : "s");
    /* The time in MPI has what a trace that ended early lacks, and calls that never returned. */
    bool covers_all = rows->waits.estimated ? run->complete : rows->waits.ideal_span > 0;
    /* It can be more: a rank's time in MPI is that of one thread. */
    if (covers_all && waiting_in_mpi > 0 && waiting_in_mpi <= in_mpi)
        sonde_page_line(page, SONDE_PLAIN, "Of %s in %s, %.0f%% was waiting for other ranks.",
                        sonde_read_seconds(in_mpi).text, sonde_communication_name(run),
                        100 * waiting_in_mpi / in_mpi);
}

static void print_source(const struct sonde_page *page, const struct sonde_waits *waits)
{
    const struct sonde_replay_counts *counts = &waits->counts;
    if (waits->estimated)
        sonde_page_line(
            page, SONDE_FAINT,
            "~ Estimated from the profile. With 'sonde run --trace', --view waits measures them.");
    else
        sonde_page_line(
            page, SONDE_FAINT, "From a trace of %s events. Messages: %s matched, %s not.",
            sonde_read_count(counts->events).text, sonde_read_count(counts->messages).text,
            sonde_read_count(counts->unmatched_sends + counts->unmatched_receives).text);
}

static bool print_view(const struct sonde_request *request, const struct sonde_page *page,
                       bool ignore_trace, struct sonde_error *error)
{
    struct sonde_wait_rows rows = {.ignore_trace = ignore_trace};
    bool found = sonde_wait_rows_collect(request, &rows, error);
    size_t most = request->top == SIZE_MAX && !request->by ? TEXT_WAITS : request->top;
    if (rows.sites.count)
        print_total(request, page, &rows);
    else if (found)
        sonde_page_line(page, SONDE_PLAIN, "No waiting was found.");
    for (size_t i = 0; i < rows.sites.count && i < most; i++) {
        fputc('\n', page->out);
        print_wait(request->run, page, &rows, i, TEXT_CAUSES);
    }
    if (found) {
        fputc('\n', page->out);
        if (rows.sites.count > most)
            sonde_page_line(page, SONDE_FAINT, "And %zu more; --top N shows N waits.",
                            rows.sites.count - most);
        print_source(page, &rows.waits);
    }
    sonde_wait_rows_free(&rows);
    return found;
}

bool sonde_print_waits_view(const struct sonde_request *request, const struct sonde_page *page,
                            struct sonde_error *error)
{
    return print_view(request, page, false, error);
}

bool sonde_print_estimated_waits(const struct sonde_request *request, const struct sonde_page *page,
                                 struct sonde_error *error)
{
    return print_view(request, page, true, error);
}

/* The factors of communication efficiency; NAN where they are not known. */
struct factors {
    double serialisation, transfer;
};

static struct factors factors_of(const struct sonde_summary *summary, double ideal_span)
{
    if (!summary->request->run->uses_mpi || ideal_span <= 0 || summary->most.span <= 0)
        return (struct factors){NAN, NAN};
    /* The profile times some calls by sample, so its bounds can differ a little from the trace's.
     */
    double ideal = fmin(fmax(ideal_span, summary->most.compute), summary->most.span);
    return (struct factors){summary->most.compute / ideal, ideal / summary->most.span};
}

void sonde_add_wait_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    const struct sonde_request *request = summary->request;
    struct sonde_waits waits = {0};
    struct sonde_error error;
    if (sonde_trace_size(request->run) &&
        !sonde_find_waits(request, SONDE_OMIT_CAUSES | SONDE_OMIT_EFFORTS, &waits, &error))
        sonde_run_warn(request->run, "%s", error.text);
    struct factors factors = factors_of(summary, waits.ideal_span);
    sonde_add_real_field(table, "serialisation_efficiency", factors.serialisation);
    sonde_add_real_field(table, "transfer_efficiency", factors.transfer);
    sonde_waits_free(&waits);
}

static void print_section(const struct sonde_summary *summary, const struct sonde_page *page,
                          const struct sonde_wait_rows *rows)
{
    struct factors factors = factors_of(summary, rows->waits.ideal_span);
    if (!isnan(factors.transfer)) {
        sonde_print_ratio(page, "    serialisation", factors.serialisation,
                          "  that share on an ideal network");
        sonde_print_ratio(page, "    transfer", factors.transfer,
                          "  run time on an ideal network over real");
    }
    if (rows->sites.count)
        sonde_print_title(page, "Longest waits, summed over ranks");
    for (size_t i = 0; i < rows->sites.count && i < SUMMARY_WAITS; i++) {
        if (!i || rows->sites.items[i].time >= LEAST_SHARE * rows->sites.total)
            print_wait(summary->request->run, page, rows, i, 1);
    }
}

bool sonde_print_waits(const struct sonde_summary *summary, const struct sonde_page *page,
                       struct sonde_error *error)
{
    struct sonde_run *run = summary->request->run;
    uint64_t size = sonde_trace_size(run);
    struct sonde_wait_rows rows = {0};
    bool found = true;
    if (size > (uint64_t)SONDE_SUMMARY_TRACE_MIB << 20) {
        sonde_print_title(page, "Waits");
        sonde_page_line(page, SONDE_PLAIN,
                        "  The trace has %s, and the summary reads at most %d MiB. For the waits:",
                        sonde_read_bytes(size).text, SONDE_SUMMARY_TRACE_MIB);
        sonde_page_line(page, SONDE_PLAIN, "  sonde report %s --view waits", run->directory);
    } else if (size) {
        found = sonde_wait_rows_collect(summary->request, &rows, error);
        print_section(summary, page, &rows);
    }
    sonde_wait_rows_free(&rows);
    return found;
}
