/* Tells, when a request is posted, how it will end. Matching needs that: a cancelled request takes
 * no turn, and a wildcard receive takes its turn with the source and tag that it gets much later.
 *
 * A scout reads a bounded distance ahead. For the few requests that last longer than that, a survey
 * of the whole process has noted the answer. So memory does not grow with the trace. */
#ifndef SONDE_ANALYSIS_REPLAY_FATES_H
#define SONDE_ANALYSIS_REPLAY_FATES_H

#include "analysis/replay/merge.h"
#include "base/map.h"
#include "base/progress.h"

enum {
    SONDE_SCOUT_DISTANCE = 1 << 14, /* in events */
    SONDE_PROGRESS_STRIDE = 1 << 18
};

/* A move of a process's clock, made before the event at `position` of its merged streams. */
struct sonde_correction {
    uint64_t position;
    int64_t shift, shifted_at;
};

struct sonde_survey {
    struct sonde_stream_range range;
    struct sonde_map distant; /* the fates that are beyond the scout */
    bool needs_scout;
    struct sonde_correction *corrections; /* of the leader's pass; kept only in a team */
    size_t correction_count;
};

struct sonde_scout {
    struct sonde_merge merge;
    struct sonde_map pending, found;
};

/* `done` is the progress before this process. Release `distant` with sonde_map_free. */
void sonde_survey(struct sonde_survey *survey, struct sonde_progress *progress, uint64_t done);

/* Call it once for each event that begins a request, in order; `position` is the event's in the
 * merged streams. Replaces the wildcards of a POST, unless the trace never tells. If the request
 * will be cancelled, the event becomes a CANCELLED that ends nothing. A zeroed scout is ready. */
void sonde_foresee(struct sonde_scout *scout, const struct sonde_survey *survey, uint64_t position,
                   struct sonde_event *event);

void sonde_scout_close(struct sonde_scout *scout);

static inline const struct sonde_process *sonde_surveyed(const struct sonde_survey *survey)
{
    return survey->range.trace->streams[survey->range.first].process;
}

/* If not, sonde_foresee changes no event. */
static inline bool sonde_survey_has_fates(const struct sonde_survey *survey)
{
    return survey->needs_scout || survey->distant.count;
}

static inline bool sonde_event_begins_request(const struct sonde_event *event)
{
    return event->id && event->type >= SONDE_EVENT_SEND && event->type < SONDE_EVENT_DONE &&
           event->type != SONDE_EVENT_RECEIVE;
}

static inline bool sonde_event_has_wildcard(const struct sonde_event *event)
{
    return event->type == SONDE_EVENT_POST &&
           (event->peer == SONDE_ANY_RANK || event->tag == SONDE_ANY_TAG);
}

#endif
