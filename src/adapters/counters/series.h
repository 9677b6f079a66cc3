/* The arithmetic of counters: rises that wrap, and series of bounded size. */
#ifndef SONDE_ADAPTERS_COUNTERS_SERIES_H
#define SONDE_ADAPTERS_COUNTERS_SERIES_H

#include "record/format_counter.h"

#include <stddef.h>

/* How far a running total has risen. It wraps to 0 after `limit`; if that is 0, a fall is no rise.
 */
uint64_t sonde_counter_rise(uint64_t before, uint64_t now, uint64_t limit);

/* Adds a point to a series with room for an even number `room`. The first and the latest point are
 * always kept. `spacing`, 0 at first, is the least distance between the others, in ticks. */
void sonde_series_add(struct sonde_rec_series *series, size_t room, uint64_t *spacing,
                      struct sonde_rec_point point);

#endif
