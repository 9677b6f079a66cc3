/* The parts of meetings that a timeline leaves out: a bit for each part that a stream begins. */
#ifndef SONDE_EXPORT_TIMELINE_OMISSIONS_H
#define SONDE_EXPORT_TIMELINE_OMISSIONS_H

#include "export/timeline.h"

struct sonde_omissions {
    uint64_t *words; /* free with free */
    size_t word_count;
};

void sonde_omit(struct sonde_omissions *omissions, uint64_t ordinal);

static inline bool sonde_is_omitted(const struct sonde_omissions *omissions, uint64_t ordinal)
{
    return ordinal / 64 < omissions->word_count &&
           omissions->words[ordinal / 64] >> ordinal % 64 & 1;
}

/* The leader of the timeline's team tells each assistant what matching has found out about its
 * ranks: their times, and their omissions, which are by stream. */
bool sonde_share_matching(struct sonde_timeline *timeline, struct sonde_omissions *omissions,
                          struct sonde_error *error);

#endif
