/* Keeps the sampler's signal unblocked in a sampled thread, while sigprocmask and pthread_sigmask
 * show the program the mask that it asked for. So a sample is never pending, where sigwait or a
 * signalfd could take it. All of this concerns the calling thread, and is async-signal-safe. */
#ifndef SONDE_ADAPTERS_SAMPLING_MASK_H
#define SONDE_ADAPTERS_SAMPLING_MASK_H

#include <signal.h>
#include <stdbool.h>

/* Begins and ends the pretence. */
void sonde_mask_open(void);
void sonde_mask_restore(void);

/* Whether the program has blocked the signal, and the kernel has not. */
bool sonde_mask_is_held(void);

/* Really blocks the signal, in a new thread whose creator held it. */
void sonde_mask_inherit_hold(void);

/* In the handler: makes the signal pending again, and blocked once the handler has returned. */
void sonde_mask_defer(const siginfo_t *info, void *context);

/* The set of the sampler's signal alone. */
sigset_t sonde_mask_only(void);

/* The C library's pthread_sigmask. */
int sonde_mask_change(int how, const sigset_t *set, sigset_t *old);

#endif
