/* What instrumented code and hooks.S call. */
#ifndef SONDE_ADAPTERS_FUNCTIONS_HOOKS_H
#define SONDE_ADAPTERS_FUNCTIONS_HOOKS_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)

#define SONDE_KEEPS_REGISTERS __attribute__((no_caller_saved_registers))

/* The bare hooks, which GCC calls as a function's first instruction and just before it returns. It
 * assumes that they change no register, not even one that the ABI lets them. */
SONDE_EXPORT SONDE_KEEPS_REGISTERS void sonde_bare_enter(void);
SONDE_EXPORT SONDE_KEEPS_REGISTERS void sonde_bare_leave(void);

/* In hooks.S, for their rarer cases: these save all registers, and call the functions below. */
SONDE_KEEPS_REGISTERS void sonde_bare_enter_saving(void);
SONDE_KEEPS_REGISTERS void sonde_bare_leave_saving(void);

/* `record` is the bare hook's frame record, above which lies the function's return address. The
 * quick ones touch no vector register, and return false where the slow one is needed. */
bool sonde_bare_enter_quickly(const uintptr_t *record);
bool sonde_bare_leave_quickly(const uintptr_t *record);
void sonde_bare_enter_slowly(const uintptr_t *record);
void sonde_bare_leave_slowly(const uintptr_t *record);

extern bool sonde_has_xsave;

#endif

/* The hooks of -finstrument-functions. The C library has empty ones. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
SONDE_EXPORT void __cyg_profile_func_enter(void *function, void *return_address);
SONDE_EXPORT void __cyg_profile_func_exit(void *function, void *return_address);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#endif
