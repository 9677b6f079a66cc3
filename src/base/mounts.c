#include "base/mounts.h"

#include <string.h>

/* The kernel writes blanks and backslashes as in "\040". */
static void unescape(char *text)
{
    char *end = text;
    while (*text) {
        if (text[0] == '\\' && strspn(text + 1, "01234567") >= 3) {
            *end++ = (char)((text[1] - '0') << 6 | (text[2] - '0') << 3 | (text[3] - '0'));
            text += 4;
        } else {
            *end++ = *text++;
        }
    }
    *end = '\0';
}

static bool holds(const char *point, const char *path)
{
    size_t length = strlen(point);
    return length && strncmp(path, point, length) == 0 &&
           (point[length - 1] == '/' || path[length] == '/' || !path[length]);
}

bool sonde_mount_find(char *table, const char *path, struct sonde_mount *mount)
{
    size_t longest = 0;
    for (char *line; (line = strsep(&table, "\n"));) {
        strsep(&line, " "); /* the device */
        char *point = strsep(&line, " ");
        const char *type = strsep(&line, " ");
        if (!type)
            continue;
        unescape(point);
        if (holds(point, path) && strlen(point) >= longest) { /* a later one hides an earlier */
            longest = strlen(point);
            *mount = (struct sonde_mount){point, type};
        }
    }
    return longest;
}

/* From Lustre's lov_user_md, and its lov_comp_md_v1 with the first entry. */
enum {
    MAGIC_PLAIN = 0x0bd10bd0,
    MAGIC_WITH_POOL = 0x0bd30bd0,
    MAGIC_COMPOSITE = 0x0bd60bd0,
    STRIPE_SIZE_AT = 24,
    STRIPE_COUNT_AT = 28, /* 16 bits */
    FIRST_PART_AT = 32 + 24,
};

static uint32_t word_at(const void *layout, size_t size, size_t offset)
{
    uint32_t word = 0;
    if (size >= sizeof word && offset <= size - sizeof word)
        memcpy(&word, (const char *)layout + offset, sizeof word);
    return word;
}

bool sonde_lustre_stripes(const void *layout, size_t size, uint32_t *stripe_size,
                          uint32_t *stripe_count)
{
    bool is_composite = word_at(layout, size, 0) == MAGIC_COMPOSITE;
    size_t start = is_composite ? word_at(layout, size, FIRST_PART_AT) : 0;
    uint32_t magic = word_at(layout, size, start);
    uint32_t count = word_at(layout, size, start + STRIPE_COUNT_AT) & UINT16_MAX;
    if ((magic != MAGIC_PLAIN && magic != MAGIC_WITH_POOL) || !count)
        return false;
    *stripe_size = word_at(layout, size, start + STRIPE_SIZE_AT);
    *stripe_count = count;
    return true;
}
