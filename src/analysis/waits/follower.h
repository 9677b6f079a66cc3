/* Follows a replay, and enters what each stream does into the books. */
#ifndef SONDE_ANALYSIS_WAITS_FOLLOWER_H
#define SONDE_ANALYSIS_WAITS_FOLLOWER_H

#include "analysis/waits/profile.h"
#include "analysis/waits/timeline.h"

struct sonde_replay_counts sonde_follow_replay(struct sonde_replay *replay,
                                               const struct sonde_wait_profile *profile,
                                               struct sonde_books *books);

#endif
