/* Finds the name that a user most likely meant. Never calls malloc.
 *
 *     struct sonde_suggestion suggestion = {.typed = name};
 *     for (each known name)
 *         sonde_suggest(&suggestion, known);
 *     sonde_say("unknown view '%s'%s", name, suggestion.hint);
 */
#ifndef SONDE_BASE_SUGGEST_H
#define SONDE_BASE_SUGGEST_H

#include <stddef.h>

struct sonde_suggestion {
    const char *typed;
    const char *prefix; /* shown before the name, such as "--"; may be NULL */
    char hint[128];     /* "; did you mean 'NAME'?", or empty while no name has come close */
    size_t distance;    /* of the name in `hint` */
};

/* Offers one known name. Case, and the difference between '-' and '_', do not count. */
void sonde_suggest(struct sonde_suggestion *suggestion, const char *known);

#endif
