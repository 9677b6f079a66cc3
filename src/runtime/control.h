/* Changes that concern every thread of the process: pauses, resets and unloaded libraries. Each one
 * alerts the threads, which catch up at their next call, so the hot path tests a single flag. */
#ifndef SONDE_RUNTIME_CONTROL_H
#define SONDE_RUNTIME_CONTROL_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

struct sonde_control {
    uint64_t paused_since; /* 0 while recording */
    uint64_t paused_ticks; /* in all pauses, the current one included */
    uint64_t generation;   /* resets so far */
    uint64_t reset_ticks;  /* when the last one was */
    uint64_t paused_ticks_at_reset;
    uint64_t unloads;   /* calls of dlclose that have ended */
    uint32_t unloading; /* and those in progress */
};

/* A consistent copy. The guard is busy. */
struct sonde_control sonde_control_read(void);

SONDE_EXPORT bool sonde_control_is_paused(void);

/* Both do nothing in the state that they lead to: pauses do not nest. */
SONDE_EXPORT void sonde_control_pause(void);
SONDE_EXPORT void sonde_control_resume(void);

/* Discards all that has been measured so far. */
SONDE_EXPORT void sonde_control_reset(void);

/* The time since the start of the record, less all pauses. */
SONDE_EXPORT uint64_t sonde_control_active_ticks(void);

void sonde_control_start(bool paused);
void sonde_control_forget(void);

#endif
