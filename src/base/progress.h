/* Shows how far long work has come, on one line of standard error that is wiped afterwards. Shows
 * nothing in the first second, nor unless standard error is a terminal with this job in front. */
#ifndef SONDE_BASE_PROGRESS_H
#define SONDE_BASE_PROGRESS_H

#include <stdint.h>

struct sonde_progress {
    const char *activity;
    uint64_t total;
    int64_t due_ms; /* when to draw next */
    int width;      /* of what is on the screen */
};

struct sonde_progress sonde_progress_start(const char *activity, uint64_t total);

/* Reads the clock, so call it once in many steps. */
void sonde_progress_show(struct sonde_progress *progress, uint64_t done);

void sonde_progress_end(struct sonde_progress *progress);

#endif
