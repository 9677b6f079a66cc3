/* What sends a thread the sampler's signal as it uses the CPU. Neither source keeps a descriptor,
 * and both signal only a thread that is about to run user code, so no system call is interrupted.
 */
#ifndef SONDE_ADAPTERS_SAMPLING_SOURCE_H
#define SONDE_ADAPTERS_SAMPLING_SOURCE_H

#include "record/format_sample.h"

#include <signal.h>

struct sonde_source {
    _Atomic enum sonde_rec_source kind;
    int timer;
    void *page; /* of the perf event, which lasts as long as it is mapped */
};

/* Older kernels raise a CPU timer's signal in the tick itself, which may be in a system call. */
bool sonde_timers_interrupt_calls(void);

/* Chooses the source that threads try first, and puts it in the record. */
void sonde_sources_start(void);

/* Starts a source for the calling thread. A fallback or a failure leaves a note. */
enum sonde_rec_source sonde_source_open(struct sonde_source *source, int *next_tag);

/* Async-signal-safe. */
void sonde_source_close(struct sonde_source *source);

/* Has the perf event `fd` signal the calling thread. Returns the `si_fd` that its signals carry,
 * which is at least `*next_tag`, and raises that; or -1. */
int sonde_source_route(int fd, int *next_tag);

/* Whether a source or a routed event sent the signal. */
bool sonde_source_sent(const siginfo_t *info);

#endif
