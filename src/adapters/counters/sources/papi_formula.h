/* The formulas by which PAPI derives a preset from native events. */
#ifndef SONDE_ADAPTERS_COUNTERS_SOURCES_PAPI_FORMULA_H
#define SONDE_ADAPTERS_COUNTERS_SOURCES_PAPI_FORMULA_H

#include "adapters/counters/sources/perf_set.h"

/* Sets the weights of the recipe's `count` events. `kind` is such as "DERIVED_ADD", and `postfix`
 * such as "N0|N1|2|*|+|". False unless the formula is a weighted sum: a ratio or a rate cannot be
 * added up over call paths. */
bool sonde_papi_weigh(const char *kind, const char *postfix, struct sonde_perf_recipe *recipe);

#endif
