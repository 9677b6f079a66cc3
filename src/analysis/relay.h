/* A stream of numbers of any length, from one member of a team to another, which reads it while it
 * is being written. It travels in parcels, and the writer waits while too many are on their way. */
#ifndef SONDE_ANALYSIS_RELAY_H
#define SONDE_ANALYSIS_RELAY_H

#include "analysis/team.h"

#include <string.h>

enum {
    SONDE_PARCEL_WORDS = 1 << 18,
    SONDE_NUMBER_WORDS = 3 /* at most */
};

/* One end of a stream. */
struct sonde_relay {
    struct sonde_team *team;
    uint32_t other;    /* the member at the other end */
    const char *topic; /* as of a letter */
    uint64_t parcels;  /* that have passed */
};

struct sonde_parcel {
    uint32_t *words;
    size_t count; /* 0 ends the stream */
};

bool sonde_relay_send(struct sonde_relay *relay, struct sonde_parcel parcel,
                      struct sonde_error *error);

/* Replaces the parcel, which is zeroed at first. Free its words with free, whatever the result. */
bool sonde_relay_receive(struct sonde_relay *relay, struct sonde_parcel *parcel,
                         struct sonde_error *error);

/* Returns where the next number goes. One below UINT32_MAX takes one word. */
static inline uint32_t *sonde_parcel_put(uint32_t *at, uint64_t number)
{
    if (SONDE_LIKELY(number < UINT32_MAX)) {
        *at = (uint32_t)number;
        return at + 1;
    }
    *at = UINT32_MAX;
    memcpy(at + 1, &number, sizeof number);
    return at + SONDE_NUMBER_WORDS;
}

static inline uint64_t sonde_parcel_take(const uint32_t **at)
{
    uint64_t number = *(*at)++;
    if (SONDE_UNLIKELY(number == UINT32_MAX)) {
        memcpy(&number, *at, sizeof number);
        *at += SONDE_NUMBER_WORDS - 1;
    }
    return number;
}

#endif
