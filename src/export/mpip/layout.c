#include "export/mpip/sections.h"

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
