/* What the wrappers of libsonde-fpe.so need of the adapter. All of it concerns the calling thread.
 */
#ifndef SONDE_ADAPTERS_FPE_TRAPS_H
#define SONDE_ADAPTERS_FPE_TRAPS_H

#include "base/compiler.h"

#include <signal.h>
#include <stdbool.h>

struct sonde_fpe_thread {
    bool is_watched;
    bool is_lent; /* its unit and signal mask are as the program set them, for a moment */
    bool reached_wrapper;
    /* The kernel kills a thread that traps with the signal blocked, so blocking is only pretended.
     */
    bool holds_fpe, holds_trap;
};

extern SONDE_EXPORT _Thread_local volatile struct sonde_fpe_thread sonde_fpe_thread
    __attribute__((tls_model("initial-exec")));

/* Passes by the wrapper of `syscall`. Returns the kernel's result: an error number is negative. */
static inline long sonde_fpe_system_call(long number, const long arguments[6])
{
    register long fourth __asm__("r10") = arguments[3];
    register long fifth __asm__("r8") = arguments[4];
    register long sixth __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

/* The signal mask as the kernel has it. */
SONDE_EXPORT void sonde_fpe_real_mask(int how, const sigset_t *set, sigset_t *old);

/* Traps all that is watched, or nothing where a trap would be fatal. */
SONDE_EXPORT void sonde_fpe_arm(void);

/* Bracket a call that makes a thread, which is to inherit what the program has set. */
SONDE_EXPORT void sonde_fpe_lend(void);
SONDE_EXPORT void sonde_fpe_take_back(void);

#endif
