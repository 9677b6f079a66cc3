#include "adapters/sampling/action.h"

#include "adapters/sampling/mask.h"
#include "base/lock.h"
#include "runtime/next.h"

#include <string.h>
#include <ucontext.h>
#include <unistd.h>

static struct claim {
    struct sonde_lock lock; /* taken with all signals blocked */
    _Atomic pid_t owner;
    sonde_action_handler *handler;
    struct sigaction programs;
} claims[SONDE_SAMPLE_SIGNAL + 1];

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
static bool install(int number)
{
    const struct claim *claim = &claims[number];
    /* Only sampled threads are known to have a signal stack that is large enough. */
    int stack = number == SONDE_SAMPLE_SIGNAL ? SA_ONSTACK : claim->programs.sa_flags & SA_ONSTACK;
    bool restarts = !has_handler(&claim->programs) || claim->programs.sa_flags & SA_RESTART;
    struct sigaction ours = {.sa_sigaction = claim->handler,
                             .sa_flags = SA_SIGINFO | stack | (restarts ? SA_RESTART : 0)};
    /* sigfillset would leave out the signal that cancels threads. */
    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
    return real_sigaction(number, &ours, NULL) == 0;
}

bool sonde_action_claim(int number, sonde_action_handler *handler)
{
    struct claim *claim = &claims[number];
    claim->handler = handler;
    if (real_sigaction(number, NULL, &claim->programs) != 0 || !install(number))
        return false;
    claim->owner = getpid();
    return true;
}

void sonde_action_release(int number)
{
    struct claim *claim = &claims[number];
    claim->owner = 0;
    sonde_unlock(&claim->lock);
    /* A fork handler of the program's that ran earlier may have installed another already. */
    struct sigaction now;
    if (real_sigaction(number, NULL, &now) == 0 && now.sa_sigaction == claim->handler)
        real_sigaction(number, &claim->programs, NULL);
}

static bool is_shared(int number)
{
    return (size_t)number < SONDE_COUNT_OF(claims) && claims[number].owner &&
           claims[number].owner == getpid();
}

bool sonde_action_is_claimed(void)
{
    return is_shared(SONDE_SAMPLE_SIGNAL);
}

/* The program's action, which `action` replaces unless it is NULL. */
static struct sigaction exchange(int number, const struct sigaction *action)
{
    struct claim *claim = &claims[number];
    sigset_t all, before;
    sigfillset(&all);
    sonde_mask_change(SIG_BLOCK, &all, &before);
    sonde_lock(&claim->lock);
    struct sigaction old = claim->programs;
    if (action) {
        claim->programs = *action;
        install(number);
    }
    sonde_unlock(&claim->lock);
    sonde_mask_change(SIG_SETMASK, &before, NULL);
    return old;
}

/* The signal stays pending until the handler has returned. */
static void die_of(int number)
{
    real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(number);
}

void sonde_action_forward(siginfo_t *info, void *context)
{
    int number = info->si_signo;
    struct sigaction action = exchange(number, NULL);
    bool is_fault = info->si_code > 0; /* which cannot be ignored */
    if (number != SONDE_SAMPLE_SIGNAL &&
        (action.sa_handler == SIG_DFL || (action.sa_handler == SIG_IGN && is_fault)))
        die_of(number);
    if (!has_handler(&action))
        return;
    if (action.sa_flags & SA_RESETHAND)
        exchange(number, &(struct sigaction){.sa_handler = SIG_DFL});
    sigorset(&action.sa_mask, &action.sa_mask, &((ucontext_t *)context)->uc_sigmask);
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&action.sa_mask, number);
    sonde_mask_change(SIG_SETMASK, &action.sa_mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

bool sonde_action_is_preemption(const siginfo_t *info)
{
    const int flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    return info->si_code == SI_TKILL &&
           (exchange(SONDE_SAMPLE_SIGNAL, NULL).sa_flags & flags) == flags;
}

SONDE_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!is_shared(number))
        return real_sigaction(number, action, old);
    struct sigaction before = exchange(number, action);
    if (old)
        *old = before;
    return 0;
}

/* The C library's older ways to set a handler call its own sigaction, not the one above. */
static sighandler_t set_handler(void *real, int number, sighandler_t handler, unsigned flags)
{
    if (!is_shared(number) || handler == SIG_ERR)
        return ((sighandler_t(*)(int, sighandler_t))real)(number, handler);
    return exchange(number, &(struct sigaction){.sa_handler = handler, .sa_flags = (int)flags})
        .sa_handler;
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
    sighandler_t old =
        holds ? exchange(number, NULL).sa_handler : set_handler(real, number, handler, 0);
    sigset_t only, before;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &only, &before);
    return sigismember(&before, number) ? SIG_HOLD : old;
}
