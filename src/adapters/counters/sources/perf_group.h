/* Perf events of one thread that the kernel counts together, and that are read with one call.
 *
 * The program may close any descriptor and reuse its number, so each use first checks that the
 * number still stands for the event. Unless noted, all is async-signal-safe and sets errno. */
#ifndef SONDE_ADAPTERS_COUNTERS_SOURCES_PERF_GROUP_H
#define SONDE_ADAPTERS_COUNTERS_SOURCES_PERF_GROUP_H

#include "base/diag.h"

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    SONDE_PERF_GROUP_SIZE = 8
};

/* As the kernel writes it. The times are nanoseconds of the thread's time on a CPU. */
struct sonde_perf_reading {
    uint64_t size;
    uint64_t enabled;
    uint64_t running; /* less than `enabled` if the group had to share the hardware */
    uint64_t counts[SONDE_PERF_GROUP_SIZE];
};

/* A zeroed one has counted nothing. */
struct sonde_perf_totals {
    struct sonde_perf_reading last;
    uint64_t counts[SONDE_PERF_GROUP_SIZE]; /* these never fall */
    bool scaled;                            /* they are estimates */
};

/* A zeroed one is closed. */
struct sonde_perf_group {
    size_t size;
    int fds[SONDE_PERF_GROUP_SIZE];
    uint64_t ids[SONDE_PERF_GROUP_SIZE];
    struct sonde_perf_totals totals; /* they go on when the group is opened again */
};

/* Starts to count for the thread `tid`, or with 0 for the calling one. */
bool sonde_perf_group_open(struct sonde_perf_group *group, const struct perf_event_attr *events,
                           size_t size, pid_t tid);

/* Brings `totals` up to date. False if the program has closed one of the descriptors. */
bool sonde_perf_group_read(struct sonde_perf_group *group);

void sonde_perf_group_close(struct sonde_perf_group *group);

/* Adds what was counted since the last reading, scaled to all the time that has passed. */
void sonde_perf_totals_advance(struct sonde_perf_totals *totals,
                               const struct sonde_perf_reading *now);

/* Tries the event, and makes it exclude the kernel if that alone is allowed. On failure `error`
 * has the cause. Not for a signal handler. */
bool sonde_perf_admit(struct perf_event_attr *event, struct sonde_error *error);

/* Whether the event counts nanoseconds. */
bool sonde_perf_is_clock(const struct perf_event_attr *event);

/* Whether the event would open with the kernel excluded, and then stay at 0. */
bool sonde_perf_happens_in_kernel(const struct perf_event_attr *event);

#endif
