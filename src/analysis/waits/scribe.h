/* Takes notes of a replay. */
#ifndef SONDE_ANALYSIS_WAITS_SCRIBE_H
#define SONDE_ANALYSIS_WAITS_SCRIBE_H

#include "analysis/waits/notes.h"

/* Where the notes go: whole ones, in parcels that last only for the call. */
struct sonde_note_taker {
    void (*take)(void *context, struct sonde_parcel notes);
    void *context;
    size_t parcel_words;
};

struct sonde_replay_counts sonde_take_notes(struct sonde_replay *replay,
                                            const struct sonde_run *run,
                                            struct sonde_note_taker taker);

/* The rest is for scribe.c and patterns.c. */

/* The `mark` of a part. */
struct sonde_ticket {
    uint32_t number;
    uint32_t summed; /* the parts of its meeting that it sums up */
    struct sonde_ticket *next_free;
};

struct sonde_scribe {
    struct sonde_note_taker taker;
    uint32_t *words, *at;
    const uint32_t *full; /* a note may begin only before this */
    uint32_t stream;
    int64_t time;
    uint8_t *traits; /* by node */
    struct sonde_ticket *free_tickets;
    uint32_t ticket_count;
    struct sonde_pool pool;
};

void sonde_scribe_flush(struct sonde_scribe *scribe);

static inline void sonde_note_more(struct sonde_scribe *scribe, uint64_t number)
{
    scribe->at = sonde_parcel_put(scribe->at, number);
}

static inline void sonde_note(struct sonde_scribe *scribe, enum sonde_note kind, uint32_t value)
{
    if (SONDE_UNLIKELY(scribe->at >= scribe->full))
        sonde_scribe_flush(scribe);
    sonde_note_more(scribe, (uint64_t)value * SONDE_NOTE_KINDS + kind);
}

/* Notes what this touch of a returning call with these traits may have waited for. */
void sonde_note_needs(struct sonde_scribe *scribe, unsigned traits,
                      const struct sonde_touch *touch);

/* After the call that ended its part: notes if the meeting has brought the lane in step. */
void sonde_note_meeting(struct sonde_scribe *scribe, const struct sonde_lane *lane,
                        const struct sonde_meeting *meeting);

#endif
