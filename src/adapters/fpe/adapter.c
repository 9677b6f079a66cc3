/* Watches each thread for floating-point exceptions: --enable fpe. */
#include "runtime/adapter.h"
#include "adapters/fpe/handlers.h"
#include "adapters/fpe/traps.h"
#include "adapters/fpe/unit.h"
#include "adapters/sampling/source.h"
#include "base/options.h"
#include "record/format_fpe.h"
#include "runtime/store.h"

#include <pthread.h>
#include <time.h>

enum {
    TICK_NS = 4 * 1000 * 1000 /* of the thread's CPU time, so that no system call is interrupted */
};

static bool started;

static _Thread_local struct own {
    bool has_timer;
    timer_t timer;
} own;

static void watch_thread(void)
{
    sigset_t blocked;
    sonde_fpe_real_mask(SIG_BLOCK, NULL, &blocked);
    sonde_fpe_thread.holds_fpe = sigismember(&blocked, SIGFPE);
    sonde_fpe_thread.holds_trap = sigismember(&blocked, SIGTRAP);
    sonde_fpe_thread.is_watched = true;
    sonde_fpe_take_back();
}

static void leave_thread(void)
{
    sonde_fpe_lend();
    sonde_fpe_thread = (struct sonde_fpe_thread){0};
}

/* Emulators may ignore the masks. */
static bool traps_work(void)
{
    struct sonde_fpe_unit before = sonde_fpe_live();
    uint64_t steps = sonde_fpe_steps();
    unsigned spare = before.control & (FE_INVALID | FE_DIVBYZERO);
    if (!spare)
        return true;
    watch_thread();
    volatile double zero = 0;
    volatile double result = (spare & FE_INVALID ? 0 : 1) / zero;
    (void)result;
    leave_thread();
    sonde_fpe_set_live(before);
    return sonde_fpe_steps() != steps;
}

static const char *obstacle(void)
{
    sigset_t unused;
    sigprocmask(SIG_BLOCK, NULL, &unused);
    if (!sonde_fpe_thread.reached_wrapper)
        return "LD_PRELOAD does not have libsonde-fpe.so after libsonde.so";
    if (!sonde_fpe_claim_signals())
        return "the kernel refused a handler for SIGFPE or SIGTRAP";
    if (traps_work())
        return NULL;
    sonde_fpe_release_signals();
    return "this processor, or its emulator, does not trap them";
}

static void start(void)
{
    const char *cause = obstacle();
    started = !cause;
    if (started)
        sonde_store_property(SONDE_FPE_PROPERTY, "SSE and AVX");
    else
        sonde_store_note("No floating-point exception was recorded: %s.", cause);
}

static void start_thread(struct sonde_thread *thread)
{
    (void)thread;
    if (!started)
        return;
    watch_thread();
    struct sigevent event = sonde_fpe_tick_event();
    own.has_timer = !sonde_timers_interrupt_calls() &&
                    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &own.timer) == 0;
    if (own.has_timer)
        timer_settime(own.timer, 0, &(struct itimerspec){{0, TICK_NS}, {0, TICK_NS}}, NULL);
}

/* Without a timer, each sample brings a tick. It arrives as the sampler's handler returns. */
static void on_sample(struct sonde_thread *thread, uint32_t node)
{
    (void)thread;
    (void)node;
    if (sonde_fpe_thread.is_watched && !sonde_fpe_thread.is_lent && !own.has_timer)
        pthread_sigqueue(pthread_self(), SIGFPE, sonde_fpe_tick_event().sigev_value);
}

/* The program may have masked exceptions since the last tick. */
static void note_last_gap(struct sonde_thread *thread)
{
    if (sonde_fpe_thread.is_watched && !thread->paused)
        sonde_fpe_note_gap(thread, sonde_fpe_unarmed(sonde_fpe_live()));
}

static void end_thread(struct sonde_thread *thread)
{
    if (own.has_timer)
        timer_delete(own.timer);
    own.has_timer = false;
    note_last_gap(thread);
    leave_thread();
}

static void on_moment(enum sonde_moment moment)
{
    if (!sonde_fpe_thread.is_watched)
        return;
    if (moment == SONDE_MOMENT_RESUME || moment == SONDE_MOMENT_RESET)
        sonde_fpe_arm();
    else if (moment == SONDE_MOMENT_FINISH)
        note_last_gap(sonde_thread_attend());
}

static void forget(void)
{
    leave_thread();
    if (started)
        sonde_fpe_release_signals();
    own.has_timer = started = false;
}

const struct sonde_adapter sonde_fpe_adapter = {
    .feature = SONDE_FEATURE_FPE,
    .start = start,
    .moment = on_moment,
    .forget = forget,
    .thread_start = start_thread,
    .thread_end = end_thread,
    .sample = on_sample,
};
