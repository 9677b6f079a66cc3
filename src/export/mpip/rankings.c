/* The sections that put the largest first. */
#include "analysis/store.h"
#include "base/alloc.h"
#include "export/mpip/sections.h"
#include "export/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    TOP = 20
};

struct place {
    const struct sonde_mpip_site *site;
    double sum;
};

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;
    if (a->sum != b->sum)
        return a->sum < b->sum ? 1 : -1;
    return SONDE_COMPARE(a->site->id, b->site->id);
}

static bool is_ranked(const struct sonde_mpip_site *site, enum sonde_mpip_measure measure)
{
    return measure == SONDE_MPIP_TIME || site->of[measure].sum > 0;
}

typedef void row_printer(const struct sonde_mpip_page *page, const struct sonde_mpip_site *site,
                         enum sonde_mpip_measure measure);

static void print_ranking(const struct sonde_mpip_page *page, enum sonde_mpip_measure measure,
                          size_t limit, row_printer *print)
{
    const struct sonde_mpip_profile *profile = page->profile;
    struct place *places = sonde_calloc(profile->site_count, sizeof *places);
    size_t count = 0;
    for (size_t i = 0; i < profile->site_count; i++)
        if (is_ranked(&profile->sites[i], measure))
            places[count++] = (struct place){&profile->sites[i], profile->sites[i].of[measure].sum};
    qsort(places, count, sizeof *places, compare_places);
    for (size_t i = 0; i < count && i < limit; i++)
        print(page, places[i].site, measure);
    free(places);
}

static struct sonde_rank_spread spread_of(const struct sonde_mpip_page *page,
                                          const struct sonde_mpip_site *site,
                                          enum sonde_mpip_measure measure)
{
    struct sonde_rank_spread spread = {0};
    for (size_t i = 0; i < site->visit_count; i++)
        sonde_rank_spread_add(&spread, page->profile->run->ranks[site->visits[i].rank].number,
                              site->visits[i].of[measure].sum);
    return spread;
}

static void print_time_row(const struct sonde_mpip_page *page, const struct sonde_mpip_site *site,
                           enum sonde_mpip_measure measure)
{
    const struct sonde_mpip_profile *profile = page->profile;
    double time = site->of[measure].sum;
    sonde_export_text(page->out, site->name, 20);
    fprintf(page->out, " %4zu", site->id);
    sonde_mpip_number(page, 10, 3, 1000 * time);
    fprintf(page->out, "  %6.2f  %6.2f %10" PRIu64, sonde_mpip_percent(time, profile->app_time),
            sonde_mpip_percent(time, profile->totals[measure]), site->of[measure].count);
    if (profile->options.depth) {
        struct sonde_rank_spread spread = spread_of(page, site, measure);
        fprintf(page->out, " %6.2f",
                spread.mean > 0 ? sonde_rank_deviation(&spread) / spread.mean : 0);
    }
    fputc('\n', page->out);
}

static void print_bytes_row(const struct sonde_mpip_page *page, const struct sonde_mpip_site *site,
                            enum sonde_mpip_measure measure)
{
    const struct sonde_mpip_statistic *bytes = &site->of[measure];
    sonde_export_text(page->out, site->name, 20);
    fprintf(page->out, " %4zu %10" PRIu64, site->id, bytes->count);
    sonde_mpip_number(page, 10, 3, bytes->sum);
    sonde_mpip_number(page, 10, 3, bytes->sum / (double)bytes->count);
    fprintf(page->out, " %6.2f\n", sonde_mpip_percent(bytes->sum, page->profile->totals[measure]));
}

static void print_top_bytes(const struct sonde_mpip_page *page, enum sonde_mpip_measure measure,
                            const char *subject)
{
    if (page->profile->totals[measure] <= 0)
        return;
    sonde_mpip_title(page, "Aggregate %s Size (top twenty, descending, bytes)", subject);
    fprintf(page->out, "Call                 Site      Count      Total       Avrg %6s\n",
            measure == SONDE_MPIP_SENT ? "Sent%" : "I/O%");
    print_ranking(page, measure, TOP, print_bytes_row);
}

static void print_large_sends(const struct sonde_mpip_page *page)
{
    const struct sonde_mpip_profile *profile = page->profile;
    uint64_t large = 0;
    uint64_t all = 0;
    for (size_t i = 0; i < profile->site_count; i++) {
        for (size_t v = 0; v < profile->sites[i].visit_count; v++) {
            const struct sonde_mpip_visit *visit = &profile->sites[i].visits[v];
            if (visit->of[SONDE_MPIP_SENT].sum > 0) {
                large += visit->large_sends;
                all += visit->of[SONDE_MPIP_SENT].count;
            }
        }
    }
    fprintf(page->out,
            "\nTotal send/collective operation calls >= %" PRIu64 " bytes : %" PRIu64 " of %" PRIu64
            " operations\n",
            profile->options.size_threshold, large, all);
}

