/* Opens the counters that the options ask for. Both halves use it. Never calls malloc. */
#ifndef SONDE_ADAPTERS_COUNTERS_SELECT_H
#define SONDE_ADAPTERS_COUNTERS_SELECT_H

#include "adapters/counters/source.h"

#include <stddef.h>

/* Made by the build. Ends with NULL. */
extern const struct sonde_counter_source *const sonde_counter_sources[];

struct sonde_counter_choice {
    const struct sonde_counter_source *source; /* NULL if a name without one is unknown to all */
    const char *name;
    enum sonde_open_result result;
    struct sonde_error error; /* as the source left it */
};

typedef void sonde_choice_visitor(void *context, const struct sonde_counter_choice *choice);

/* Tells `visit` what became of each name. */
void sonde_counters_select(const struct sonde_options *options, sonde_choice_visitor *visit,
                           void *context);

/* The warning for a choice that was not opened. */
void sonde_choice_explain(const struct sonde_counter_choice *choice, struct sonde_error *sentence);

/* Copies the next item of a list with commas or blanks, and moves past it. False at the end. */
bool sonde_list_next(const char **list, char *item, size_t size);

#endif
