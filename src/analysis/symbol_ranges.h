/* Finds which of many address ranges holds an address. A zeroed struct is empty. */
#ifndef SONDE_ANALYSIS_SYMBOL_RANGES_H
#define SONDE_ANALYSIS_SYMBOL_RANGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sonde_symbol_range {
    uint64_t start, end; /* `end` is excluded */
    uint64_t reach;      /* the largest `end` up to this range, once they are sorted */
    uint64_t value;
};

struct sonde_symbol_ranges {
    struct sonde_symbol_range *items;
    size_t count;
    bool sorted;
};

void sonde_symbol_ranges_add(struct sonde_symbol_ranges *ranges, uint64_t start, uint64_t end,
                             uint64_t value);

/* Of the ranges that hold `address`, the one that starts last, and of those the one with the
 * smallest value. NULL if none holds it. */
const struct sonde_symbol_range *sonde_symbol_ranges_find(struct sonde_symbol_ranges *ranges,
                                                          uint64_t address);

void sonde_symbol_ranges_free(struct sonde_symbol_ranges *ranges);

#endif
