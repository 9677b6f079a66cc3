/* Measures calls of functions whose signature is unknown.
 *
 * Such a function must find its arguments on the stack where its caller put them, so the trampoline
 * has no frame there. It replaces the caller's return address, and keeps that in a frame record off
 * the stack, to which the frame pointer leads. Its unwind information says so. */
#ifndef SONDE_ADAPTERS_WRAP_CALLS_H
#define SONDE_ADAPTERS_WRAP_CALLS_H

/* Macros, since trampoline.S needs them. */
#define SONDE_WRAP_MAX_FUNCTIONS 8192
#define SONDE_WRAP_STUB_SIZE 16
#define SONDE_WRAP_VECTORS_ASK 1  /* the processor can tell whether their upper parts are in use */
#define SONDE_WRAP_VECTORS_WIDE 2 /* they have such parts, and it cannot */

#ifndef __ASSEMBLER__

#include <stdint.h>

void sonde_wrap_calls_start(void);

/* Code that measures a call and passes it to `target`. NULL past the limit, or for want of memory.
 * One thread at a time may call this. */
void *sonde_wrap_stub(const char *name, void *target);

/* Between trampoline.S and calls.c. `record` is the trampoline's frame record, which both rewrite.
 * sonde_wrap_enter returns where the call goes. */
extern const char sonde_wrap_stubs[], sonde_wrap_return[];
extern uint8_t sonde_wrap_vectors;
void *sonde_wrap_enter(uintptr_t *record, uint32_t index);
void sonde_wrap_leave(uintptr_t *record);

#endif
#endif
