/* The signals by which exceptions are counted. An instruction that traps is run again with its
 * exceptions masked, as a single step, so its result and flags are the hardware's own. */
#ifndef SONDE_ADAPTERS_FPE_HANDLERS_H
#define SONDE_ADAPTERS_FPE_HANDLERS_H

#include "runtime/thread.h"

#include <signal.h>

/* Takes SIGFPE and SIGTRAP, whose other causes are passed on to the program. */
bool sonde_fpe_claim_signals(void);
void sonde_fpe_release_signals(void);

/* A timer with this event turns the calling thread's traps back on. */
struct sigevent sonde_fpe_tick_event(void);

/* The steps that the calling thread has finished. */
uint64_t sonde_fpe_steps(void);

/* Records that these exceptions were not trapped for a while. The guard is busy. */
void sonde_fpe_note_gap(struct sonde_thread *thread, unsigned exceptions);

#endif
