/* The instrumented functions that the process has met, and whether each is still measured. */
#ifndef SONDE_ADAPTERS_FUNCTIONS_FUNCTIONS_H
#define SONDE_ADAPTERS_FUNCTIONS_FUNCTIONS_H

#include "record/format_function.h"
#include "runtime/thread.h"
#include "runtime/tree.h"

/* Shared by all threads, and never freed. */
struct sonde_instrumented {
    struct sonde_region region;
    struct sonde_rec_function_site *entry; /* NULL if the filter excludes it */
    atomic_bool off;
};

/* One call of a hook. A bare hook has no arguments; the others are -finstrument-functions'. */
struct sonde_hook {
    struct sonde_frame from;  /* the hook's own caller: the function */
    uintptr_t function;       /* 0 for a bare hook */
    uintptr_t return_address; /* the function's */
};

/* What tells one function's hooks from another's. A bare hook has only its own place. */
SONDE_HOT uintptr_t sonde_hook_key(struct sonde_hook hook)
{
    return hook.function ? hook.function : hook.from.record[1];
}

enum {
    SONDE_SKIP_BITS = 13
};

/* All that the hooks read before they look at their thread. */
extern struct sonde_hook_state {
    bool recording;
    bool skips; /* `skipped` has been used */
    const uint64_t *paused_since;
    uint64_t unloads; /* `skipped` holds only for a thread that has seen as many */
    uintptr_t skipped[1 << SONDE_SKIP_BITS]; /* keys of hooks that are off, in pairs of slots */
} sonde_hooks __attribute__((visibility("hidden")));

/* The rest need the guard busy. */

/* The function of a hook's key. NULL for want of memory. */
struct sonde_instrumented *sonde_function_of(struct sonde_thread *thread, uintptr_t key);

/* Where the compiled function that holds `address` begins; without unwind tables, `address`. */
uintptr_t sonde_code_start(uintptr_t address);

/* It stays off for all threads, and its count becomes a lower bound. */
void sonde_function_switch_off(struct sonde_instrumented *function);

/* Makes a hook of a function that is off as cheap as is safe. */
void sonde_hook_silence(const struct sonde_thread *thread, struct sonde_hook hook);

/* Notes that a call could not be counted because the guard was busy. Takes no lock. */
void sonde_functions_miss(uintptr_t key);

/* Marks the counts of the functions that were so noted. */
void sonde_functions_mark_missed(struct sonde_thread *thread);

void sonde_functions_forget(void);

#endif
