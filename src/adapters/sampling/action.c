#include "adapters/sampling/action.h"

#include "adapters/sampling/mask.h"
#include "base/lock.h"
#include "runtime/next.h"

#include <string.h>
#include <ucontext.h>
#include <unistd.h>

static struct {
    struct sonde_lock lock; /* taken with all signals blocked */
    _Atomic pid_t owner;
    void (*handler)(int number, siginfo_t *info, void *context);
    struct sigaction programs;
} claim;

static struct {
    void *sigaction, *signal, *sysv_signal, *sigset;
} next;

/* Done early, since these may be called where the loader's lock must not be taken. */
__attribute__((constructor)) static void find_next(void)
{
    sonde_next(&next.sigaction, "sigaction");
    sonde_next(&next.signal, "signal");
    sonde_next(&next.sysv_signal, "sysv_signal");
    sonde_next(&next.sigset, "sigset");
}

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return ((__typeof__(&sigaction))sonde_next(&next.sigaction, "sigaction"))(number, action, old);
}

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Samples interrupt no system call, so whether calls restart is for the program to say. */
static bool install(void)
{
    bool restarts = !has_handler(&claim.programs) || claim.programs.sa_flags & SA_RESTART;
    struct sigaction ours = {.sa_sigaction = claim.handler,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | (restarts ? SA_RESTART : 0)};
    /* sigfillset would leave out the signal that cancels threads. */
    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
    return real_sigaction(SONDE_SAMPLE_SIGNAL, &ours, NULL) == 0;
}

bool sonde_action_claim(void (*handler)(int number, siginfo_t *info, void *context))
{
    claim.handler = handler;
    if (real_sigaction(SONDE_SAMPLE_SIGNAL, NULL, &claim.programs) != 0 || !install())
        return false;
    claim.owner = getpid();
    return true;
}

void sonde_action_release(void)
{
    claim.owner = 0;
    sonde_unlock(&claim.lock);
    /* A fork handler of the program's that ran earlier may have installed another already. */
    struct sigaction now;
    if (real_sigaction(SONDE_SAMPLE_SIGNAL, NULL, &now) == 0 && now.sa_sigaction == claim.handler)
        real_sigaction(SONDE_SAMPLE_SIGNAL, &claim.programs, NULL);
}

bool sonde_action_is_claimed(void)
{
    return claim.owner && claim.owner == getpid();
}

/* The program's action, which `action` replaces unless it is NULL. */
static struct sigaction exchange(const struct sigaction *action)
{
    sigset_t all, before;
    sigfillset(&all);
    sonde_mask_change(SIG_BLOCK, &all, &before);
    sonde_lock(&claim.lock);
    struct sigaction old = claim.programs;
    if (action) {
        claim.programs = *action;
        install();
    }
    sonde_unlock(&claim.lock);
    sonde_mask_change(SIG_SETMASK, &before, NULL);
    return old;
}

void sonde_action_forward(siginfo_t *info, void *context)
{
    struct sigaction action = exchange(NULL);
    if (!has_handler(&action))
        return;
    if (action.sa_flags & SA_RESETHAND)
        exchange(&(struct sigaction){.sa_handler = SIG_DFL});
    sigorset(&action.sa_mask, &action.sa_mask, &((ucontext_t *)context)->uc_sigmask);
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&action.sa_mask, SONDE_SAMPLE_SIGNAL);
    sonde_mask_change(SIG_SETMASK, &action.sa_mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SONDE_SAMPLE_SIGNAL, info, context);
    else
        action.sa_handler(SONDE_SAMPLE_SIGNAL);
}

bool sonde_action_is_preemption(const siginfo_t *info)
{
    const int flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    return info->si_code == SI_TKILL && (exchange(NULL).sa_flags & flags) == flags;
}

static bool is_shared(int number)
{
    return number == SONDE_SAMPLE_SIGNAL && sonde_action_is_claimed();
}

SONDE_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!is_shared(number))
        return real_sigaction(number, action, old);
    struct sigaction before = exchange(action);
    if (old)
        *old = before;
    return 0;
}

/* The C library's older ways to set a handler call its own sigaction, not the one above. */
static sighandler_t set_handler(void *real, int number, sighandler_t handler, unsigned flags)
{
    if (!is_shared(number) || handler == SIG_ERR)
        return ((sighandler_t(*)(int, sighandler_t))real)(number, handler);
    return exchange(&(struct sigaction){.sa_handler = handler, .sa_flags = (int)flags}).sa_handler;
}

SONDE_EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return set_handler(sonde_next(&next.signal, "signal"), number, handler, SA_RESTART);
}

SONDE_EXPORT sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return set_handler(sonde_next(&next.sysv_signal, "sysv_signal"), number, handler,
                       SA_RESETHAND | SA_NODEFER);
}

/* What `signal` stands for in a program compiled as strict ISO C. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's name */
SONDE_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return sysv_signal(number, handler);
}

SONDE_EXPORT sighandler_t sigset(int number, sighandler_t handler)
{
    void *real = sonde_next(&next.sigset, "sigset");
    if (!is_shared(number))
        return set_handler(real, number, handler, 0);
    bool holds = handler == SIG_HOLD;
    sighandler_t old = holds ? exchange(NULL).sa_handler : set_handler(real, number, handler, 0);
    sigset_t only = sonde_mask_only(), before;
    pthread_sigmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &only, &before);
    return sigismember(&before, number) ? SIG_HOLD : old;
}
