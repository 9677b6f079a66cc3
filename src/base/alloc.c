#include "base/alloc.h"

#include "base/diag.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void sonde_out_of_memory(void)
{
    sonde_say("out of memory");
    exit(EXIT_FAILURE);
}

static void *checked(void *memory)
{
    if (!memory)
        sonde_out_of_memory();
    return memory;
}

void *sonde_calloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

char *sonde_strdup(const char *text)
{
    return checked(strdup(text));
}

char *sonde_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

void *sonde_grow(void *items, size_t count, size_t size)
{
    bool full = (count & (count - 1)) == 0;
    if (full)
        items = checked(reallocarray(items, count ? 2 * count : 1, size));
    memset((char *)items + count * size, 0, size);
    return items;
}
