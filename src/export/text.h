/* Users' text in formats that are made of lines. */
#ifndef SONDE_EXPORT_TEXT_H
#define SONDE_EXPORT_TEXT_H

#include <stdio.h>

/* Writes `text` as sonde_printable makes it, then blanks up to `width`. NULL is empty. */
void sonde_export_text(FILE *out, const char *text, int width);

#endif
