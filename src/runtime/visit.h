/* Brackets sonde's own work on a cold path: the guard is busy meanwhile, and the program finds
 * errno as it left it. */
#ifndef SONDE_RUNTIME_VISIT_H
#define SONDE_RUNTIME_VISIT_H

#include "base/lock.h"
#include "runtime/local.h"

#include <errno.h>

struct sonde_visit {
    enum sonde_guard guard; /* as it was before */
    int saved_errno;
};

static inline struct sonde_visit sonde_visit_begin(void)
{
    return (struct sonde_visit){sonde_guard_enter(), errno};
}

static inline void sonde_visit_end(struct sonde_visit visit)
{
    errno = visit.saved_errno;
    sonde_guard_set(visit.guard);
}

/* The same, with `lock` held. */
static inline struct sonde_visit sonde_visit_lock(struct sonde_lock *lock)
{
    struct sonde_visit visit = sonde_visit_begin();
    sonde_lock(lock);
    return visit;
}

static inline void sonde_visit_unlock(struct sonde_lock *lock, struct sonde_visit visit)
{
    sonde_unlock(lock);
    sonde_visit_end(visit);
}

#endif
