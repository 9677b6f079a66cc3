/* Locks and semaphores. Each is tried first, so that only a real wait is measured. */
#include "adapters/threads/calls.h"
#include "base/only_thread.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

enum {
    ROBUST_KIND = 16 /* a bit of a mutex's kind, in glibc's ABI */
};

/* Any other deadline goes straight to the C library, which may refuse it even for a free lock. */
static bool is_valid(clockid_t clock, const struct timespec *deadline)
{
    /* The headers promise that it is not NULL, but the library accepts that. */
    const struct timespec *volatile given = deadline;
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && given &&
           deadline->tv_nsec >= 0 && deadline->tv_nsec < 1000000000;
}

/* glibc's trylock leaves a robust mutex locked if it cannot be recovered, so those are not tried.
 */
static bool is_robust(const pthread_mutex_t *mutex)
{
    return __atomic_load_n(&mutex->__data.__kind, __ATOMIC_RELAXED) & ROBUST_KIND;
}

static bool looks_free(const pthread_mutex_t *mutex)
{
    return !__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED);
}

static __attribute__((noinline)) int lock_mutex(pthread_mutex_t *mutex, uintptr_t b, uintptr_t c,
                                                bool may_try, enum sonde_thread_function function)
{
    if (is_robust(mutex) && looks_free(mutex))
        return sonde_threads_real(function)((uintptr_t)mutex, b, c, 0);
    int result = may_try && !is_robust(mutex) ? pthread_mutex_trylock(mutex) : EBUSY;
    return result != EBUSY ? result : sonde_threads_call((uintptr_t)mutex, b, c, 0, function);
}

SONDE_EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    /* With one thread, glibc's lock needs no atomic instruction, while its trylock does. */
    if (sonde_is_only_thread()) {
        void *real = sonde_threads_reals[SONDE_MUTEX_LOCK];
        if (real && looks_free(mutex))
            return ((int (*)(pthread_mutex_t *))real)(mutex);
    }
    if (SONDE_UNLIKELY(is_robust(mutex)))
        return lock_mutex(mutex, 0, 0, false, SONDE_MUTEX_LOCK);
    int result = pthread_mutex_trylock(mutex);
    return SONDE_LIKELY(result != EBUSY)
               ? result
               : sonde_threads_call((uintptr_t)mutex, 0, 0, 0, SONDE_MUTEX_LOCK);
}

SONDE_EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline)
{
    return lock_mutex(mutex, (uintptr_t)deadline, 0, true, SONDE_MUTEX_TIMEDLOCK);
}

SONDE_EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
    int result = pthread_rwlock_tryrdlock(lock);
    return result != EBUSY ? result
                           : sonde_threads_call((uintptr_t)lock, 0, 0, 0, SONDE_RWLOCK_RDLOCK);
}

SONDE_EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *deadline)
{
    int result = is_valid(CLOCK_REALTIME, deadline) ? pthread_rwlock_tryrdlock(lock) : EBUSY;
    return result != EBUSY ? result
                           : sonde_threads_call((uintptr_t)lock, (uintptr_t)deadline, 0, 0,
                                                SONDE_RWLOCK_TIMEDRDLOCK);
}

SONDE_EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
    int result = pthread_rwlock_trywrlock(lock);
    return result != EBUSY ? result
                           : sonde_threads_call((uintptr_t)lock, 0, 0, 0, SONDE_RWLOCK_WRLOCK);
}

SONDE_EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *deadline)
{
    int result = is_valid(CLOCK_REALTIME, deadline) ? pthread_rwlock_trywrlock(lock) : EBUSY;
    return result != EBUSY ? result
                           : sonde_threads_call((uintptr_t)lock, (uintptr_t)deadline, 0, 0,
                                                SONDE_RWLOCK_TIMEDWRLOCK);
}

SONDE_EXPORT int pthread_spin_lock(pthread_spinlock_t *lock)
{
    int result = pthread_spin_trylock(lock);
    return result != EBUSY ? result : sonde_threads_call((uintptr_t)lock, 0, 0, 0, SONDE_SPIN_LOCK);
}

SONDE_EXPORT int mtx_lock(mtx_t *mutex)
{
    int result = mtx_trylock(mutex);
    return result != thrd_busy ? result
                               : sonde_threads_call((uintptr_t)mutex, 0, 0, 0, SONDE_MTX_LOCK);
}

SONDE_EXPORT int mtx_timedlock(mtx_t *mutex, const struct timespec *deadline)
{
    int result = mtx_trylock(mutex);
    return result != thrd_busy ? result
                               : sonde_threads_call((uintptr_t)mutex, (uintptr_t)deadline, 0, 0,
                                                    SONDE_MTX_TIMEDLOCK);
}

/* A wait on a semaphore is a point of cancellation even if it need not block. */
static bool try_semaphore(sem_t *semaphore)
{
    pthread_testcancel();
    int saved_errno = errno;
    bool taken = sem_trywait(semaphore) == 0;
    errno = saved_errno;
    return taken;
}

SONDE_EXPORT int sem_wait(sem_t *semaphore)
{
    if (try_semaphore(semaphore))
        return 0;
    return sonde_threads_call((uintptr_t)semaphore, 0, 0, 0, SONDE_SEM_WAIT);
}

SONDE_EXPORT int sem_timedwait(sem_t *semaphore, const struct timespec *deadline)
{
    if (is_valid(CLOCK_REALTIME, deadline) && try_semaphore(semaphore))
        return 0;
    return sonde_threads_call((uintptr_t)semaphore, (uintptr_t)deadline, 0, 0, SONDE_SEM_TIMEDWAIT);
}

#if __GLIBC_PREREQ(2, 30)
SONDE_EXPORT int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *deadline)
{
    if (is_valid(clock, deadline) && try_semaphore(semaphore))
        return 0;
    return sonde_threads_call((uintptr_t)semaphore, (uintptr_t)clock, (uintptr_t)deadline, 0,
                              SONDE_SEM_CLOCKWAIT);
}

SONDE_EXPORT int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                                         const struct timespec *deadline)
{
    return lock_mutex(mutex, (uintptr_t)clock, (uintptr_t)deadline, is_valid(clock, deadline),
                      SONDE_MUTEX_CLOCKLOCK);
}

SONDE_EXPORT int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock,
                                            const struct timespec *deadline)
{
    int result = is_valid(clock, deadline) ? pthread_rwlock_tryrdlock(lock) : EBUSY;
    return result != EBUSY ? result
                           : sonde_threads_call((uintptr_t)lock, (uintptr_t)clock,
                                                (uintptr_t)deadline, 0, SONDE_RWLOCK_CLOCKRDLOCK);
}

SONDE_EXPORT int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock,
                                            const struct timespec *deadline)
{
    int result = is_valid(clock, deadline) ? pthread_rwlock_trywrlock(lock) : EBUSY;
    return result != EBUSY ? result
                           : sonde_threads_call((uintptr_t)lock, (uintptr_t)clock,
                                                (uintptr_t)deadline, 0, SONDE_RWLOCK_CLOCKWRLOCK);
}
#endif
