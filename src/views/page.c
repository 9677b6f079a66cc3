#include "views/page.h"

#include "base/printable.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    DEFAULT_WIDTH = 100,
    NARROWEST_PAGE = 40,
    INDENT = 4 /* of the rest of a broken line */
};

struct sonde_page sonde_page_for(FILE *out)
{
    const char *columns = getenv("COLUMNS");
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    struct winsize window;
    if (width <= 0)
        width = ioctl(fileno(out), TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col
                                                                              : DEFAULT_WIDTH;
    bool plain = (no_colour && *no_colour) || (terminal && strcmp(terminal, "dumb") == 0);
    return (struct sonde_page){out, width < NARROWEST_PAGE ? NARROWEST_PAGE : (size_t)width,
                               !plain && isatty(fileno(out))};
}

size_t sonde_text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

const char *sonde_text_after(const char *text, size_t characters)
{
    for (; characters && *text; characters--)
        text += sonde_utf8_length(text);
    return text;
}

void sonde_page_style(const struct sonde_page *page, enum sonde_style style)
{
    if (page->colour)
        fprintf(page->out, "\033[%dm", style);
}

void sonde_page_line(const struct sonde_page *page, enum sonde_style style, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char *clean = sonde_printable(text);
    sonde_page_style(page, style);
    for (const char *rest = clean; *rest;) {
        int indent = rest == clean ? 0 : INDENT;
        const char *end = sonde_text_after(rest, page->width - (size_t)indent);
        const char *blank = *end ? memrchr(rest + 1, ' ', (size_t)(end - rest)) : NULL;
        end = blank ? blank : end;
        fprintf(page->out, "%s%*s%.*s", indent ? "\n" : "", indent, "", (int)(end - rest), rest);
        rest = end + strspn(end, " ");
    }
    sonde_page_style(page, SONDE_PLAIN);
    fputc('\n', page->out);
    free(clean);
}
