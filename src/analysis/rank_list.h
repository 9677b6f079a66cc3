/* Lists of ranks as people write them: "0-3,8". */
#ifndef SONDE_ANALYSIS_RANK_LIST_H
#define SONDE_ANALYSIS_RANK_LIST_H

#include "base/diag.h"

#include <stddef.h>
#include <stdint.h>

/* A zeroed struct is an empty list. Free `ranges` with free. */
struct sonde_rank_list {
    struct sonde_rank_range {
        uint32_t first, last;
    } * ranges;
    size_t count;
};

/* Appends the ranks from `first` to `last`, joining them to the last range if they follow it. */
void sonde_rank_list_add(struct sonde_rank_list *list, uint32_t first, uint32_t last);

bool sonde_rank_list_parse(struct sonde_rank_list *list, const char *text,
                           struct sonde_error *error);

bool sonde_rank_list_has(const struct sonde_rank_list *list, uint32_t rank);

/* The list, with "..." for the ranges after the first `most`. Free the result with free. */
char *sonde_rank_list_text(const struct sonde_rank_list *list, size_t most);

/* "rank 3" or "ranks 0-3,8", short enough for a sentence. Free the result with free. */
char *sonde_rank_list_phrase(const struct sonde_rank_list *list);

#endif
