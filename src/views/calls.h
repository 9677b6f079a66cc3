/* The measured calls, added up by function, call site or path. */
#ifndef SONDE_VIEWS_CALLS_H
#define SONDE_VIEWS_CALLS_H

#include "views/totals.h"

/* Rows are keyed by call site; `node` is a call made there. */
bool sonde_collect_sites(struct sonde_totals *totals, struct sonde_error *error);

#endif
