/* Runs the sources of counters inside the sonde command, where nothing is measured. */
#ifndef SONDE_ADAPTERS_COUNTERS_REHEARSAL_H
#define SONDE_ADAPTERS_COUNTERS_REHEARSAL_H

#include "adapters/counters/select.h"

/* Fails, with near matches, if the options name an unknown counter or device. `warn`, which may be
 * NULL, hears of those that this machine cannot measure. */
bool sonde_counters_check(const struct sonde_options *options, void (*warn)(const char *sentence),
                          struct sonde_error *error);

/* Calls the source's `list`, with the options of the environment. */
void sonde_counters_list(const struct sonde_counter_source *source, sonde_offer_visitor *visit,
                         void *context);

#endif
