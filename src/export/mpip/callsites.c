/* The sections that list every site in the order of the ids. */
#include "base/file.h"
#include "export/mpip/sections.h"
#include "export/text.h"

#include <inttypes.h>
#include <string.h>

struct widths {
    int file, function;
};

static const char *file_of(const struct sonde_mpip_profile *profile, const struct sonde_node *frame)
{
    const char *file = frame->location.file;
    return !file || profile->options.full_paths ? file : sonde_path_base(file);
}

static int widen(int width, const char *text)
{
    int length = text ? (int)strnlen(text, 4096) : 0;
    return length > width ? length : width;
}

static struct widths measure_frames(const struct sonde_mpip_profile *profile)
{
    struct widths widths = {18, 24};
    for (size_t i = 0; i < profile->site_count; i++) {
        uint32_t frames[SONDE_MPIP_MAX_DEPTH];
        for (size_t left = sonde_mpip_frames(profile, profile->sites[i].node, frames); left--;) {
            const struct sonde_node *frame = &profile->run->nodes[frames[left]];
            widths.file = widen(widths.file, file_of(profile, frame));
            widths.function = widen(widths.function, frame->location.function);
        }
    }
    return widths;
}

static void print_callsite(const struct sonde_mpip_page *page, const struct sonde_mpip_site *site,
                           struct widths widths)
{
    uint32_t frames[SONDE_MPIP_MAX_DEPTH] = {0}; /* a call whose caller is unknown shows node 0 */
    size_t count = sonde_mpip_frames(page->profile, site->node, frames);
    for (size_t level = 0; level < count || level == 0; level++) {
        const struct sonde_node *frame = &page->profile->run->nodes[frames[level]];
        fprintf(page->out, "%3zu %3zu ", site->id, level);
        if (frame->location.file) {
            sonde_export_text(page->out, file_of(page->profile, frame), widths.file);
            fprintf(page->out, " %5u ", frame->location.line);
        } else {
            fprintf(page->out, "0x%-*" PRIx64 " ", widths.file + 4, frame->address);
        }
        sonde_export_text(page->out, count ? frame->location.function : "[unknown]",
                          widths.function);
        fputc(' ', page->out);
        sonde_export_text(page->out, level ? "" : site->name, 0);
        fputc('\n', page->out);
    }
}

void sonde_mpip_callsites(const struct sonde_mpip_page *page)
{
    const struct sonde_mpip_profile *profile = page->profile;
    if (profile->options.hide_details || !profile->options.depth)
        return;
    struct widths widths = measure_frames(profile);
    sonde_mpip_title(page, "Callsites: %zu", profile->site_count);
    fprintf(page->out, " ID Lev %-*s  Line %-*s MPI_Call\n", widths.file, "File/Address",
            widths.function, "Parent_Funct");
    for (size_t i = 0; i < profile->site_count; i++)
        print_callsite(page, &profile->sites[i], widths);
}

/* `visit` is NULL in the row for all ranks. */
static void print_row(const struct sonde_mpip_page *page, const struct sonde_mpip_site *site,
                      const struct sonde_mpip_visit *visit, enum sonde_mpip_measure measure)
{
    const struct sonde_mpip_profile *profile = page->profile;
    const struct sonde_rank *rank = visit ? &profile->run->ranks[visit->rank] : NULL;
    const struct sonde_mpip_statistic *of = visit ? &visit->of[measure] : &site->of[measure];
    sonde_export_text(page->out, site->name, 17);
    if (rank)
        fprintf(page->out, " %4zu %4u", site->id, rank->number);
    else
        fprintf(page->out, " %4zu    *", site->id);

    const double values[] = {of->max, of->count ? of->sum / (double)of->count : 0, of->min,
                             of->sum};
    if (measure != SONDE_MPIP_TIME) {
        fprintf(page->out, " %7" PRIu64, of->count);
        for (size_t i = 0; i < 4; i++)
            sonde_mpip_number(page, 9, 4, values[i]);
        fputc('\n', page->out);
        return;
    }
    fprintf(page->out, " %6" PRIu64, of->count);
    for (size_t i = 0; i < 3; i++)
        sonde_mpip_number(page, 8, 3, 1000 * values[i]);
    double app_time = rank ? rank->times.span : profile->app_time;
    double mpi_time = visit ? profile->mpi_times[visit->rank] : profile->totals[measure];
    fprintf(page->out, " %6.2f %6.2f\n", sonde_mpip_percent(of->sum, app_time),
            sonde_mpip_percent(of->sum, mpi_time));
}

static bool is_shown(const struct sonde_mpip_profile *profile, const struct sonde_mpip_visit *visit,
                     enum sonde_mpip_measure measure)
{
    double sum = visit->of[measure].sum;
    if (measure != SONDE_MPIP_TIME)
        return sum > 0;
    return sonde_mpip_percent(sum, profile->mpi_times[visit->rank]) >=
           profile->options.time_threshold;
}

static void print_rows(const struct sonde_mpip_page *page, enum sonde_mpip_measure measure)
{
    const char *separator = "";
    for (size_t i = 0; i < page->profile->site_count; i++) {
        const struct sonde_mpip_site *site = &page->profile->sites[i];
        if (measure != SONDE_MPIP_TIME && site->of[measure].sum <= 0)
            continue;
        fputs(separator, page->out);
        separator = "\n";
        for (size_t v = 0; v < site->visit_count; v++)
            if (is_shown(page->profile, &site->visits[v], measure))
                print_row(page, site, &site->visits[v], measure);
        print_row(page, site, NULL, measure);
    }
}

void sonde_mpip_rank_statistics(const struct sonde_mpip_page *page)
{
    static const char *const titles[SONDE_MPIP_MEASURES] = {
        [SONDE_MPIP_SENT] = "Callsite Message Sent statistics (all, sent bytes)",
        [SONDE_MPIP_IO] = "Callsite I/O statistics (all, I/O bytes)",
        [SONDE_MPIP_RMA] = "Callsite RMA statistics (all, origin bytes)",
    };
    const struct sonde_mpip_profile *profile = page->profile;
    if (profile->options.hide_details)
        return;
    size_t visits = 0;
    for (size_t i = 0; i < profile->site_count; i++)
        visits += profile->sites[i].visit_count;
    sonde_mpip_title(page, "Callsite Time statistics (all, milliseconds): %zu", visits);
    fputs("Name              Site Rank  Count      Max     Mean      Min   App%   MPI%\n",
          page->out);
    print_rows(page, SONDE_MPIP_TIME);

    for (int measure = SONDE_MPIP_SENT; measure < SONDE_MPIP_MEASURES; measure++) {
        if (profile->totals[measure] <= 0)
            continue;
        sonde_mpip_title(page, "%s", titles[measure]);
        fputs("Name              Site Rank   Count       Max      Mean       Min       Sum\n",
              page->out);
        print_rows(page, measure);
    }
}
