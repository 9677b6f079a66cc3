/* Watches the requests of one Wait or Test call. MPI resets a handle when it completes, so they are
 * copied first; and where the program ignores statuses, sonde's own stand in. */
#ifndef SONDE_ADAPTERS_MPI_ABI_WATCH_H
#define SONDE_ADAPTERS_MPI_ABI_WATCH_H

#include "adapters/mpi/abi/requests.h"

enum {
    SONDE_WATCH_ROOM = 32 /* more requests than this need the heap */
};

struct sonde_watch {
    int count; /* 0 if there is nothing to watch */
    bool status_each;
    uint64_t stamp;
    const MPI_Request *requests; /* the program's */
    MPI_Status *statuses;
    uintptr_t seal; /* in a call that waits; see sonde_watch_is_intact */
    void *heap;     /* this and the next are set only beyond SONDE_WATCH_ROOM */
    MPI_Request *heap_before;
    MPI_Request own_before[SONDE_WATCH_ROOM];
    MPI_Status own_statuses[SONDE_WATCH_ROOM];
};

/* The rare part of sonde_watch_begin: no requests, or many. */
MPI_Status *sonde_watch_unusual(struct sonde_watch *watch, int count, int status_count);

/* Returns room for `status_count` statuses, unless it leaves the count at 0: for want of memory, or
 * for bad arguments, which are left for MPI to refuse. */
SONDE_HOT MPI_Status *sonde_watch_begin(struct sonde_watch *watch, int count,
                                        const MPI_Request *requests, int status_count)
{
    watch->status_each = false;
    watch->stamp = sonde_pending_now();
    watch->requests = requests;
    if (SONDE_UNLIKELY(!requests) || SONDE_UNLIKELY((unsigned)count - 1 >= SONDE_WATCH_ROOM))
        return sonde_watch_unusual(watch, count, status_count);
    watch->count = count;
    watch->own_before[0] = requests[0];
    /* volatile keeps this from becoming a call of memcpy. */
    for (int i = 1; SONDE_UNLIKELY(i < count); i++)
        watch->own_before[i] = ((const volatile MPI_Request *)requests)[i];
    return watch->own_statuses;
}

/* The requests as they were before the call. */
SONDE_HOT const MPI_Request *sonde_watch_before(const struct sonde_watch *watch)
{
    return SONDE_LIKELY(watch->count <= SONDE_WATCH_ROOM) ? watch->own_before : watch->heap_before;
}

SONDE_HOT uintptr_t sonde_watch_seal(const struct sonde_watch *watch)
{
    return ~((uintptr_t)sonde_watch_before(watch) + (unsigned)watch->count);
}

/* Whether the requests of a call that waits are safe to read, even if an exception has left the
 * call and its frame has been written over. */
SONDE_HOT bool sonde_watch_is_intact(const struct sonde_watch *watch)
{
    return watch->seal == sonde_watch_seal(watch);
}

/* For a call that returns one status. */
SONDE_HOT void sonde_watch_one(struct sonde_watch *watch, int count, const MPI_Request *requests,
                               MPI_Status **status)
{
    sonde_watch_begin(watch, count, requests, 0);
    watch->statuses = *status = sonde_status_or(*status, watch->own_statuses);
}

/* For a call that returns an array of them. */
SONDE_HOT void sonde_watch_each(struct sonde_watch *watch, int count, const MPI_Request *requests,
                                MPI_Status **statuses)
{
    bool ignored = *statuses == MPI_STATUSES_IGNORE;
    MPI_Status *own = sonde_watch_begin(watch, count, requests, ignored ? count : 0);
    if (ignored && watch->count)
        *statuses = own;
    watch->statuses = *statuses;
    watch->status_each = true;
}

void sonde_watch_book(const struct sonde_watch *watch, struct sonde_path *path, uint64_t ticks,
                      int done, const int *indices);

/* `done` requests have completed: those at `indices`, or with NULL the first ones. */
SONDE_HOT void sonde_watch_completed(const struct sonde_watch *watch, struct sonde_call call,
                                     int done, const int *indices)
{
    sonde_watch_book(watch, call.path, call.ticks, done, indices);
}

/* The same for MPI_Request_get_status, which leaves the requests as they are. */
void sonde_watch_observed(const struct sonde_watch *watch, struct sonde_call call, int done,
                          const int *indices);

/* The rare part of sonde_watch_end. */
void sonde_watch_clean_up(const struct sonde_watch *watch, struct sonde_thread *thread, int result);

/* Every watch ends here. After a failure, requests that MPI has reset are forgotten. */
SONDE_HOT void sonde_watch_end(const struct sonde_watch *watch, struct sonde_call call, int result)
{
    if (SONDE_UNLIKELY(result != MPI_SUCCESS) || SONDE_UNLIKELY(watch->count > SONDE_WATCH_ROOM))
        sonde_watch_clean_up(watch, call.thread, result);
}

/* Ends the watch of MPI_Request_free. What an abandoned receive gets can never be known. */
void sonde_watch_end_freed(const struct sonde_watch *watch, int result);

#endif
