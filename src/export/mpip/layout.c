#include "export/mpip/sections.h"

#include <math.h>
#include <stdarg.h>

static const char rule[] =
    "---------------------------------------------------------------------------";

void sonde_mpip_title(const struct sonde_mpip_page *page, const char *format, ...)
{
    char title[128];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(title, sizeof title, format, arguments);
    va_end(arguments);
    int dashes = (int)(sizeof rule - sizeof "@---  ") - length;
    fprintf(page->out, "%s\n@--- %s %.*s\n%s\n", rule, title, dashes > 0 ? dashes : 0, rule, rule);
}

void sonde_mpip_number(const struct sonde_mpip_page *page, int width, int precision, double value)
{
    fprintf(page->out, page->profile->options.fixed_point ? " %*.*f" : " %*.*g", width, precision,
            value);
}

double sonde_mpip_percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

/* Welford's method. */
void sonde_mpip_spread_add(struct sonde_mpip_spread *spread, uint32_t rank, double value)
{
    if (!spread->count || value < spread->min) {
        spread->min = value;
        spread->min_rank = rank;
    }
    if (!spread->count || value > spread->max) {
        spread->max = value;
        spread->max_rank = rank;
    }
    double distance = value - spread->mean;
    spread->mean += distance / (double)++spread->count;
    spread->squares += distance * (value - spread->mean);
}

double sonde_mpip_deviation(const struct sonde_mpip_spread *spread)
{
    return spread->count > 1 ? sqrt(spread->squares / (double)(spread->count - 1)) : 0;
}
