/* Makes any bytes safe to show as text. */
#ifndef SONDE_BASE_PRINTABLE_H
#define SONDE_BASE_PRINTABLE_H

#include <stddef.h>

/* The length of the valid UTF-8 character at `text`, or 0. */
size_t sonde_utf8_length(const char *text);

/* Puts '?' in place of control characters and invalid bytes. Never calls malloc. */
void sonde_make_printable(char *text);

/* The same in a copy, made as in alloc.h. */
char *sonde_printable(const char *text);

#endif
