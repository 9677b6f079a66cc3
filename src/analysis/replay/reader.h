/* The events of one process, as a pass takes them: its threads merged, and each request posted as
 * it will end. They come from the trace, or from the member of the team that has read them. */
#ifndef SONDE_ANALYSIS_REPLAY_READER_H
#define SONDE_ANALYSIS_REPLAY_READER_H

#include "analysis/replay/deliveries.h"
#include "analysis/replay/fates.h"

struct sonde_reader {
    const struct sonde_event *event; /* the current one, or NULL at the end */
    uint32_t thread;                 /* its stream, counted within the process */
    uint64_t position;               /* events passed so far */

    const struct sonde_survey *survey; /* the rest is private */
    struct sonde_delivery *delivery;   /* NULL while it reads the trace itself */
    struct sonde_merge merge;
    struct sonde_scout scout;
};

/* `delivery` may be NULL. A zeroed reader is at its end, and may be closed. */
void sonde_reader_open(struct sonde_reader *reader, const struct sonde_survey *survey,
                       struct sonde_delivery *delivery);
void sonde_reader_close(struct sonde_reader *reader);

/* Of the stored bytes of all its streams. */
uint64_t sonde_reader_progress(const struct sonde_reader *reader);

/* For a thread that has had events: whether the last of them has been passed. */
bool sonde_reader_is_past(const struct sonde_reader *reader, uint32_t thread);

/* Private. */
void sonde_reader_await(struct sonde_reader *reader);

static inline void sonde_reader_look(struct sonde_reader *reader)
{
    struct sonde_event *event = sonde_merge_event(&reader->merge);
    reader->event = event;
    if (!event)
        return;
    reader->thread = sonde_merge_thread(&reader->merge);
    if (sonde_survey_has_fates(reader->survey) && sonde_event_begins_request(event))
        sonde_foresee(&reader->scout, reader->survey, reader->merge.position, event);
}

static inline void sonde_reader_advance(struct sonde_reader *reader)
{
    reader->position++;
    if (!reader->delivery) {
        sonde_merge_advance(&reader->merge);
        sonde_reader_look(reader);
    } else if (!sonde_delivery_step(reader->delivery)) {
        sonde_reader_await(reader);
    }
}

#endif
