/* A row for each run, which with scaling has its speedup and efficiency. */
#include "base/alloc.h"
#include "views/diff/tables.h"

#include <math.h>

struct sonde_column sonde_change_column(const struct sonde_diff_request *request, const char *name,
                                        const char *title)
{
    return (struct sonde_column){name, title, request->for_reading ? SONDE_AMOUNT : SONDE_REAL,
                                 false};
}

void sonde_put_change(const struct sonde_diff_request *request, struct sonde_table *table,
                      double fraction)
{
    if (!request->for_reading || !isfinite(fraction)) {
        sonde_put_real(table, fraction);
        return;
    }
    sonde_put_owned(table, sonde_format("%+.*f%%", fabs(fraction) < 1, 100 * fraction));
}

static void add_columns(const struct sonde_diff_request *request, struct sonde_table *table)
{
    const struct sonde_comparison *comparison = request->comparison;
    bool has_threads = false;
    for (size_t i = 0; i < comparison->run_count; i++)
        has_threads |= comparison->runs[i].threads > comparison->runs[i].ranks;
    const struct sonde_column first[] = {
        {"run", "run", SONDE_TEXT, false},
        {"complete", comparison->names.run.complete ? NULL : "complete", SONDE_BOOL, false},
        {"ranks", "ranks", SONDE_COUNT, false},
        {"threads", has_threads ? "threads" : NULL, SONDE_COUNT, false},
        {"wall_s", "wall", SONDE_SECONDS, false},
        sonde_change_column(request, "change", comparison->scaling ? NULL : "change")};
    static const struct sonde_column scaling[] = {{"speedup", "speedup", SONDE_REAL, false},
                                                  {"efficiency", "efficiency", SONDE_SHARE, false}};
    static const struct sonde_column last[] = {
        {"compute_rank_mean_s", "compute", SONDE_SECONDS, true},
        {"mpi_rank_mean_s", "MPI", SONDE_SECONDS, true},
        {"load_balance", "balance", SONDE_SHARE, true},
        {"communication_efficiency", "communication", SONDE_SHARE, true},
        {"parallel_efficiency", NULL, SONDE_SHARE, true}};
    sonde_table_columns(table, first, SONDE_COUNT_OF(first));
    sonde_table_columns(table, scaling, comparison->scaling ? SONDE_COUNT_OF(scaling) : 0);
    sonde_table_columns(table, last, SONDE_COUNT_OF(last));
}

static void put_run(const struct sonde_diff_request *request, struct sonde_table *table,
                    const struct sonde_compared_run *run)
{
    const struct sonde_comparison *comparison = request->comparison;
    const struct sonde_compared_run *first = comparison->runs;
    /* A run that ended early would look fast. */
    double excess = run->complete && first->complete ? sonde_compared_excess(comparison, run) : NAN;
    sonde_put_text(table, run->directory);
    sonde_put_integer(table, run->complete);
    sonde_put_integer(table, run->ranks);
    sonde_put_integer(table, run->threads);
    sonde_put_real(table, run->wall);
    sonde_put_change(request, table, run == first ? NAN : excess);
    if (comparison->scaling) {
        double growth =
            sonde_compared_units(comparison, run) / sonde_compared_units(comparison, first);
        sonde_put_real(table, growth / (1 + excess));
        sonde_put_real(table, 1 / (1 + excess));
    }
    bool hidden = request->for_reading && isnan(run->mpi);
    const double parts[] = {run->compute, run->mpi, run->load_balance,
                            run->communication_efficiency, run->parallel_efficiency};
    for (size_t i = 0; i < SONDE_COUNT_OF(parts); i++)
        sonde_put_real(table, hidden ? NAN : parts[i]);
}

void sonde_diff_runs(const struct sonde_diff_request *request, struct sonde_table *table)
{
    static const char *const headings[] = {"Runs", "Strong scaling: the same work in all",
                                           "Weak scaling: the work grows with the run"};
    const struct sonde_comparison *comparison = request->comparison;
    add_columns(request, table);
    for (size_t i = 0; i < comparison->run_count; i++)
        put_run(request, table, &comparison->runs[i]);
    table->heading = headings[comparison->scaling];
    if (!comparison->scaling && comparison->runs[0].ranks != comparison->runs[1].ranks)
        table->note = "For efficiencies, add --scaling strong or --scaling weak.";
}
