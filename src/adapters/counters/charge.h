/* For adapters that count events themselves, on a hot path. They define counters with the scope of
 * a thread (see source.h) and add to them; the core makes the totals and the series. */
#ifndef SONDE_ADAPTERS_COUNTERS_CHARGE_H
#define SONDE_ADAPTERS_COUNTERS_CHARGE_H

#include "adapters/counters/source.h"
#include "runtime/thread.h"

/* Where `thread`, the calling one, counts for `counter` at `node`: usually thread->scope->node.
 * Never NULL. The address holds as long as the thread's slot, so a hot path keeps it and adds to it
 * directly, unless thread->paused. The guard is busy. Async-signal-safe. */
SONDE_EXPORT union sonde_counter_raw *
sonde_counter_cell(struct sonde_thread *thread, struct sonde_counter *counter, uint32_t node);

/* Adds a source that the build does not list, as if it had opened a name. From an adapter's `start`
 * or later, but not from a hook of a source. Only its `poll`, `moment` and `forget` are used. In
 * the background its `poll` must do without the process's descriptors. */
SONDE_EXPORT void sonde_counters_attach(const struct sonde_counter_source *source);

#endif
