#include "base/printable.h"

#include "base/alloc.h"

#include <stdbool.h>
#include <stdint.h>

size_t sonde_utf8_length(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

void sonde_make_printable(char *text)
{
    for (unsigned char *at = (unsigned char *)text; *at;) {
        size_t length = sonde_utf8_length((char *)at);
        if (!length || *at < ' ' || *at == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0))
            *at++ = '?';
        else
            at += length;
    }
}

char *sonde_printable(const char *text)
{
    char *copy = sonde_strdup(text);
    sonde_make_printable(copy);
    return copy;
}
