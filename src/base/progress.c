#include "base/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    FIRST_DELAY_MS = 1000,
    INTERVAL_MS = 200
};

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

struct sonde_progress sonde_progress_start(const char *activity, uint64_t total)
{
    return (struct sonde_progress){activity, total, now_ms() + FIRST_DELAY_MS, 0};
}

void sonde_progress_show(struct sonde_progress *progress, uint64_t done)
{
    int64_t now = now_ms();
    if (now < progress->due_ms)
        return;
    progress->due_ms = now + INTERVAL_MS;
    if (tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;
    double share = done < progress->total ? (double)done / (double)progress->total : 1;
    progress->width = fprintf(stderr, "\rsonde: %s %3d%%", progress->activity, (int)(100 * share));
}

void sonde_progress_end(struct sonde_progress *progress)
{
    if (progress->width > 0)
        fprintf(stderr, "\r%*s\r", progress->width - 1, "");
    progress->width = 0;
}
