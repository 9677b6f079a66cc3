/* What the generated wrappers use. A wrapper that sonde_shmem_begin admits makes the real call,
 * then calls sonde_shmem_stop, what meanings.txt says, and sonde_shmem_end. */
#ifndef SONDE_ADAPTERS_SHMEM_CALLS_H
#define SONDE_ADAPTERS_SHMEM_CALLS_H

#include "adapters/shmem/gates.h"

struct sonde_shmem_call {
    struct sonde_call measured; /* its path is NULL where the call is not recorded, as in a pause */
    const struct sonde_shmem_function *function;
    int error; /* errno after the real call */
};

/* Some PEs, which the record has as a communicator. */
struct sonde_shmem_group {
    uint32_t comm; /* 0 if it could not be recorded */
    int32_t rank;  /* this PE's place among them */
};

/* False for a call that the library or sonde makes itself. */
bool sonde_shmem_begin(struct sonde_shmem_call *call, const struct sonde_shmem_function *function,
                       struct sonde_frame from);
void sonde_shmem_stop(struct sonde_shmem_call *call);
void sonde_shmem_end(const struct sonde_shmem_call *call);

/* Whether the calling thread is inside an admitted call. */
bool sonde_shmem_is_inside(void);

/* A put, a get or an atomic operation. */
void sonde_shmem_access(const struct sonde_shmem_call *call, uint64_t sent, uint64_t received,
                        int pe);

/* The call has completed the PE's earlier accesses. */
void sonde_shmem_complete(const struct sonde_shmem_call *call);

/* Collectives. In an exchange the PE sends and receives so many blocks. */
void sonde_shmem_meet(const struct sonde_shmem_call *call, struct sonde_shmem_group group);
void sonde_shmem_broadcast(const struct sonde_shmem_call *call, struct sonde_shmem_group group,
                           uint64_t bytes, int root);
void sonde_shmem_exchange(const struct sonde_shmem_call *call, struct sonde_shmem_group group,
                          uint64_t block, int sent, int received);

/* The symmetric heap. Either block may be NULL. */
void sonde_shmem_allocating(const struct sonde_shmem_call *call);
void sonde_shmem_reallocated(const struct sonde_shmem_call *call, const void *old,
                             const void *block, uint64_t size);

/* groups.c */
void sonde_shmem_groups_start(const struct sonde_shmem_call *call, int pe, int pe_count);
struct sonde_shmem_group sonde_shmem_all(void);
struct sonde_shmem_group sonde_shmem_set(const struct sonde_shmem_call *call, int start,
                                         int log_stride, int size);

/* lifecycle.c */
void sonde_shmem_starting(void);
void sonde_shmem_started(const struct sonde_shmem_call *call);
void sonde_shmem_ending(void);
void sonde_shmem_ended(void);
void sonde_shmem_end_at_exit(void);

/* The region for a function of SONDE_CLASS_LIFECYCLE. Within a span that MPI opened, its time is
 * that of any other call. */
const struct sonde_region *sonde_shmem_lifecycle_region(const struct sonde_region *region);

#endif
