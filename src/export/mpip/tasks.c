/* The head of the report, and the times of whole ranks. */
#include "export/mpip/sections.h"
#include "export/text.h"

#include <time.h>

static void print_label(FILE *out, const char *label)
{
    fprintf(out, "@ %-25s: ", label);
}

static void print_field(FILE *out, const char *label, const char *value)
{
    print_label(out, label);
    sonde_export_text(out, value, 0);
    fputc('\n', out);
}

static void print_date(FILE *out, const char *label, double realtime)
{
    time_t seconds = realtime > 0 && realtime < 1e15 ? (time_t)realtime : 0;
    struct tm local;
    char text[64] = "";
    if (localtime_r(&seconds, &local))
        strftime(text, sizeof text, "%Y %m %d %H:%M:%S", &local);
    print_field(out, label, text);
}

void sonde_mpip_head(const struct sonde_mpip_page *page, bool concise)
{
    const struct sonde_mpip_profile *profile = page->profile;
    const struct sonde_run *run = profile->run;
    const struct sonde_process *first = run->ranks[0].process;
    FILE *out = page->out;
    fputs("@ mpiP\n@ Command : ", out);
    sonde_export_text(out, sonde_process_property(first, "command"), 0);
    fputs(" \n", out);
    print_field(out, "Version", "3.5.0");
    print_field(out, "MPIP Build date", "none, written by sonde " SONDE_VERSION);
    print_date(out, "Start time", sonde_process_realtime(first, first->header.start_ticks));
    print_date(out, "Stop time", sonde_process_realtime(first, first->end_ticks));
    print_field(out, "Timer Used", "sonde");
    print_field(out, "MPIP env var", profile->option_text ? profile->option_text : "[null]");
    print_label(out, "Collector Rank");
    fprintf(out, "%u\n", run->ranks[0].number);
    print_label(out, "Collector PID");
    fprintf(out, "%d\n", first->header.pid);
    print_field(out, "Final Output Dir", profile->options.directory);
    print_field(out, "Report generation",
                profile->options.collective_report ? "Collective" : "Single collector task");
    if (!run->complete && first->header.state != SONDE_PROCESS_SNAPSHOT)
        print_field(out, "Incomplete run", "not every rank finished; this is the data so far");
    for (size_t i = 0; !concise && i < run->rank_count; i++) {
        print_label(out, "MPI Task Assignment");
        fprintf(out, "%u ", run->ranks[i].number);
        sonde_export_text(out, run->hosts[run->ranks[i].host], 0);
        fputc('\n', out);
    }
    fputc('\n', out);
}

static void print_times(const struct sonde_mpip_page *page, double app_time, double mpi_time)
{
    sonde_mpip_number(page, 10, 3, app_time);
    sonde_mpip_number(page, 10, 3, mpi_time);
    fprintf(page->out, "    %5.2f\n", sonde_mpip_percent(mpi_time, app_time));
}

void sonde_mpip_task_times(const struct sonde_mpip_page *page)
{
    const struct sonde_mpip_profile *profile = page->profile;
    sonde_mpip_title(page, "MPI Time (seconds)");
    fputs("Task    AppTime    MPITime     MPI%\n", page->out);
    for (size_t i = 0; i < profile->run->rank_count; i++) {
        fprintf(page->out, "%4u", profile->run->ranks[i].number);
        print_times(page, profile->run->ranks[i].times.span, profile->mpi_times[i]);
    }
    fputs("   *", page->out);
    print_times(page, profile->app_time, profile->totals[SONDE_MPIP_TIME]);
}

void sonde_mpip_task_statistics(const struct sonde_mpip_page *page)
{
    const struct sonde_mpip_profile *profile = page->profile;
    struct sonde_rank_spread app = {0};
    struct sonde_rank_spread mpi = {0};
    for (size_t i = 0; i < profile->run->rank_count; i++) {
        const struct sonde_rank *rank = &profile->run->ranks[i];
        sonde_rank_spread_add(&app, rank->number, rank->times.span);
        sonde_rank_spread_add(&mpi, rank->number, profile->mpi_times[i]);
    }
    FILE *out = page->out;
    double mpi_time = profile->totals[SONDE_MPIP_TIME];
    sonde_mpip_title(page, "Task Time Statistics (seconds)");
    fprintf(out, "%28s %17s %6s %10s %10s\n", "AppTime", "MPITime", "MPI%", "App Task", "MPI Task");
    fprintf(out, "Max        %17f %17f %17u %10u\n", app.max, mpi.max, app.max_rank, mpi.max_rank);
    fprintf(out, "Mean       %17f %17f\n", app.mean, mpi.mean);
    fprintf(out, "Min        %17f %17f %17u %10u\n", app.min, mpi.min, app.min_rank, mpi.min_rank);
    fprintf(out, "Stddev     %17f %17f\n", sonde_rank_deviation(&app), sonde_rank_deviation(&mpi));
    fprintf(out, "Aggregate  %17f %17f %6.2f\n", profile->app_time, mpi_time,
            sonde_mpip_percent(mpi_time, profile->app_time));
}
