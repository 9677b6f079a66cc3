#include "adapters/fpe/handlers.h"

#include "adapters/counters/core.h"
#include "adapters/fpe/traps.h"
#include "adapters/fpe/unit.h"
#include "adapters/sampling/action.h"
#include "adapters/sampling/sampler.h"
#include "record/format_fpe.h"
#include "runtime/clock.h"
#include "runtime/tally.h"
#include "runtime/trace.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Beyond either, a repeated exception is masked until the next tick. */
enum {
    TRAPS_OF_SITE = 10000,
    TRAPS_OF_THREAD = 100000,
};

static const unsigned bits[SONDE_EXCEPTION_KINDS] = {[SONDE_EXCEPTION_INVALID] = FE_INVALID,
                                                     [SONDE_EXCEPTION_DIVISION] = FE_DIVBYZERO,
                                                     [SONDE_EXCEPTION_OVERFLOW] = FE_OVERFLOW};

static _Thread_local struct own {
    volatile uint64_t steps;

    /* The step in progress. */
    bool is_stepping;
    uint32_t node;
    unsigned flags, armed; /* before it */
} own;

static void count_at(struct sonde_rec_exceptions *tally)
{
    if (!tally->count)
        tally->first_ticks = sonde_clock_ticks();
    atomic_signal_fence(memory_order_seq_cst);
    tally->count++;
}

void sonde_fpe_note_gap(struct sonde_thread *thread, unsigned exceptions)
{
    for (unsigned kind = 0; kind < SONDE_EXCEPTION_KINDS; kind++) {
        if (exceptions & bits[kind])
            count_at(sonde_tally(thread, SONDE_REC_EXCEPTION_GAPS, 0, kind,
                                 sizeof(struct sonde_rec_exceptions)));
    }
}

/* The calling thread's state, if what it was doing is to be recorded. */
static struct sonde_thread *recording_thread(enum sonde_guard interrupted)
{
    if (interrupted == SONDE_GUARD_BUSY || !sonde_thread_is_known())
        return NULL;
    struct sonde_thread *thread = sonde_thread_attend();
    return thread->paused ? NULL : thread;
}

/* As a step of a counter, which every export of a trace knows how to show. */
static void trace(struct sonde_thread *thread, enum sonde_exception kind)
{
    static const char *const names[] = {[SONDE_EXCEPTION_INVALID] = "invalid",
                                        [SONDE_EXCEPTION_DIVISION] = "division_by_zero",
                                        [SONDE_EXCEPTION_OVERFLOW] = "overflow"};
    const union sonde_counter_raw one = {.real = 1};
    struct sonde_counter *counter =
        sonde_counter_define(&(struct sonde_counter_info){.source = SONDE_FPE_SOURCE,
                                                          .name = names[kind],
                                                          .scope = SONDE_SCOPE_THREAD,
                                                          .flags = SONDE_COUNTER_BUILT_IN});
    if (!counter)
        return;
    sonde_counter_cell(thread, counter, own.node)->integer++;
    sonde_trace_event(thread, &(struct sonde_event){.type = SONDE_EVENT_VALUE,
                                                    .node = own.node,
                                                    .ticks = sonde_clock_ticks(),
                                                    .comm = counter->entry->id,
                                                    .tag = (int64_t)one.integer});
}

/* Returns the exceptions that are to be masked for now. */
static unsigned count(unsigned raised, enum sonde_guard interrupted)
{
    struct sonde_thread *thread = recording_thread(interrupted);
    if (!thread)
        return interrupted == SONDE_GUARD_BUSY && own.steps < TRAPS_OF_SITE ? 0 : raised;
    unsigned spent = 0;
    for (unsigned kind = 0; kind < SONDE_EXCEPTION_KINDS; kind++) {
        if (!(raised & bits[kind]))
            continue;
        struct sonde_rec_exceptions *tally =
            sonde_tally(thread, SONDE_REC_EXCEPTIONS, own.node, kind, sizeof *tally);
        count_at(tally);
        if (thread->trace)
            trace(thread, kind);
        if (tally->count > (own.steps > TRAPS_OF_THREAD ? 1 : TRAPS_OF_SITE))
            spent |= bits[kind];
    }
    sonde_fpe_note_gap(thread, spent);
    return spent;
}

/* The saved flag tells the stepped code from a signal handler that has interrupted it. */
static bool is_in_step(const ucontext_t *context)
{
    return own.is_stepping && context->uc_mcontext.gregs[REG_EFL] & SONDE_FPE_STEP;
}

static bool can_trap(const ucontext_t *context)
{
    return !sigismember(&context->uc_sigmask, SIGFPE) &&
           !sigismember(&context->uc_sigmask, SIGTRAP);
}

