/* Conditions and barriers, where every call is a wait. */
#include "adapters/threads/calls.h"

#include <dlfcn.h>
#include <pthread.h>
#include <threads.h>

SONDE_EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    return sonde_threads_call((uintptr_t)barrier, 0, 0, 0, SONDE_BARRIER_WAIT);
}

SONDE_EXPORT int cnd_wait(cnd_t *condition, mtx_t *mutex)
{
    return sonde_threads_call((uintptr_t)condition, (uintptr_t)mutex, 0, 0, SONDE_CND_WAIT);
}

SONDE_EXPORT int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline)
{
    return sonde_threads_call((uintptr_t)condition, (uintptr_t)mutex, (uintptr_t)deadline, 0,
                              SONDE_CND_TIMEDWAIT);
}

#if __GLIBC_PREREQ(2, 30)
SONDE_EXPORT int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                        clockid_t clock, const struct timespec *deadline)
{
    return sonde_threads_call((uintptr_t)condition, (uintptr_t)mutex, (uintptr_t)clock,
                              (uintptr_t)deadline, SONDE_COND_CLOCKWAIT);
}
#endif

#ifdef __x86_64__
/* glibc has two generations of conditions here, with different layouts. A program that signals
 * with one must wait with the same, so both are defined. The older is passed on unmeasured. */
__asm__(".symver sonde_cond_wait, pthread_cond_wait@@GLIBC_2.3.2\n"
        ".symver sonde_cond_timedwait, pthread_cond_timedwait@@GLIBC_2.3.2\n"
        ".symver sonde_cond_old_wait, pthread_cond_wait@GLIBC_2.2.5\n"
        ".symver sonde_cond_old_timedwait, pthread_cond_timedwait@GLIBC_2.2.5");

SONDE_EXPORT __typeof__(pthread_cond_wait) sonde_cond_wait, sonde_cond_old_wait;
SONDE_EXPORT __typeof__(pthread_cond_timedwait) sonde_cond_timedwait, sonde_cond_old_timedwait;

static __typeof__(&pthread_cond_wait) old_wait;
static __typeof__(&pthread_cond_timedwait) old_timedwait;

__attribute__((constructor)) static void find_old(void)
{
    *(void **)&old_wait = dlvsym(RTLD_NEXT, "pthread_cond_wait", "GLIBC_2.2.5");
    *(void **)&old_timedwait = dlvsym(RTLD_NEXT, "pthread_cond_timedwait", "GLIBC_2.2.5");
}

int sonde_cond_old_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    if (!old_wait)
        find_old();
    return old_wait(condition, mutex);
}

int sonde_cond_old_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                             const struct timespec *deadline)
{
    if (!old_timedwait)
        find_old();
    return old_timedwait(condition, mutex, deadline);
}
#else
#define sonde_cond_wait pthread_cond_wait
#define sonde_cond_timedwait pthread_cond_timedwait
#endif

SONDE_EXPORT int sonde_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return sonde_threads_call((uintptr_t)condition, (uintptr_t)mutex, 0, 0, SONDE_COND_WAIT);
}

SONDE_EXPORT int sonde_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                      const struct timespec *deadline)
{
    return sonde_threads_call((uintptr_t)condition, (uintptr_t)mutex, (uintptr_t)deadline, 0,
                              SONDE_COND_TIMEDWAIT);
}
