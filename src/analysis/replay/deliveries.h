/* The leader's end of what its suppliers send during one pass. */
#ifndef SONDE_ANALYSIS_REPLAY_DELIVERIES_H
#define SONDE_ANALYSIS_REPLAY_DELIVERIES_H

#include "analysis/replay/batches.h"

#include <sys/queue.h>

struct sonde_replay;

/* The events of one process. */
struct sonde_delivery {
    struct sonde_event event; /* the current one */
    uint32_t thread;
    bool *past; /* by thread: whether it has no more */
    bool is_complete;
    uint64_t progress;

    const uint32_t *at; /* the rest is private */
    struct sonde_supply *supply;
    STAILQ_HEAD(, sonde_batch) batches; /* `at` lies in the first */
    size_t batch_count;
    bool is_refused; /* from some batch on */
};

/* `topic` is the one under which the suppliers send. */
struct sonde_deliveries *sonde_deliveries_open(const struct sonde_replay *replay,
                                               const char *topic);

/* NULL if nobody supplies the process. Accepts NULL. */
struct sonde_delivery *sonde_delivery_of(struct sonde_deliveries *deliveries, uint32_t party);

/* Waits until the suppliers have finished. Accepts NULL. */
void sonde_deliveries_close(struct sonde_deliveries *deliveries);

/* Goes on to the next event if that is at hand, and the same thread's. */
static inline bool sonde_delivery_step(struct sonde_delivery *delivery)
{
    if (SONDE_UNLIKELY(sonde_word_is_sign(*delivery->at)))
        return false;
    delivery->at = sonde_take_event(delivery->at, &delivery->event);
    return true;
}

/* Goes on to the first or the next event. Returns false if no more come. Unless the delivery is
 * complete, the rest must then be read from the trace: the supplier has failed, or was so far ahead
 * that its batches would not fit in memory. */
bool sonde_delivery_await(struct sonde_delivery *delivery);

#endif
