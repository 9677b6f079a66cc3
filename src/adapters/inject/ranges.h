/* Ranges that are ended by an id: NVTX's and ROCTx's with a start and an end, and Kokkos's
 * sections. They are stretches. One that ends on another thread gets a warning, and lasts until its
 * own thread starts the next one, so that such ranges do not pile up. */
#ifndef SONDE_ADAPTERS_INJECT_RANGES_H
#define SONDE_ADAPTERS_INJECT_RANGES_H

#include "runtime/tree.h"

/* `owner` and `id` name the range until it ends; `owner` is any address of the caller's. `region`
 * may be NULL. Both take the guard themselves, and keep errno. */
SONDE_EXPORT void sonde_range_start(const void *owner, uint64_t id,
                                    const struct sonde_region *region, struct sonde_frame from);
SONDE_EXPORT void sonde_range_end(const void *owner, uint64_t id);

/* In the child of a fork. */
void sonde_ranges_forget(void);

#endif
