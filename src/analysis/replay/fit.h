/* Finds how one clock differs from another, given that messages take no negative time.
 *
 * Each message bounds the difference from one side at one moment. Only the convex hull of these
 * bounds matters, so little is kept however many there are. */
#ifndef SONDE_ANALYSIS_REPLAY_FIT_H
#define SONDE_ANALYSIS_REPLAY_FIT_H

#include <stddef.h>
#include <stdint.h>

/* The apparent delays of the messages in one direction. A zeroed struct has none; free `points`. */
struct sonde_delays {
    struct sonde_delay {
        double time, delay;
    } * points;
    size_t count, capacity;
};

/* `time` is by the first of the two clocks, whichever way the message went. */
void sonde_delays_add(struct sonde_delays *delays, int64_t time, int64_t delay);

/* When the first clock shows t, the second shows t + offset + drift * t. */
struct sonde_fit {
    double offset, drift;
    double doubt; /* how far off that may be; huge if messages went one way only */
};

/* `out` went from the first clock to the second. */
struct sonde_fit sonde_fit_clocks(struct sonde_delays *out, struct sonde_delays *back);

#endif
