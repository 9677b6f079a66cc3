/* The operations in flight, by handle, shared by all threads.
 *
 * One handle can have several entries. MPI may return the same handle for every operation that is
 * complete at once; and between a wait's return and its look-up, another thread may be given the
 * freed handle. So entries are stamped in order, and a wait takes the newest one that is no newer
 * than the wait itself. Every step costs the same however many operations are pending. */
#ifndef SONDE_ADAPTERS_MPI_ABI_PENDING_H
#define SONDE_ADAPTERS_MPI_ABI_PENDING_H

#include "adapters/mpi/abi/operation.h"
#include "base/lock.h"

/* The recorded call that began an operation, which its bytes belong to. */
struct sonde_origin {
    struct sonde_thread *thread;
    struct sonde_path *path; /* NULL if there is nothing, or nothing more, to book */
    uint64_t ticks;
    uint64_t generation;
};

struct sonde_pending {
    struct sonde_operation operation;
    struct sonde_origin origin;
    uint64_t id;        /* in the trace; 0 if there is nothing, or nothing more, to trace */
    uint8_t call_class; /* enum sonde_class */
    bool persistent;
    bool active;
    struct sonde_lock *lock;
};

enum sonde_take {
    SONDE_TAKE_ALWAYS,
    SONDE_TAKE_UNLESS_PERSISTENT,
    SONDE_TAKE_NEVER,
};

extern _Atomic uint64_t sonde_pending_stamp __attribute__((visibility("hidden")));

SONDE_HOT uint64_t sonde_pending_now(void)
{
    return atomic_load_explicit(&sonde_pending_stamp, memory_order_relaxed);
}

/* An even number that the process has not used before. */
uint64_t sonde_pending_new_id(void);

/* These two return NULL, or an entry that the caller may use until it calls sonde_pending_close,
 * which it does soon. A new entry is not cleared. */
struct sonde_pending *sonde_pending_add(uintptr_t handle);

/* The newest entry no newer than `stamp`, taken out of the table as `how` says. */
struct sonde_pending *sonde_pending_find(uintptr_t handle, uint64_t stamp, enum sonde_take how);

SONDE_HOT void sonde_pending_close(struct sonde_pending *pending)
{
    sonde_unlock(pending->lock);
}

/* Shows each entry to `visit`, which must not use the table, until that returns false. */
void sonde_pending_each(bool (*visit)(void *context, const struct sonde_pending *pending),
                        void *context);

/* Adds an entry that has yet to start. */
void sonde_pending_keep(uintptr_t handle, struct sonde_operation operation,
                        enum sonde_class call_class);

#endif
