#include "runtime/tally.h"

#include "record/reader.h"
#include "runtime/store.h"

#include <string.h>

void *sonde_tally_add(struct sonde_thread *thread, enum sonde_rec_type type, uint32_t node,
                      uint64_t key, size_t size)
{
    uint64_t place = (uint64_t)type << 32 | node;
    /* The map comes first: a tally that it did not hold would be made again on every call. */
    if (!sonde_map_put(&thread->tallies, place, key, (uintptr_t)thread->lost_tally)) {
        sonde_store_count_loss();
        return thread->lost_tally;
    }
    struct sonde_rec_tally *tally = sonde_store_begin(type, size, NULL);
    if (!tally) {
        sonde_map_remove(&thread->tallies, place, key);
        return thread->lost_tally;
    }
    tally->thread = thread->live->id;
    tally->node = node;
    tally->key = key;
    sonde_store_commit();
    sonde_map_put(&thread->tallies, place, key, (uintptr_t)tally);
    return tally;
}

void sonde_tallies_clear(struct sonde_thread *thread)
{
    for (size_t i = 0; i < thread->tallies.capacity; i++) {
        struct sonde_rec_tally *tally = (struct sonde_rec_tally *)thread->tallies.slots[i].value;
        if (tally)
            memset(tally + 1, 0, sonde_entry_size(&tally->entry) - sizeof *tally);
    }
}
