#include "analysis/relay.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_UNDER_WAY = 16 /* parcels: enough to keep the reader busy while the writer sleeps */
};

struct topic {
    char text[64];
};

static struct topic topic_of(const struct sonde_relay *relay, uint64_t parcel)
{
    struct topic topic;
    (void)snprintf(topic.text, sizeof topic.text, "%s-%" PRIu64, relay->topic, parcel);
    return topic;
}

bool sonde_relay_send(struct sonde_relay *relay, struct sonde_parcel parcel,
                      struct sonde_error *error)
{
    uint64_t number = relay->parcels++;
    if (number >= MOST_UNDER_WAY &&
        !sonde_team_await_receipt(relay->team, relay->other,
                                  topic_of(relay, number - MOST_UNDER_WAY).text, error))
        return false;
    return sonde_team_send_bytes(relay->team, relay->other, topic_of(relay, number).text,
                                 parcel.words, parcel.count * sizeof *parcel.words, error);
}

bool sonde_relay_receive(struct sonde_relay *relay, struct sonde_parcel *parcel,
                         struct sonde_error *error)
{
    size_t size = 0;
    free(parcel->words);
    parcel->words = sonde_team_receive_bytes(relay->team, relay->other,
                                             topic_of(relay, relay->parcels++).text, &size, error);
    parcel->count = parcel->words ? size / sizeof *parcel->words : 0;
    return parcel->words != NULL;
}
