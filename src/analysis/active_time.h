/* Stretches of a process's active time, which leaves out its pauses. Private to the analysis. */
#ifndef SONDE_ANALYSIS_ACTIVE_TIME_H
#define SONDE_ANALYSIS_ACTIVE_TIME_H

#include "analysis/run.h"

static inline uint64_t sonde_active_end(const struct sonde_process *process)
{
    return sonde_rec_active_ticks(&process->header, process->end_ticks);
}

/* The seconds between two active times, less what a reset has discarded. */
static inline double sonde_active_seconds(const struct sonde_process *process, uint64_t begin,
                                          uint64_t end)
{
    if (begin < process->header.reset_at)
        begin = process->header.reset_at;
    return end > begin ? (double)(end - begin) * process->header.seconds_per_tick : 0;
}

#endif
