/* The UCX that the program has loaded, and the way into sonde from a wrapper of one of its
 * functions. Only functions that make or end an object are wrapped, so none of this is hot. */
#ifndef SONDE_ADAPTERS_UCX_LIBRARY_H
#define SONDE_ADAPTERS_UCX_LIBRARY_H

#include "runtime/visit.h"

#include <stdbool.h>
#include <stdint.h>

/* Where the function that uses it was called from. */
#define SONDE_UCX_CALLER() ((uintptr_t)__builtin_return_address(0))

/* UCX's own function `name`, with its type, as code at `caller` would have reached it; or NULL. */
#define SONDE_UCX_REAL(name, caller) ((__typeof__(&(name)))sonde_ucx_definition(#name, caller))

/* The answer depends on the caller because a process may hold several copies of UCX, each in a
 * scope of its own. `name` must stay put. Keeps errno. */
void *sonde_ucx_definition(const char *name, uintptr_t caller);

/* False if nothing is to be measured: the feature is off, the process has no record, or the
 * caller's UCX is not a known one. Otherwise the guard is busy until sonde_visit_end. */
bool sonde_ucx_enter(struct sonde_visit *visit, uintptr_t caller);

/* Whether the user's limit allows the counter with this place, from 0, in the order of all. */
bool sonde_ucx_within_limit(uint64_t place);

void sonde_ucx_library_forget(void);

#endif
