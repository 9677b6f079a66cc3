#include "adapters/sampling/mask.h"

#include "adapters/sampling/action.h"
#include "runtime/next.h"

#include <errno.h>
#include <ucontext.h>
#include <unistd.h>

static _Thread_local volatile struct {
    bool open;
    bool held;
} own;

static void *next_sigmask;

/* Done early, since this may be called where the loader's lock must not be taken. */
__attribute__((constructor)) static void find_next(void)
{
    sonde_next(&next_sigmask, "pthread_sigmask");
}

int sonde_mask_change(int how, const sigset_t *set, sigset_t *old)
{
    return ((__typeof__(&pthread_sigmask))sonde_next(&next_sigmask, "pthread_sigmask"))(how, set,
                                                                                        old);
}

sigset_t sonde_mask_only(void)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SONDE_SAMPLE_SIGNAL);
    return only;
}

static void really(int how)
{
    sigset_t only = sonde_mask_only();
    sonde_mask_change(how, &only, NULL);
}

static bool is_really_blocked(void)
{
    sigset_t now;
    sonde_mask_change(SIG_BLOCK, NULL, &now);
    return sigismember(&now, SONDE_SAMPLE_SIGNAL);
}

void sonde_mask_open(void)
{
    own.open = true;
    own.held = is_really_blocked();
    if (own.held)
        really(SIG_UNBLOCK);
}

void sonde_mask_restore(void)
{
    if (own.held)
        really(SIG_BLOCK);
    own.open = own.held = false;
}

bool sonde_mask_is_held(void)
{
    return own.held;
}

void sonde_mask_inherit_hold(void)
{
    really(SIG_BLOCK);
}

void sonde_mask_defer(const siginfo_t *info, void *context)
{
    sigaddset(&((ucontext_t *)context)->uc_sigmask, SONDE_SAMPLE_SIGNAL);
    if (info->si_code == SI_TKILL)
        raise(SONDE_SAMPLE_SIGNAL);
    else
        kill(getpid(), SONDE_SAMPLE_SIGNAL);
}

/* Where the kernel blocks the signal, a handler is running, and its return will unblock it. */
static int change_pretending(int how, sigset_t set, sigset_t *old)
{
    bool named = sigismember(&set, SONDE_SAMPLE_SIGNAL);
    if (named && how != SIG_UNBLOCK) {
        if (!is_really_blocked()) {
            own.held = true;
            sigdelset(&set, SONDE_SAMPLE_SIGNAL);
        }
    } else if (named || how == SIG_SETMASK) {
        own.held = false;
    }
    return sonde_mask_change(how, &set, old);
}

static int change_for_program(int how, const sigset_t *set, sigset_t *old)
{
    bool was_held = own.held;
    bool is_valid = set && (how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK);
    bool matters = own.open && is_valid && (was_held || sigismember(set, SONDE_SAMPLE_SIGNAL));
    int error = matters && sonde_action_is_claimed() ? change_pretending(how, *set, old)
                                                     : sonde_mask_change(how, set, old);
    if (!error && old && was_held)
        sigaddset(old, SONDE_SAMPLE_SIGNAL);
    return error;
}

SONDE_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_for_program(how, set, old);
}

SONDE_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    int error = change_for_program(how, set, old);
    if (error)
        errno = error;
    return error ? -1 : 0;
}
