/* What one member of a team tells another: numbers and texts, read in the order of their writing.
 * A zeroed struct is an empty letter. */
#ifndef SONDE_ANALYSIS_LETTER_H
#define SONDE_ANALYSIS_LETTER_H

#include <stddef.h>
#include <stdint.h>

struct sonde_letter {
    uint64_t *words; /* free with free */
    size_t count, taken;
};

void sonde_letter_put(struct sonde_letter *letter, uint64_t word);
void sonde_letter_put_bytes(struct sonde_letter *letter, const void *bytes, size_t size);
void sonde_letter_put_text(struct sonde_letter *letter, const char *text);

/* Past the end there are zeros. A text lasts as long as the letter. */
uint64_t sonde_letter_take(struct sonde_letter *letter);
void sonde_letter_take_bytes(struct sonde_letter *letter, void *bytes, size_t size);
const char *sonde_letter_take_text(struct sonde_letter *letter);

#endif
