/* The kinds of line that the summary's sections are made of. */
#include "views/calls.h"
#include "views/places.h"
#include "views/summary.h"

#include <math.h>

enum {
    LABEL_WIDTH = 26,
    BAR_WIDTH = 24,
    FEWEST_ROWS = 3,
    MOST_ROWS = 5,
    WIDE_PAGE = 76
};

static const double least_share = 0.0005; /* would be shown as 0.0% */
static const double minor_share = 0.03;

void sonde_print_title(const struct sonde_page *page, const char *title)
{
    fputc('\n', page->out);
    sonde_page_line(page, SONDE_BOLD, "%s", title);
}

void sonde_print_bar(const struct sonde_page *page, const char *label, double time, double share)
{
    static const char bar[BAR_WIDTH + 1] = "########################";
    if (!(share >= least_share))
        return;
    int length = page->width < WIDE_PAGE ? 0 : (int)lround(fmin(share, 1) * BAR_WIDTH);
    sonde_page_line(page, SONDE_PLAIN, "  %-*s %8s %5.1f%%%s%.*s", LABEL_WIDTH, label,
                    sonde_read_seconds(time).text, 100 * share, length ? "  " : "", length, bar);
}

void sonde_print_share(const struct sonde_summary *summary, const struct sonde_page *page,
                       const char *label, double time)
{
    sonde_print_bar(page, label, time / (double)summary->ranks, time / summary->sum.wall);
}

void sonde_print_ratio(const struct sonde_page *page, const char *label, double ratio,
                       const char *meaning)
{
    sonde_page_line(page, SONDE_PLAIN, "  %-*s %7.1f%%%s", LABEL_WIDTH, label, 100 * ratio,
                    page->width < WIDE_PAGE ? "" : meaning);
}

bool sonde_is_minor(const struct sonde_summary *summary, const struct sonde_table *ranking,
                    double share)
{
    size_t rows = sonde_table_rows(ranking);
    if (summary->request->top != SIZE_MAX)
        return false;
    return (rows && share < least_share) || rows >= (share < minor_share ? FEWEST_ROWS : MOST_ROWS);
}

char *sonde_caller_text(const struct sonde_run *run, uint32_t node)
{
    return sonde_place_text(&sonde_call_site(run, node)->location);
}
