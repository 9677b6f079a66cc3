#include "analysis/replay/pass.h"

#include "analysis/store.h"
#include "base/alloc.h"

#include <stdlib.h>

/* A supplier sends in the order of time, so a batch is seldom kept for long. But a process lags
 * behind that order while it is parked, and by any amount before the clocks are aligned. */
enum {
    SURE_BATCHES = 3,                                          /* that are kept of any process */
    SPARE_BATCHES = 4 * SONDE_PARCEL_WORDS / SONDE_BATCH_WORDS /* beyond those, of one supplier */
};

struct sonde_batch {
    STAILQ_ENTRY(sonde_batch) next;
    uint32_t words[];
};

/* What comes from one member. */
struct sonde_supply {
    struct sonde_deliveries *deliveries;
    struct sonde_relay relay;
    bool has_ended;
    size_t spare_batches;
};

struct sonde_deliveries {
    const struct sonde_replay *replay;
    struct sonde_delivery *by_party;
    struct sonde_supply supplies[SONDE_MOST_SUPPLIERS];
    struct sonde_parcel parcel;
};

struct sonde_deliveries *sonde_deliveries_open(const struct sonde_replay *replay, const char *topic)
{
    struct sonde_deliveries *all = sonde_calloc(1, sizeof *all);
    all->replay = replay;
    all->by_party = sonde_calloc(replay->party_count, sizeof *all->by_party);
    for (uint32_t i = 0; i < sonde_supplier_count(replay); i++)
        all->supplies[i] = (struct sonde_supply){
            .deliveries = all, .relay = {replay->team, SONDE_FIRST_SUPPLIER + i, topic, 0}};
    for (uint32_t party = 0; party < replay->party_count; party++) {
        struct sonde_delivery *delivery = &all->by_party[party];
        uint32_t supplier = sonde_party_supplier(replay, party);
        delivery->supply = supplier ? &all->supplies[supplier - SONDE_FIRST_SUPPLIER] : NULL;
        delivery->past = sonde_calloc(replay->surveys[party].range.count, sizeof *delivery->past);
        STAILQ_INIT(&delivery->batches);
    }
    return all;
}

struct sonde_delivery *sonde_delivery_of(struct sonde_deliveries *deliveries, uint32_t party)
{
    return deliveries && deliveries->by_party[party].supply ? &deliveries->by_party[party] : NULL;
}

static void keep_batch(struct sonde_deliveries *all, struct sonde_batch_header header,
                       const uint32_t *words)
{
    struct sonde_delivery *delivery = &all->by_party[header.party];
    bool is_spare = delivery->batch_count >= SURE_BATCHES;
    delivery->is_refused |= is_spare && delivery->supply->spare_batches == SPARE_BATCHES;
    if (delivery->is_refused)
        return;
    struct sonde_batch *batch = sonde_allocate(1, sizeof *batch + header.words * sizeof *words);
    memcpy(batch->words, words, header.words * sizeof *words);
    STAILQ_INSERT_TAIL(&delivery->batches, batch, next);
    delivery->batch_count++;
    delivery->progress = header.progress;
    delivery->supply->spare_batches += is_spare;
}

static void drop_batch(struct sonde_delivery *delivery)
{
    struct sonde_batch *batch = STAILQ_FIRST(&delivery->batches);
    STAILQ_REMOVE_HEAD(&delivery->batches, next);
    free(batch);
    delivery->supply->spare_batches -= --delivery->batch_count >= SURE_BATCHES;
    delivery->at = NULL;
}

static void receive_parcel(struct sonde_supply *supply)
{
    struct sonde_parcel *parcel = &supply->deliveries->parcel;
    struct sonde_error error; /* the leader makes up for it */
    supply->has_ended = !sonde_relay_receive(&supply->relay, parcel, &error) || !parcel->count;
    for (size_t at = 0; at < parcel->count;) {
        struct sonde_batch_header header;
        memcpy(&header, &parcel->words[at], sizeof header);
        keep_batch(supply->deliveries, header, &parcel->words[at + SONDE_BATCH_HEADER_WORDS]);
        at += SONDE_BATCH_HEADER_WORDS + header.words;
    }
}

static bool begin_batch(struct sonde_delivery *delivery)
{
    while (!delivery->batch_count && !delivery->is_refused && !delivery->supply->has_ended)
        receive_parcel(delivery->supply);
    if (delivery->batch_count)
        delivery->at = STAILQ_FIRST(&delivery->batches)->words;
    return delivery->batch_count != 0;
}

static void follow_sign(struct sonde_delivery *delivery)
{
    uint32_t word = *delivery->at++;
    if (sonde_sign_of(word) == SONDE_SIGN_THREAD) {
        delivery->thread = sonde_thread_of_sign(word);
    } else if (sonde_sign_of(word) == SONDE_SIGN_PAST) {
        delivery->past[sonde_thread_of_sign(word)] = true;
    } else {
        delivery->is_complete = sonde_sign_of(word) == SONDE_SIGN_COMPLETE;
        drop_batch(delivery);
    }
}

bool sonde_delivery_await(struct sonde_delivery *delivery)
{
    while (!delivery->is_complete && (delivery->at || begin_batch(delivery))) {
        if (sonde_delivery_step(delivery))
            return true;
        follow_sign(delivery);
    }
    return false;
}

void sonde_deliveries_close(struct sonde_deliveries *deliveries)
{
    if (!deliveries)
        return;
    for (uint32_t i = 0; i < sonde_supplier_count(deliveries->replay); i++) {
        while (!deliveries->supplies[i].has_ended)
            receive_parcel(&deliveries->supplies[i]);
    }
    for (uint32_t party = 0; party < deliveries->replay->party_count; party++) {
        while (deliveries->by_party[party].batch_count)
            drop_batch(&deliveries->by_party[party]);
        free(deliveries->by_party[party].past);
    }
    free(deliveries->by_party);
    free(deliveries->parcel.words);
    free(deliveries);
}
