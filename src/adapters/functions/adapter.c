/* Functions that the compiler has instrumented. See docs/instrumentation.md. */
#include "runtime/adapter.h"

#include "adapters/functions/calls.h"
#include "adapters/functions/hooks.h"
#include "runtime/store.h"

#if defined(__x86_64__)
bool sonde_has_xsave;
#endif

static void start(void)
{
#if defined(__x86_64__)
    unsigned eax, ebx, ecx, edx;
    sonde_has_xsave = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_OSXSAVE);
#endif
    sonde_hooks.paused_since = &sonde_store_header()->paused_since;
    __atomic_store_n(&sonde_hooks.recording, true, __ATOMIC_RELEASE);
}

static void end_thread(struct sonde_thread *thread)
{
    sonde_functions_mark_missed(thread);
    sonde_functions_end_all(thread);
}

/* exit returns through none of the functions that led to it. */
static void moment(enum sonde_moment which)
{
    if (which != SONDE_MOMENT_FINISH || !sonde_thread_is_known())
        return;
    struct sonde_thread *thread = sonde_thread_attend();
    sonde_functions_drop_left(thread, (uintptr_t)__builtin_dwarf_cfa());
    end_thread(thread);
}

/* The sampler has dropped the scopes that were left, which bounds the error in their times. */
static void sample(struct sonde_thread *thread, uint32_t node)
{
    (void)node;
    sonde_functions_settle(thread, thread->live->last_ticks);
}

const struct sonde_adapter sonde_functions_adapter = {.start = start,
                                                      .moment = moment,
                                                      .forget = sonde_functions_forget,
                                                      .thread_end = end_thread,
                                                      .sample = sample};
