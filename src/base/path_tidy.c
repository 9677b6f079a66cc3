#include "base/path_tidy.h"

#include <string.h>

void sonde_path_tidy(char *path)
{
    char *end = path;
    for (const char *part = path; *(part += strspn(part, "/"));) {
        size_t length = strcspn(part, "/");
        if (length == 2 && part[0] == '.' && part[1] == '.') {
            while (end > path && *--end != '/')
                continue;
        } else if (length > 1 || part[0] != '.') {
            *end++ = '/';
            memmove(end, part, length);
            end += length;
        }
        part += length;
    }
    if (end == path)
        *end++ = '/';
    *end = '\0';
}
