#include "base/suggest.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_NAME = 63,
    SHORTEST_ABBREVIATION = 3
};

static int fold(char letter)
{
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A' + 'a';
    return letter == '_' ? '-' : letter;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The insertions, deletions, replacements and swaps of neighbours that turn one into the other. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i && j) {
                best = smaller(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = smaller(best, cost[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
            }
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                best = smaller(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

void sonde_suggest(struct sonde_suggestion *suggestion, const char *known)
{
    const char *typed = suggestion->typed;
    size_t typed_length = strlen(typed);
    size_t known_length = strlen(known);
    if (typed_length > LONGEST_NAME || known_length > LONGEST_NAME)
        return;

    size_t distance = edit_distance(typed, typed_length, known, known_length);
    bool abbreviates =
        typed_length >= SHORTEST_ABBREVIATION && !strncmp(typed, known, typed_length);
    bool close = distance <= (known_length + 1) / 3 || abbreviates;
    if (!abbreviates && distance > 1)
        distance += LONGEST_NAME; /* "mem" means "memory", though "shmem" is nearer */
    if (!close || (suggestion->hint[0] && distance >= suggestion->distance))
        return;
    suggestion->distance = distance;
    snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean '%s%s'?",
             suggestion->prefix ? suggestion->prefix : "", known);
}
