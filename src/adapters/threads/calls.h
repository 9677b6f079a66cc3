/* The thread functions that are measured, and the measuring of one call. */
#ifndef SONDE_ADAPTERS_THREADS_CALLS_H
#define SONDE_ADAPTERS_THREADS_CALLS_H

#include "runtime/call.h"
#include "runtime/next.h"

#include <pthread.h>

enum sonde_thread_function {
    SONDE_PTHREAD_CREATE,
    SONDE_PTHREAD_JOIN,
    SONDE_PTHREAD_TIMEDJOIN,
    SONDE_PTHREAD_CLOCKJOIN,
    SONDE_MUTEX_LOCK,
    SONDE_MUTEX_TIMEDLOCK,
    SONDE_MUTEX_CLOCKLOCK,
    SONDE_RWLOCK_RDLOCK,
    SONDE_RWLOCK_TIMEDRDLOCK,
    SONDE_RWLOCK_CLOCKRDLOCK,
    SONDE_RWLOCK_WRLOCK,
    SONDE_RWLOCK_TIMEDWRLOCK,
    SONDE_RWLOCK_CLOCKWRLOCK,
    SONDE_SPIN_LOCK,
    SONDE_COND_WAIT,
    SONDE_COND_TIMEDWAIT,
    SONDE_COND_CLOCKWAIT,
    SONDE_BARRIER_WAIT,
    SONDE_SEM_WAIT,
    SONDE_SEM_TIMEDWAIT,
    SONDE_SEM_CLOCKWAIT,
    SONDE_THRD_CREATE,
    SONDE_THRD_JOIN,
    SONDE_MTX_LOCK,
    SONDE_MTX_TIMEDLOCK,
    SONDE_CND_WAIT,
    SONDE_CND_TIMEDWAIT,
    SONDE_THREAD_FUNCTIONS
};

/* The C library's functions; NULL until they have been looked up. */
extern __attribute__((visibility("hidden"))) void *sonde_threads_reals[SONDE_THREAD_FUNCTIONS];

/* Each of them takes at most four pointers or integers, and returns an int. */
typedef int sonde_threads_real_call(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);

sonde_threads_real_call *sonde_threads_find_real(enum sonde_thread_function function);

SONDE_HOT sonde_threads_real_call *sonde_threads_real(enum sonde_thread_function function)
{
    void *real = __atomic_load_n(&sonde_threads_reals[function], __ATOMIC_RELAXED);
    return SONDE_LIKELY(real) ? (sonde_threads_real_call *)real : sonde_threads_find_real(function);
}

/* sonde_call_begin, unless threads are not measured, the thread is the MPI library's, or a call
 * that holds no work is in progress. It never gives a thread its state, and so is safe inside an
 * allocator. */
bool sonde_threads_begin(struct sonde_call *call, enum sonde_thread_function function,
                         struct sonde_frame from);

/* Calls the C library's function, and measures it if it is to be. */
int sonde_threads_call(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,
                       enum sonde_thread_function function);

/* A traced thread leaves its id as it ends, for the one that joins it. The guard is busy. */
void sonde_threads_leave_id(pthread_t handle, uint64_t id);
void sonde_threads_forget_ids(void);

/* Counts the wait in which the calling thread was cancelled, if any. The guard is busy. */
void sonde_threads_count_cancelled(struct sonde_thread *thread);

/* The path of the innermost call that the calling thread's code at `sp` is inside, if that holds no
 * work; else NULL. */
const struct sonde_path *sonde_threads_opaque_call(uintptr_t sp);

#endif
