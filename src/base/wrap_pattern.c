#include "base/wrap_pattern.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool copy_trimmed(char *out, size_t size, const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return (size_t)snprintf(out, size, "%.*s", (int)(end - start), start) < size;
}

static bool parse_one(const char *text, int length, struct sonde_wrap_pattern *pattern,
                      struct sonde_error *error)
{
    const char *colon = memchr(text, ':', (size_t)length);
    if (colon &&
        !(copy_trimmed(pattern->library, sizeof pattern->library, text, colon) &&
          copy_trimmed(pattern->function, sizeof pattern->function, colon + 1, text + length)))
        return sonde_fail(error, "a library has at most %zu bytes, and a pattern %zu",
                          sizeof pattern->library - 1, sizeof pattern->function - 1);
    if (!colon || !pattern->library[0] || !pattern->function[0])
        return sonde_fail(error, "'%.*s' is not LIBRARY:PATTERN, such as 'libblas*:dgemm*'", length,
                          text);
    if (strchr(pattern->library, '/'))
        return sonde_fail(error, "'%s': name the library without its folder", pattern->library);
    if (strstr(pattern->function, "::"))
        return sonde_fail(error, "'%s': C++ functions go by their mangled names, as in '*solve*'",
                          pattern->function);
    return true;
}

size_t sonde_wrap_patterns_parse(const char *text, struct sonde_wrap_pattern *patterns,
                                 struct sonde_error *error)
{
    for (size_t count = 0; count < SONDE_MAX_WRAP_PATTERNS; count++) {
        struct sonde_wrap_pattern unwanted;
        size_t length = strcspn(text, ",");
        if (!parse_one(text, (int)length, patterns ? &patterns[count] : &unwanted, error))
            return 0;
        if (!text[length])
            return count + 1;
        text += length + 1;
    }
    sonde_fail(error, "there are more than %d patterns", SONDE_MAX_WRAP_PATTERNS);
    return 0;
}

bool sonde_wrap_patterns_check(const char *text, struct sonde_error *error)
{
    return sonde_wrap_patterns_parse(text, NULL, error) > 0;
}
