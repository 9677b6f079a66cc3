/* A thread's accumulating entries in the record. */
#ifndef SONDE_RUNTIME_TALLY_H
#define SONDE_RUNTIME_TALLY_H

#include "runtime/thread.h"

SONDE_EXPORT void *sonde_tally_add(struct sonde_thread *thread, enum sonde_rec_type type,
                                   uint32_t node, uint64_t key, size_t size);

/* The thread's tally with that type, node and key, made if need be; its address never changes.
 * When the record is full the loss is counted and the result is `thread->lost_tally`, which may be
 * written but is never read. `size` is at most SONDE_MAX_TALLY_SIZE. Async-signal-safe. */
SONDE_HOT void *sonde_tally(struct sonde_thread *thread, enum sonde_rec_type type, uint32_t node,
                            uint64_t key, size_t size)
{
    void *tally = (void *)sonde_map_get(&thread->tallies, (uint64_t)type << 32 | node, key);
    return SONDE_LIKELY(tally) ? tally : sonde_tally_add(thread, type, node, key, size);
}

/* Widens a pair of extremes as the record keeps them. */
SONDE_HOT void sonde_tally_extremes(uint64_t *inverted_min, uint64_t *max, uint64_t value)
{
    if (SONDE_UNLIKELY(~value > *inverted_min))
        *inverted_min = ~value;
    if (SONDE_UNLIKELY(value > *max))
        *max = value;
}

/* Sets all of the thread's tallies back to zero. */
void sonde_tallies_clear(struct sonde_thread *thread);

#endif
