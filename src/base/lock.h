/* A lock for short, rare sections inside a measured process. It is not a pthread mutex because
 * sonde measures those, and because signal handlers take it. A handler must not take a lock that
 * the interrupted code may hold: the runtime's `busy` flag sees to that. Zeroed means unlocked. */
#ifndef SONDE_BASE_LOCK_H
#define SONDE_BASE_LOCK_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

struct sonde_lock {
    atomic_bool held;
};

static inline void sonde_lock(struct sonde_lock *lock)
{
    while (atomic_exchange_explicit(&lock->held, true, memory_order_acquire))
        sched_yield();
}

static inline void sonde_unlock(struct sonde_lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif
