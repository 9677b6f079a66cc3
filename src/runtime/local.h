/* The runtime's only thread-local variable, and the guard against re-entry that it holds. */
#ifndef SONDE_RUNTIME_LOCAL_H
#define SONDE_RUNTIME_LOCAL_H

#include "base/compiler.h"

#include <stdatomic.h>

enum sonde_guard {
    SONDE_GUARD_OPEN,
    /* sonde's own code is running. Whatever it calls, and any signal handler that interrupts it,
     * goes unmeasured and must leave the thread's state and the runtime's locks alone. */
    SONDE_GUARD_BUSY,
    /* The program's code is running, but an adapter wants the next call on its slow path. */
    SONDE_GUARD_DIVERTED,
};

struct sonde_local {
    /* Never NULL: a thread without state points at a stand-in that always needs attention. */
    struct sonde_thread *thread;
    enum sonde_guard guard;
};

extern SONDE_EXPORT _Thread_local struct sonde_local sonde_local
    __attribute__((tls_model("initial-exec")));

SONDE_HOT void sonde_guard_set(enum sonde_guard guard)
{
    atomic_signal_fence(memory_order_seq_cst);
    sonde_local.guard = guard;
    atomic_signal_fence(memory_order_seq_cst);
}

/* Marks the thread busy. Hand the result to sonde_guard_set afterwards. */
SONDE_HOT enum sonde_guard sonde_guard_enter(void)
{
    enum sonde_guard before = sonde_local.guard;
    sonde_guard_set(SONDE_GUARD_BUSY);
    return before;
}

#endif
