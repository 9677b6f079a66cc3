#include "export/otf2/archive.h"

#include "base/alloc.h"
#include "base/printable.h"

#include <stdlib.h>

uint32_t sonde_otf2_number(struct sonde_otf2_table *table, uint64_t a, uint64_t b)
{
    uint32_t number = sonde_map_number(&table->numbers, a, b) - 1;
    if (number == table->count) {
        table->keys = sonde_grow(table->keys, table->count++, sizeof *table->keys);
        table->keys[number] = (struct sonde_otf2_key){a, b};
    }
    return number;
}

OTF2_StringRef sonde_otf2_string(struct sonde_otf2 *otf2, const char *format, ...)
{
    char raw[1 << 14]; /* a longer name is cut, since a record must fit into a chunk */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    char *printable = sonde_printable(raw);
    const char *text = sonde_pool_text(&otf2->pool, printable);
    free(printable);

    uint32_t known = otf2->strings.count;
    OTF2_StringRef string = sonde_otf2_number(&otf2->strings, (uintptr_t)text, 0);
    if (string == known) {
        otf2->texts = sonde_grow((void *)otf2->texts, known, sizeof *otf2->texts);
        otf2->texts[string] = text;
    }
    for (; otf2->definitions && otf2->strings_written < otf2->strings.count;
         otf2->strings_written++) {
        OTF2_GlobalDefWriter_WriteString(otf2->definitions, otf2->strings_written,
                                         otf2->texts[otf2->strings_written]);
    }
    return string;
}
