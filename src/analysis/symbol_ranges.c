#include "analysis/symbol_ranges.h"

#include "base/alloc.h"

#include <stdlib.h>

void sonde_symbol_ranges_add(struct sonde_symbol_ranges *ranges, uint64_t start, uint64_t end,
                             uint64_t value)
{
    ranges->items = sonde_grow(ranges->items, ranges->count, sizeof *ranges->items);
    ranges->items[ranges->count++] = (struct sonde_symbol_range){start, end, 0, value};
    ranges->sorted = false;
}

/* Searches run backwards, so the preferred range comes last. */
static int compare_ranges(const void *left, const void *right)
{
    const struct sonde_symbol_range *a = left;
    const struct sonde_symbol_range *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->value < b->value) - (a->value > b->value);
}

static void sort_ranges(struct sonde_symbol_ranges *ranges)
{
    qsort(ranges->items, ranges->count, sizeof *ranges->items, compare_ranges);
    uint64_t reach = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        if (ranges->items[i].end > reach)
            reach = ranges->items[i].end;
        ranges->items[i].reach = reach;
    }
    ranges->sorted = true;
}

const struct sonde_symbol_range *sonde_symbol_ranges_find(struct sonde_symbol_ranges *ranges,
                                                          uint64_t address)
{
    if (ranges->count && !ranges->sorted)
        sort_ranges(ranges);
    size_t started = 0;
    for (size_t limit = ranges->count; started < limit;) {
        size_t middle = started + (limit - started) / 2;
        if (ranges->items[middle].start <= address)
            started = middle + 1;
        else
            limit = middle;
    }
    for (size_t i = started; i > 0 && ranges->items[i - 1].reach > address; i--)
        if (ranges->items[i - 1].end > address)
            return &ranges->items[i - 1];
    return NULL;
}

void sonde_symbol_ranges_free(struct sonde_symbol_ranges *ranges)
{
    free(ranges->items);
    *ranges = (struct sonde_symbol_ranges){0};
}
