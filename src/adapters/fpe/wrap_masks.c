/* The calls that change a thread's signal mask. The kernel kills a thread that traps while SIGFPE
 * or SIGTRAP is blocked, so those two are blocked only in what the program is told. */
#include "adapters/fpe/next.h"
#include "adapters/fpe/traps.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    KERNEL_SET_BYTES = NSIG / 8,
    LARGEST_ERROR = 4095
};

SONDE_FPE_NEXT(pthread_sigmask)
SONDE_FPE_NEXT(syscall)

/* Keeps `number` from being blocked. Where the kernel does block it a handler is running, whose
 * return will unblock it. */
static void pretend(int how, sigset_t *set, int number, volatile bool *held)
{
    bool named = sigismember(set, number);
    if (named && how != SIG_UNBLOCK) {
        sigset_t blocked;
        sonde_fpe_real_mask(SIG_BLOCK, NULL, &blocked);
        if (!sigismember(&blocked, number)) {
            *held = true;
            sigdelset(set, number);
        }
    } else if (named || how == SIG_SETMASK) {
        *held = false;
    }
}

static bool is_pretended(int how, const sigset_t *set)
{
    return sonde_fpe_thread.is_watched && !sonde_fpe_thread.is_lent && set &&
           (how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK);
}

/* Returns `allowed`: the set for the kernel. */
static const sigset_t *allow(int how, const sigset_t *set, sigset_t *allowed)
{
    sigemptyset(allowed);
    memcpy(allowed, set, KERNEL_SET_BYTES);
    pretend(how, allowed, SIGFPE, &sonde_fpe_thread.holds_fpe);
    pretend(how, allowed, SIGTRAP, &sonde_fpe_thread.holds_trap);
    return allowed;
}

static void add_held(sigset_t *old, struct sonde_fpe_thread before)
{
    if (old && before.holds_fpe)
        sigaddset(old, SIGFPE);
    if (old && before.holds_trap)
        sigaddset(old, SIGTRAP);
}

/* libsonde.so passes on both this and sigprocmask to here. */
SONDE_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sonde_fpe_thread.reached_wrapper = true;
    struct sonde_fpe_thread before = sonde_fpe_thread;
    sigset_t allowed;
    if (is_pretended(how, set))
        set = allow(how, set, &allowed);
    int error = SONDE_FPE_REAL(pthread_sigmask)(how, set, old);
    if (!error)
        add_held(old, before);
    return error;
}

/* Searching for the next `syscall` may itself need one, so until it is known none is used. */
static long forward(long number, const long a[6])
{
    __typeof__(&syscall) real = __atomic_load_n(&next_syscall.function, __ATOMIC_RELAXED);
    if (real)
        return real(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    long result = sonde_fpe_system_call(number, a);
    if (result >= 0 || result < -LARGEST_ERROR)
        return result;
    errno = (int)-result;
    return -1;
}

/* The kernel reads the set before it refuses the request. */
static bool is_readable(const sigset_t *set)
{
    return sonde_fpe_system_call(SYS_rt_sigprocmask,
                                 (long[6]){-1, (long)set, 0, KERNEL_SET_BYTES}) != -EFAULT;
}

static __attribute__((noinline)) long change_mask(long arguments[6])
{
    struct sonde_fpe_thread before = sonde_fpe_thread;
    int how = (int)arguments[0];
    const sigset_t *set = (const sigset_t *)arguments[1];
    sigset_t allowed;
    if (is_pretended(how, set) && is_readable(set))
        arguments[1] = (long)allow(how, set, &allowed);
    long result = forward(SYS_rt_sigprocmask, arguments);
    if (!result)
        add_held((sigset_t *)arguments[2], before);
    return result;
}

/* As the C library's does, it takes six arguments whatever the call. */
SONDE_EXPORT long syscall(long number, ...)
{
    long arguments[6];
    va_list list;
    va_start(list, number);
    for (size_t i = 0; i < SONDE_COUNT_OF(arguments); i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_rt_sigprocmask && arguments[3] == KERNEL_SET_BYTES)
        return change_mask(arguments);
    return forward(number, arguments);
}
