#include "export/text.h"

#include <ctype.h>

void sonde_export_text(FILE *out, const char *text, int width)
{
    for (; text && *text; text++, width--)
        fputc(iscntrl((unsigned char)*text) ? '?' : *text, out);
    if (width > 0)
        fprintf(out, "%*s", width, "");
}
