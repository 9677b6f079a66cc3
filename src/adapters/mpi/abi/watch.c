#include "adapters/mpi/abi/watch.h"

#include "runtime/store.h"

#include <stdlib.h>
#include <string.h>

MPI_Status *sonde_watch_unusual(struct sonde_watch *watch, int count, int status_count)
{
    watch->count = 0;
    if (!watch->requests || count <= 0)
        return NULL;
    size_t requests_size = (size_t)count * sizeof(MPI_Request);
    size_t statuses_size = (size_t)status_count * sizeof(MPI_Status);
    watch->heap = malloc(statuses_size + sizeof(MPI_Request) + requests_size);
    if (!watch->heap) {
        sonde_store_count_loss();
        return NULL;
    }
    watch->count = count;
    watch->heap_before = (MPI_Request *)watch->heap + statuses_size / sizeof(MPI_Request) + 1;
    memcpy(watch->heap_before, watch->requests, requests_size);
    return watch->heap;
}

SONDE_HOT void finish(const struct sonde_watch *watch, struct sonde_call call, int done,
                      const int *indices, enum sonde_take how)
{
    const MPI_Request *before = sonde_watch_before(watch);
    struct sonde_served served = {0};
    for (int i = 0; i < done && watch->count; i++) {
        int index = indices ? indices[i] : i;
        if (index < 0 || index >= watch->count || before[index] == sonde_mpi.request_null)
            continue;
        enum sonde_class call_class = sonde_request_finished(
            call.thread, (uintptr_t)before[index], watch->stamp, how, &watch->statuses[i]);
        if (call_class != SONDE_CLASS_COUNT) {
            served.requests[call_class]++;
            served.total++;
        }
    }
    sonde_served_book(&served, call);
}

void sonde_watch_book(const struct sonde_watch *watch, struct sonde_path *path, uint64_t ticks,
                      int done, const int *indices)
{
    struct sonde_call call = {.thread = sonde_local.thread, .path = path, .ticks = ticks};
    finish(watch, call, done, indices, SONDE_TAKE_UNLESS_PERSISTENT);
}

void sonde_watch_observed(const struct sonde_watch *watch, struct sonde_call call, int done,
                          const int *indices)
{
    finish(watch, call, done, indices, SONDE_TAKE_NEVER);
}

/* After MPI_ERR_IN_STATUS some requests have succeeded. Whether the statuses lie by index (Waitall)
 * or in a row (Waitsome) makes no difference as long as no earlier request is still pending. */
static void finish_after_failure(const struct sonde_watch *watch, struct sonde_thread *thread,
                                 int result)
{
    const MPI_Request *before = sonde_watch_before(watch);
    bool aligned = watch->status_each && result == MPI_ERR_IN_STATUS;
    for (int i = 0; i < watch->count; i++) {
        if (watch->requests[i] == before[i]) {
            aligned = false;
            continue;
        }
        bool succeeded = aligned && watch->statuses[i].MPI_ERROR == MPI_SUCCESS;
        sonde_request_finished(thread, (uintptr_t)before[i], watch->stamp, SONDE_TAKE_ALWAYS,
                               succeeded ? &watch->statuses[i] : NULL);
    }
}

void sonde_watch_clean_up(const struct sonde_watch *watch, struct sonde_thread *thread, int result)
{
    if (result != MPI_SUCCESS)
        finish_after_failure(watch, thread, result);
    if (watch->count > SONDE_WATCH_ROOM)
        free(watch->heap);
}

void sonde_watch_end_freed(const struct sonde_watch *watch, int result)
{
    if (result != MPI_SUCCESS || !watch->count)
        return;
    struct sonde_thread *thread = sonde_local.thread;
    struct sonde_pending *freed =
        sonde_pending_find((uintptr_t)watch->own_before[0], watch->stamp, SONDE_TAKE_ALWAYS);
    if (!freed)
        return;
    if (freed->id && thread->trace)
        sonde_events_ended(thread, &freed->operation, freed->id, NULL);
    sonde_pending_close(freed);
}
