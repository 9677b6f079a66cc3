/* Walks a stack by the DWARF call frame information of the loaded modules.
 *
 * It needs no frame pointers, takes no loader lock in a signal handler, never calls malloc, never
 * faults on a damaged stack and keeps errno. It also reports which stack words the result depended
 * on, which is what lets the path cache skip the next walk. */
#ifndef SONDE_RUNTIME_UNWIND_UNWIND_H
#define SONDE_RUNTIME_UNWIND_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SONDE_MAX_DEPTH = 256,
    SONDE_MAX_WITNESSES = 3 * SONDE_MAX_DEPTH
};

/* Where a wrapper was called from. */
struct sonde_frame {
    /* The wrapper's frame record: its caller's frame pointer, then its return address. */
    const uintptr_t *record;
    uintptr_t sp; /* the caller's stack pointer at the call */
};

/* A stack word that a walk depended on. */
struct sonde_witness {
    const uintptr_t *address;
    uintptr_t value;
};

enum sonde_stack_end {
    SONDE_STACK_ROOT,   /* reached the thread's first frame */
    SONDE_STACK_ANCHOR, /* reached `limit` */
    SONDE_STACK_CUT,    /* deeper than SONDE_MAX_DEPTH */
    SONDE_STACK_BROKEN, /* a frame could not be unwound */
};

struct sonde_stack_frame {
    uint32_t module;   /* its id in the record, or 0 for code outside any module */
    uintptr_t address; /* inside the calling or interrupted instruction, less the load bias */
};

struct sonde_stack {
    enum sonde_stack_end end;
    size_t depth;
    struct sonde_stack_frame frames[SONDE_MAX_DEPTH]; /* innermost first; none of sonde's own */

    /* From sonde_unwind_call only. Two walks with the same return address, `sp`, `record` and
     * `limit` give the same frames if these words agree. They are in the order of use, so each
     * one's address follows from the values before it: checking them in order never reads a word
     * that a walk would not read. If they do not all fit, `repeatable` is false. */
    bool repeatable;
    size_t witness_count;
    struct sonde_witness witnesses[SONDE_MAX_WITNESSES];
};

/* One thread's caches and stack bounds. It serves one walk at a time. */
struct sonde_unwinder;

/* Async-signal-safe. Returns NULL when memory runs out. */
struct sonde_unwinder *sonde_unwinder_create(void);
void sonde_unwinder_destroy(struct sonde_unwinder *unwinder);

/* Learns the calling thread's stack bounds, which spares walks a system call for each page that
 * they read. Optional, and may call malloc. */
void sonde_unwinder_learn_stack(struct sonde_unwinder *unwinder);

/* Both walk outwards, and stop before the first frame whose stack pointer is at or above `limit`
 * (which is UINTPTR_MAX for the whole stack). `context` is a signal handler's third argument. */
void sonde_unwind_call(struct sonde_unwinder *unwinder, struct sonde_frame from, uintptr_t limit,
                       struct sonde_stack *stack);
void sonde_unwind_signal(struct sonde_unwinder *unwinder, const void *context, uintptr_t limit,
                         struct sonde_stack *stack);

#endif