/* The flags are sticky, so they are cleared for the step to show what this instruction raises. */
static void begin_step(ucontext_t *context, enum sonde_guard interrupted)
{
    struct sonde_fpe_unit unit = sonde_fpe_saved(context);
    struct sonde_thread *thread = recording_thread(interrupted);
    own.node = thread ? sonde_sampler_locate(thread, context) : 0;
    own.armed = sonde_fpe_armed(unit);
    own.flags = unit.status & SONDE_FPE_FLAGS;
    own.is_stepping = can_trap(context);
    if (own.is_stepping) {
        unit.status &= ~(uint32_t)SONDE_FPE_FLAGS;
        context->uc_mcontext.gregs[REG_EFL] |= SONDE_FPE_STEP;
    }
    sonde_fpe_set_saved(context, sonde_fpe_arming(unit, 0));
}

/* Returns the exceptions to arm again. */
static unsigned end_step(ucontext_t *context, enum sonde_guard interrupted)
{
    struct sonde_fpe_unit unit = sonde_fpe_saved(context);
    unsigned spent = count(unit.status & SONDE_FPE_WATCHED, interrupted);
    unit.status |= own.flags;
    sonde_fpe_set_saved(context, unit);
    context->uc_mcontext.gregs[REG_EFL] &= ~SONDE_FPE_STEP;
    own.is_stepping = false;
    own.steps++;
    return own.armed & ~spent;
}

static void arm_saved(ucontext_t *context, unsigned exceptions)
{
    sonde_fpe_set_saved(
        context, sonde_fpe_arming(sonde_fpe_saved(context), can_trap(context) ? exceptions : 0));
}

static void tick(ucontext_t *context, enum sonde_guard interrupted)
{
    unsigned unarmed = sonde_fpe_unarmed(sonde_fpe_saved(context));
    if (!unarmed || is_in_step(context) || sonde_fpe_thread.is_lent ||
        interrupted == SONDE_GUARD_BUSY)
        return;
    struct sonde_thread *thread = recording_thread(interrupted);
    if (thread)
        sonde_fpe_note_gap(thread, unarmed);
    arm_saved(context, SONDE_FPE_WATCHED);
}

/* Someone has sent a signal that the program believes to be blocked: now it really is. */
static void defer(const siginfo_t *info, ucontext_t *context, enum sonde_guard interrupted)
{
    struct sonde_thread *thread = recording_thread(interrupted);
    if (thread)
        sonde_fpe_note_gap(thread, SONDE_FPE_WATCHED);
    sigaddset(&context->uc_sigmask, info->si_signo);
    arm_saved(context, 0);
    if (info->si_code == SI_TKILL)
        raise(info->si_signo);
    else
        kill(getpid(), info->si_signo);
}

/* False if the signal is the program's, which then sets `rearm` to what it interrupted. */
static bool handle(const siginfo_t *info, ucontext_t *context, enum sonde_guard interrupted,
                   unsigned *rearm)
{
    const greg_t simd_fault = 19;
    bool is_fpe = info->si_signo == SIGFPE;
    bool is_simd =
        is_fpe && info->si_code > 0 && context->uc_mcontext.gregs[REG_TRAPNO] == simd_fault;
    bool is_held = is_fpe ? sonde_fpe_thread.holds_fpe : sonde_fpe_thread.holds_trap;
    if ((info->si_code == SI_TIMER || info->si_code == SI_QUEUE) &&
        info->si_value.sival_ptr == bits) {
        tick(context, interrupted);
    } else if (!is_fpe && info->si_code == TRAP_TRACE && is_in_step(context)) {
        arm_saved(context, end_step(context, interrupted));
    } else if (is_simd && is_in_step(context)) { /* though only the program's traps are on */
        *rearm = end_step(context, interrupted);
        return false;
    } else if (is_simd && (sonde_fpe_armed(sonde_fpe_saved(context)) || can_trap(context))) {
        begin_step(context, interrupted);
    } else if (info->si_code <= 0 && is_held) {
        defer(info, context, interrupted);
    } else {
        return false;
    }
    return true;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    int saved_errno = errno;
    unsigned rearm = 0;
    enum sonde_guard guard = sonde_guard_enter();
    bool is_ours = handle(info, context, guard, &rearm);
    sonde_guard_set(guard);
    errno = saved_errno;
    if (!is_ours)
        sonde_action_forward(info, context);
    if (rearm)
        arm_saved(context, rearm);
}

bool sonde_fpe_claim_signals(void)
{
    return sonde_action_claim(SIGFPE, on_signal) && sonde_action_claim(SIGTRAP, on_signal);
}

void sonde_fpe_release_signals(void)
{
    sonde_action_release(SIGFPE);
    sonde_action_release(SIGTRAP);
}

struct sigevent sonde_fpe_tick_event(void)
{
    return (struct sigevent){.sigev_value.sival_ptr = (void *)bits,
                             .sigev_signo = SIGFPE,
                             .sigev_notify = SIGEV_THREAD_ID,
                             ._sigev_un._tid = (pid_t)syscall(SYS_gettid)};
}

uint64_t sonde_fpe_steps(void)
{
    return own.steps;
}
