/* Shares the sampler's signal, SIGFPE and SIGTRAP with the program. sonde's handler stays
 * installed, while sigaction and its relatives show the program the action that it asked for. */
#ifndef SONDE_ADAPTERS_SAMPLING_ACTION_H
#define SONDE_ADAPTERS_SAMPLING_ACTION_H

#include <signal.h>
#include <stdbool.h>

/* Hardly ever sent, never queued up, passed on by debuggers, and ignored by default: so one that
 * outlives the handler, as across an exec, does no harm. */
enum {
    SONDE_SAMPLE_SIGNAL = SIGURG
};

typedef void sonde_action_handler(int number, siginfo_t *info, void *context);

/* `handler` runs with all signals blocked; the sampler's, on the thread's signal stack. */
bool sonde_action_claim(int number, sonde_action_handler *handler);

/* Installs the program's action again, in the child of a fork. */
void sonde_action_release(int number);

/* Of the sampler's signal. False before the claim, and in the child of a vfork, whose signals are
 * its own. */
bool sonde_action_is_claimed(void);

/* Does what the kernel would have done with a signal that sonde did not cause. */
void sonde_action_forward(siginfo_t *info, void *context);

/* Whether the signal looks like Go's, whose runtime unblocks it without the C library. */
bool sonde_action_is_preemption(const siginfo_t *info);

#endif
