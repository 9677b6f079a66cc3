/* How runs were made: their programs, sizes, libraries, options and metadata. */
#ifndef SONDE_VIEWS_DIFF_SETTINGS_H
#define SONDE_VIEWS_DIFF_SETTINGS_H

#include "views/diff/comparison.h"

/* Fills in `settings` and `features`, from the lowest rank. Needs `ranks` and `threads`. */
void sonde_settings_read(struct sonde_pool *pool, const struct sonde_run *run,
                         struct sonde_compared_run *compared);

/* False where the run's settings hid the function, so that its absence means nothing. */
bool sonde_settings_measure(const struct sonde_compared_run *run,
                            const struct sonde_function *function);

#endif
