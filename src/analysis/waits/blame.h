/* Finds the first causes of a wait.
 *
 * Two streams were last in step at some moment. Since then the late one has done something that the
 * waiting one has not: more of some activity, or more waiting for some third stream's. The wait is
 * shared among these differences. A wait enters a history under the names of its causes, so a chain
 * of any length leads back to its beginning in one step. */
#ifndef SONDE_ANALYSIS_WAITS_BLAME_H
#define SONDE_ANALYSIS_WAITS_BLAME_H

#include "analysis/store.h"
#include "analysis/waits/history.h"

enum {
    SONDE_MOST_CULPRITS = 6
};

/* The largest first. The shares add up to 1. */
struct sonde_verdict {
    struct sonde_culprit {
        uint32_t place;
        double share;
    } culprits[SONDE_MOST_CULPRITS];
    size_t count;
};

struct sonde_case {
    const struct sonde_history *waiting, *late;
    uint32_t late_stream;
    int64_t since, until;
};

struct sonde_judge;

struct sonde_judge *sonde_judge_create(const struct sonde_run *run, struct sonde_places *places);
void sonde_judge_free(struct sonde_judge *judge);

struct sonde_verdict sonde_judge_wait(struct sonde_judge *judge, const struct sonde_case *wait);

/* After the last wait: leaves in each sample's SONDE_EXTRA what the waiting streams lacked. */
void sonde_judge_samples(struct sonde_judge *judge);

#endif
