#include "analysis/rank_list.h"

#include "base/alloc.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RANGES_IN_A_PHRASE = 6,
    LONGEST_RANGE = sizeof ",4294967295-4294967295",
};

void sonde_rank_list_add(struct sonde_rank_list *list, uint32_t first, uint32_t last)
{
    if (list->count && list->ranges[list->count - 1].last + UINT64_C(1) == first) {
        list->ranges[list->count - 1].last = last;
        return;
    }
    list->ranges = sonde_grow(list->ranges, list->count, sizeof *list->ranges);
    list->ranges[list->count++] = (struct sonde_rank_range){first, last};
}

static bool take_rank(const char **text, uint32_t *rank)
{
    const char *start = *text + strspn(*text, " ");
    if (!isdigit((unsigned char)*start))
        return false;
    char *end = NULL;
    unsigned long long number = strtoull(start, &end, 10);
    *rank = (uint32_t)number;
    *text = end + strspn(end, " ");
    return number <= UINT32_MAX;
}

static bool take_range(const char **text, struct sonde_rank_range *range)
{
    if (!take_rank(text, &range->first))
        return false;
    range->last = range->first;
    if (**text != '-')
        return true;
    ++*text;
    return take_rank(text, &range->last) && range->last >= range->first;
}

bool sonde_rank_list_parse(struct sonde_rank_list *list, const char *text,
                           struct sonde_error *error)
{
    struct sonde_rank_range range;
    for (const char *rest = text; take_range(&rest, &range); rest++) {
        sonde_rank_list_add(list, range.first, range.last);
        if (!*rest)
            return true;
        if (*rest != ',')
            break;
    }
    return sonde_fail(error, "'%s' is not a list of ranks such as 0-3,8", text);
}

bool sonde_rank_list_has(const struct sonde_rank_list *list, uint32_t rank)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->ranges[i].first <= rank && rank <= list->ranges[i].last)
            return true;
    }
    return false;
}

char *sonde_rank_list_text(const struct sonde_rank_list *list, size_t most)
{
    size_t shown = list->count < most ? list->count : most;
    char *text = sonde_calloc(shown + 1, LONGEST_RANGE);
    char *end = text;
    for (size_t i = 0; i < shown; i++) {
        const struct sonde_rank_range *range = &list->ranges[i];
        const char *comma = i ? "," : "";
        end += range->first == range->last
                   ? snprintf(end, LONGEST_RANGE, "%s%u", comma, range->first)
                   : snprintf(end, LONGEST_RANGE, "%s%u-%u", comma, range->first, range->last);
    }
    if (shown < list->count)
        memcpy(end, ",...", sizeof ",...");
    return text;
}

char *sonde_rank_list_phrase(const struct sonde_rank_list *list)
{
    bool one = list->count == 1 && list->ranges[0].first == list->ranges[0].last;
    char *ranks = sonde_rank_list_text(list, RANGES_IN_A_PHRASE);
    char *phrase = sonde_format("%s %s", one ? "rank" : "ranks", ranks);
    free(ranks);
    return phrase;
}
