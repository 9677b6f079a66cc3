/* Lines of text that fit the terminal. Whatever bytes a line holds, they stay text. */
#ifndef SONDE_VIEWS_PAGE_H
#define SONDE_VIEWS_PAGE_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdio.h>

struct sonde_page {
    FILE *out;
    size_t width; /* for text; SIZE_MAX for no limit */
    bool colour;
};

enum sonde_style {
    SONDE_PLAIN = 0,
    SONDE_BOLD = 1,
    SONDE_FAINT = 2,
    SONDE_ALERT = 33,
};

/* The width is that of COLUMNS, else the terminal's, else 100. */
struct sonde_page sonde_page_for(FILE *out);

/* For what is printed from here on. */
void sonde_page_style(const struct sonde_page *page, enum sonde_style style);

/* Prints a line, broken at blanks where it is wider than the page. */
void sonde_page_line(const struct sonde_page *page, enum sonde_style style, const char *format, ...)
    SONDE_PRINTF(3, 4);

/* These two count characters, and need valid UTF-8. */
size_t sonde_text_width(const char *text);
const char *sonde_text_after(const char *text, size_t characters);

#endif
