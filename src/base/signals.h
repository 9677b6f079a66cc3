/* The calling thread's signals, by the kernel's own calls: sonde wraps those of the C library, and
 * shows the program something else. Async-signal-safe. */
#ifndef SONDE_BASE_SIGNALS_H
#define SONDE_BASE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SONDE_ALL_SIGNALS UINT64_MAX
#define SONDE_SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

/* Returns the mask for sonde_signals_restore. */
static inline uint64_t sonde_signals_block(uint64_t signals)
{
    uint64_t before = 0;
    syscall(SYS_rt_sigprocmask, (long)SIG_BLOCK, &signals, &before, sizeof before);
    return before;
}

/* All but those that the C library keeps for itself, and that setuid waits for in every thread. */
static inline uint64_t sonde_signals_block_program(void)
{
    uint64_t signals = SONDE_ALL_SIGNALS;
    for (int number = __SIGRTMIN; number < SIGRTMIN; number++)
        signals &= ~SONDE_SIGNAL_BIT(number);
    return sonde_signals_block(signals);
}

static inline void sonde_signals_restore(uint64_t mask)
{
    syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &mask, NULL, sizeof mask);
}

static inline bool sonde_is_on_signal_stack(void)
{
    stack_t stack;
    return syscall(SYS_sigaltstack, NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK);
}

#endif
