/* Numbers as people read them, and texts that are built piece by piece. */
#ifndef SONDE_VIEWS_WORDS_H
#define SONDE_VIEWS_WORDS_H

#include "base/compiler.h"

#include <stdint.h>

/* Three significant digits and a unit, as in "12.3 ms". */
struct sonde_reading {
    char text[32];
};
struct sonde_reading sonde_read_seconds(double seconds);
struct sonde_reading sonde_read_bytes(uint64_t bytes);
struct sonde_reading sonde_read_count(uint64_t count); /* exact, as in "1,017" */

/* Adds `item` to `*list`, after `separator` unless `*list` is NULL, and frees `item`. Free the list
 * with free. */
void sonde_join(char **list, const char *separator, char *item);

#endif
