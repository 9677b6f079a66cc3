#include "export/text.h"

#include "base/printable.h"

#include <stdlib.h>

void sonde_export_text(FILE *out, const char *text, int width)
{
    char *printable = sonde_printable(text ? text : "");
    fprintf(out, "%-*s", width, printable);
    free(printable);
}