static void print_bin(FILE *out, unsigned bin)
{
    fprintf(out, "   %8" PRIu64 " - %8" PRIu64, bin ? UINT64_C(4) << bin : 0,
            (UINT64_C(8) << bin) - 1);
}

static void print_histogram(const struct sonde_mpip_page *page,
                            const struct sonde_mpip_histogram *histogram, double whole,
                            const char *column, const char *subject)
{
    if (!histogram->count) {
        fprintf(page->out, "No %s operations to report\n", subject);
        return;
    }
    fprintf(page->out, "%-20s %10s %21s %21s\n", "Call", column, "Comm Size", "Data Size");
    for (size_t i = 0; i < histogram->count && i < TOP && histogram->cells[i].value > 0; i++) {
        const struct sonde_mpip_cell *cell = &histogram->cells[i];
        sonde_export_text(page->out, cell->name, 20);
        sonde_mpip_number(page, 10, 3, sonde_mpip_percent(cell->value, whole));
        print_bin(page->out, cell->comm_bin);
        print_bin(page->out, cell->size_bin);
        fputc('\n', page->out);
    }
}

static void print_sent(const struct sonde_mpip_page *page)
{
    const struct sonde_mpip_profile *profile = page->profile;
    print_top_bytes(page, SONDE_MPIP_SENT, "Sent Message");
    if (profile->options.has_size_threshold && !profile->large_sends_unknown)
        print_large_sends(page);
    if (profile->options.collective_histogram) {
        sonde_mpip_title(page, "Aggregate Collective Time (top twenty, descending)");
        print_histogram(page, &profile->collective_time, profile->totals[SONDE_MPIP_TIME],
                        "MPI Time %", "collective");
    }
    if (profile->options.p2p_histogram) {
        sonde_mpip_title(page, "Aggregate Point-To-Point Sent (top twenty, descending)");
        print_histogram(page, &profile->p2p_bytes, profile->totals[SONDE_MPIP_SENT], "MPI Sent %",
                        "point to point");
    }
}

void sonde_mpip_aggregates(const struct sonde_mpip_page *page)
{
    sonde_mpip_title(page, "Aggregate Time (top twenty, descending, milliseconds)");
    fprintf(page->out, "Call                 Site       Time    App%%    MPI%%      Count%s\n",
            page->profile->options.depth ? "    COV" : "");
    print_ranking(page, SONDE_MPIP_TIME, TOP, print_time_row);
    if (page->profile->totals[SONDE_MPIP_SENT] > 0)
        print_sent(page);
    print_top_bytes(page, SONDE_MPIP_IO, "I/O");
    print_top_bytes(page, SONDE_MPIP_RMA, "RMA Origin");
}

static void print_spread_row(const struct sonde_mpip_page *page, const struct sonde_mpip_site *site,
                             enum sonde_mpip_measure measure)
{
    struct sonde_rank_spread spread = spread_of(page, site, measure);
    double scale = measure == SONDE_MPIP_TIME ? 1000 : 1;
    sonde_export_text(page->out, site->name, 17);
    fprintf(page->out, " %4zu %7zu", site->id, spread.count);
    sonde_mpip_number(page, 9, 4, scale * spread.max);
    sonde_mpip_number(page, 9, 4, scale * spread.mean);
    sonde_mpip_number(page, 9, 4, scale * spread.min);
    fprintf(page->out, " %6u %6u\n", spread.max_rank, spread.min_rank);
}

void sonde_mpip_site_statistics(const struct sonde_mpip_page *page)
{
    const struct sonde_mpip_profile *profile = page->profile;
    const char *const subjects[SONDE_MPIP_MEASURES] = {"Time", "Message Sent", "I/O", "RMA Target"};
    const char *const units[SONDE_MPIP_MEASURES] = {
        "milliseconds", profile->options.collective_report ? "bytes sent" : "sent bytes", "bytes",
        "bytes"};
    if (profile->options.hide_details)
        return;
    for (int measure = 0; measure < SONDE_MPIP_MEASURES; measure++) {
        size_t count = 0;
        for (size_t i = 0; i < profile->site_count; i++)
            count += is_ranked(&profile->sites[i], measure);
        if (!count)
            continue;
        sonde_mpip_title(page, "Callsite %s statistics (all callsites, %s): %zu", subjects[measure],
                         units[measure], count);
        fputs("Name              Site   Tasks       Max      Mean       Min MaxRnk MinRnk\n",
              page->out);
        print_ranking(page, measure, count, print_spread_row);
    }
}
