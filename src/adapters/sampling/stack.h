/* Gives each sampled thread a signal stack, so that samples need no room on the program's stacks,
 * which may be tiny. sigaltstack hides it, and lets the program put its own in its place. All of
 * this concerns the calling thread. */
#ifndef SONDE_ADAPTERS_SAMPLING_STACK_H
#define SONDE_ADAPTERS_SAMPLING_STACK_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* False for want of memory, or if the program has a signal stack that is too small. */
bool sonde_stack_install(void);
void sonde_stack_remove(void);
void sonde_stack_forget(void);

/* For the handler: calls `function` on the sampler's stack, wherever the signal was delivered. */
typedef void sonde_stack_function(const siginfo_t *info, const void *context);
void sonde_stack_run(sonde_stack_function *function, const siginfo_t *info, const void *context);

static inline bool sonde_stack_holds(const stack_t *stack, uintptr_t address)
{
    return address - (uintptr_t)stack->ss_sp < stack->ss_size;
}

#endif
