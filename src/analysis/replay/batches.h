/* How a supplier sends the leader the events of its processes.
 *
 * A parcel holds whole batches. A batch is a header, then events of one process (event_words.h)
 * and signs, each of which is one word. It ends with SONDE_SIGN_MORE or SONDE_SIGN_COMPLETE. */
#ifndef SONDE_ANALYSIS_REPLAY_BATCHES_H
#define SONDE_ANALYSIS_REPLAY_BATCHES_H

#include "analysis/replay/event_words.h"

struct sonde_batch_header {
    uint32_t party;
    uint32_t words;    /* that follow */
    uint64_t progress; /* of the process's reader */
};

enum {
    SONDE_BATCH_WORDS = 1 << 12, /* no further event is begun after these */
    SONDE_BATCH_HEADER_WORDS = sizeof(struct sonde_batch_header) / sizeof(uint32_t)
};

enum sonde_sign {
    SONDE_SIGN_THREAD, /* the events that follow are this thread's. At first they are thread 0's */
    SONDE_SIGN_PAST,   /* this thread has no more */
    SONDE_SIGN_MORE,
    SONDE_SIGN_COMPLETE,
    SONDE_SIGNS
};

/* A sign looks like the head of an event of type 0. */
static inline uint32_t sonde_sign_word(enum sonde_sign sign, uint32_t thread)
{
    return (thread * SONDE_SIGNS + sign) * SONDE_WORD_TICKS;
}

static inline bool sonde_word_is_sign(uint32_t word)
{
    return word % SONDE_WORD_TICKS == 0;
}

static inline enum sonde_sign sonde_sign_of(uint32_t word)
{
    return (enum sonde_sign)(word / SONDE_WORD_TICKS % SONDE_SIGNS);
}

static inline uint32_t sonde_thread_of_sign(uint32_t word)
{
    return word / SONDE_WORD_TICKS / SONDE_SIGNS;
}

#endif
