/* The operations in flight, by handle, shared by all threads.
 *
 * One handle can have several entries. MPI may return the same handle for every operation that is
 * complete at once; and between a wait's return and its look-up, another thread may be given the
 * freed handle. So entries are stamped in order, and a wait takes the newest one that is no newer
 * than the wait itself. Every step costs the same however many operations are pending. */
#ifndef SONDE_ADAPTERS_MPI_ABI_PENDING_H
#define SONDE_ADAPTERS_MPI_ABI_PENDING_H

#include "adapters/mpi/abi/operation.h"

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
};

enum sonde_take {
    SONDE_TAKE_ALWAYS,
    SONDE_TAKE_UNLESS_PERSISTENT, /* which then becomes inactive */
    SONDE_TAKE_ORIGIN,            /* the entry stays, with nothing more to book or trace */
};

extern _Atomic uint64_t sonde_pending_stamp __attribute__((visibility("hidden")));

SONDE_HOT uint64_t sonde_pending_now(void)
{
    return atomic_load_explicit(&sonde_pending_stamp, memory_order_relaxed);
}

/* An even number that the process has not used before. */
uint64_t sonde_pending_new_id(void);

void sonde_pending_add(uintptr_t handle, const struct sonde_pending *pending);

/* Copies out the newest entry no newer than `stamp`, as it was. False if there is none. */
bool sonde_pending_take(uintptr_t handle, uint64_t stamp, enum sonde_take how,
                        struct sonde_pending *pending);

/* Makes a persistent entry active, with `origin` if its outcome is not known, and copies it out. */
bool sonde_pending_activate(uintptr_t handle, struct sonde_origin origin, uint64_t id,
                            struct sonde_pending *pending);

#endif
