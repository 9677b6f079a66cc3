/* Takes samples in a signal handler: of CPU time, and for other adapters of perf events. */
#ifndef SONDE_ADAPTERS_SAMPLING_SAMPLER_H
#define SONDE_ADAPTERS_SAMPLING_SAMPLER_H

#include "record/format_sample.h"
#include "runtime/thread.h"

/* Runs in the signal handler, on a roomy stack, with the guard busy and `thread` attended; also in
 * a pause. It need not keep errno. An overflow is dropped if it interrupts sonde's own code or
 * coincides with another signal of the sampler's, so weigh a sample by reading the counter. */
typedef void sonde_overflow_handler(struct sonde_thread *thread, const void *context,
                                    void *argument);

/* Has each overflow of the perf event `fd`, which counts the calling thread and has a sample
 * period, call `handler` until the thread ends. The descriptor stays the caller's, and needs no
 * ring buffer. The event must exclude the kernel, or its signals interrupt system calls. May be
 * called from a `thread_start` hook. False if sampling is disabled, the thread has four such events
 * already, or the kernel refuses. The guard is busy. */
SONDE_EXPORT bool sonde_sampler_listen(int fd, sonde_overflow_handler *handler, void *argument);

/* For a sonde_overflow_handler: finds the node that `context` interrupted, as for a SAMPLES tally,
 * and counts one sample in the tally of that `type` and `key` there. The tally has the layout of
 * struct sonde_rec_samples, with `weight` added in place of CPU time. Does nothing in a pause. */
SONDE_EXPORT void sonde_sampler_take(struct sonde_thread *thread, const void *context,
                                     enum sonde_rec_type type, uint64_t key, uint64_t weight);

/* The rest is for the adapter's own files. The thread functions concern the calling thread. */

void sonde_sampler_start(void);
void sonde_sampler_finish(void);
void sonde_sampler_forget(void);
void sonde_sampler_start_thread(struct sonde_thread *thread);
void sonde_sampler_end_thread(void);

/* Leaves the thread's signals to the program from now on, with a note. Async-signal-safe. */
void sonde_sampler_give_up_thread(void);

/* For a signal handler, with the guard busy. The node to charge: that of the call in progress if it
 * holds no work, else the interrupted frame's. */
uint32_t sonde_sampler_locate(struct sonde_thread *thread, const void *context);

#endif
