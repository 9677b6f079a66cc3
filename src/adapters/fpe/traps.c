/* Turns a thread's traps on and off. */
#include "adapters/fpe/traps.h"

#include "adapters/fpe/unit.h"

#include <sys/syscall.h>

_Thread_local volatile struct sonde_fpe_thread sonde_fpe_thread;

void sonde_fpe_real_mask(int how, const sigset_t *set, sigset_t *old)
{
    sonde_fpe_system_call(SYS_rt_sigprocmask, (long[6]){how, (long)set, (long)old, NSIG / 8});
}

void sonde_fpe_arm(void)
{
    sigset_t blocked;
    sonde_fpe_real_mask(SIG_BLOCK, NULL, &blocked);
    bool is_safe = !sigismember(&blocked, SIGFPE) && !sigismember(&blocked, SIGTRAP);
    sonde_fpe_set_live(sonde_fpe_arming(sonde_fpe_live(), is_safe ? SONDE_FPE_WATCHED : 0));
}

static void change_held(int how)
{
    sigset_t held;
    sigemptyset(&held);
    if (sonde_fpe_thread.holds_fpe)
        sigaddset(&held, SIGFPE);
    if (sonde_fpe_thread.holds_trap)
        sigaddset(&held, SIGTRAP);
    sonde_fpe_real_mask(how, &held, NULL);
}

void sonde_fpe_lend(void)
{
    if (!sonde_fpe_thread.is_watched)
        return;
    sonde_fpe_thread.is_lent = true;
    sonde_fpe_set_live(sonde_fpe_arming(sonde_fpe_live(), 0));
    change_held(SIG_BLOCK);
}

void sonde_fpe_take_back(void)
{
    if (!sonde_fpe_thread.is_watched)
        return;
    change_held(SIG_UNBLOCK);
    sonde_fpe_arm();
    sonde_fpe_thread.is_lent = false;
}
