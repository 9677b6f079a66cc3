/* Finds the function that --function means. */
#ifndef SONDE_VIEWS_CHOOSE_H
#define SONDE_VIEWS_CHOOSE_H

#include "analysis/run.h"

/* Marks the functions that `name` means: in full, as text shortens it, or without its namespaces.
 * Returns a flag for each function, to be freed, or NULL with a suggestion in `error`. */
bool *sonde_choose_functions(const struct sonde_run *run, const char *name,
                             struct sonde_error *error);

#endif
