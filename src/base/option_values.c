/* Reads and writes the value of one option. */
#include "base/option_table.h"

#include "base/suggest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char separators[] = " \t\r\n,:;";

static const struct sonde_option_word switch_words[] = {
    {"1", 1},     {"0", 0},  {"yes", 1}, {"no", 0}, {"true", 1},
    {"false", 0}, {"on", 1}, {"off", 0}, {0},
};

static bool parse_word(const struct sonde_option_word *words, const char *text, uint32_t *value,
                       struct sonde_error *error)
{
    struct sonde_suggestion suggestion = {.typed = text};
    char known[512] = "";
    for (const struct sonde_option_word *word = words; word->name; word++) {
        if (!strcasecmp(text, word->name)) {
            *value = word->value;
            return true;
        }
        sonde_suggest(&suggestion, word->name);
        size_t length = strlen(known);
        snprintf(known + length, sizeof known - length, "%s%s", length ? ", " : "", word->name);
    }
    if (suggestion.hint[0])
        return sonde_fail(error, "unknown value '%s'%s", text, suggestion.hint);
    return sonde_fail(error, "unknown value '%s'; choose from %s", text, known);
}

static bool parse_member(const struct sonde_option_word *words, const char *name, uint32_t *members,
                         struct sonde_error *error)
{
    *members = 0;
    if (!strcasecmp(name, "none") || !strcasecmp(name, "no"))
        return true;
    if (strcasecmp(name, "all") != 0)
        return parse_word(words, name, members, error);
    for (; words->name; words++)
        *members |= words->value;
    return true;
}

bool sonde_option_parse_set(const struct sonde_option_word *words, const char *text, uint32_t *set,
                            struct sonde_error *error)
{
    uint32_t result = 0;
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        char name[64];
        int length = (int)strcspn(text, separators);
        snprintf(name, sizeof name, "%.*s", length, text);
        text += length;
        bool removes = name[0] == '~';
        uint32_t members = 0;
        if (!parse_member(words, name + removes, &members, error))
            return false;
        result = removes ? result & ~members : result | members;
    }
    *set = result;
    return true;
}

void sonde_option_format_set(const struct sonde_option_word *words, uint32_t set, char *text,
                             size_t size)
{
    snprintf(text, size, "none");
    for (size_t length = 0; words->name && length < size; words++) {
        if (words->value && (set & words->value) == words->value) {
            set &= ~words->value;
            length += (size_t)snprintf(text + length, size - length, "%s%s", length ? "," : "",
                                       words->name);
        }
    }
}

static bool parse_number(const struct sonde_option *option, const char *text, uint64_t *number,
                         struct sonde_error *error)
{
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    uint64_t most = option->most ? option->most : INT64_MAX;
    if (*text < '0' || *text > '9' || *end || errno || value < option->least || value > most)
        return sonde_fail(error, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text,
                          option->least, most);
    *number = value;
    return true;
}

static bool parse_size(const struct sonde_option *option, const char *text, uint64_t *size,
                       struct sonde_error *error)
{
    char *end = NULL;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    static const char units[] = "kKmMgGtT";
    const char *unit = *end ? strchr(units, *end) : NULL;
    unsigned shift = unit ? 10 * ((unsigned)(unit - units) / 2 + 1) : 0;
    end += unit != NULL;
    if (*text < '0' || *text > '9' ||
        (*end && strcasecmp(end, "B") != 0 && (!unit || strcasecmp(end, "iB") != 0)))
        return sonde_fail(error, "'%s' is not a size, such as 4096, 64K or 2M", text);
    uint64_t most = option->most ? option->most : UINT64_MAX;
    if (errno == ERANGE || number > most >> shift || number << shift < option->least)
        return sonde_fail(error, "'%s' is not between %" PRIu64 " and %" PRIu64 " bytes", text,
                          option->least, most);
    *size = number << shift;
    return true;
}

bool sonde_option_parse(const struct sonde_option *option, const char *text,
                        struct sonde_options *options, struct sonde_error *error)
{
    void *field = (char *)options + option->offset;
    uint32_t value = 0;
    if (!*text)
        return sonde_fail(error, "the value is empty");
    switch (option->type) {
    case SONDE_OPTION_TEXT:
        if (option->check && !option->check(text, error))
            return false;
        *(const char **)field = text;
        return true;
    case SONDE_OPTION_SWITCH:
        if (!parse_word(switch_words, text, &value, error))
            return false;
        *(bool *)field = value;
        return true;
    case SONDE_OPTION_NUMBER:
        return parse_number(option, text, field, error);
    case SONDE_OPTION_SIZE:
        return parse_size(option, text, field, error);
    case SONDE_OPTION_CHOICE:
        return parse_word(option->words, text, field, error);
    case SONDE_OPTION_SET:
        return sonde_option_parse_set(option->words, text, field, error);
    case SONDE_OPTION_ADD:
    case SONDE_OPTION_REMOVE:
        break;
    }
    if (!sonde_option_parse_set(option->words, text, &value, error))
        return false;
    uint32_t *set = field;
    *set = option->type == SONDE_OPTION_ADD ? *set | value : *set & ~value;
    return true;
}

static const char *name_of(const struct sonde_option_word *words, uint32_t value)
{
    while (words->name && words->value != value)
        words++;
    return words->name ? words->name : "";
}

void sonde_option_format(const struct sonde_option *option, const struct sonde_options *options,
                         char text[PATH_MAX])
{
    const void *field = (const char *)options + option->offset;
    switch (option->type) {
    case SONDE_OPTION_TEXT:
        snprintf(text, PATH_MAX, "%s",
                 *(const char *const *)field ? *(const char *const *)field : "");
        break;
    case SONDE_OPTION_SWITCH:
        snprintf(text, PATH_MAX, "%d", *(const bool *)field);
        break;
    case SONDE_OPTION_NUMBER:
    case SONDE_OPTION_SIZE:
        snprintf(text, PATH_MAX, "%" PRIu64, *(const uint64_t *)field);
        break;
    case SONDE_OPTION_CHOICE:
        snprintf(text, PATH_MAX, "%s", name_of(option->words, *(const uint32_t *)field));
        break;
    case SONDE_OPTION_SET:
    case SONDE_OPTION_ADD:
        sonde_option_format_set(option->words, *(const uint32_t *)field, text, PATH_MAX);
        break;
    case SONDE_OPTION_REMOVE:
        sonde_option_format_set(option->words, ~*(const uint32_t *)field, text, PATH_MAX);
        break;
    }
}
