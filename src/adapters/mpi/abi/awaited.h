/* Tells the record what a call waits for; see record/format_blocked.h. The inline functions are on
 * the hottest path, so they store what is in registers anyway and translate nothing. */
#ifndef SONDE_ADAPTERS_MPI_ABI_AWAITED_H
#define SONDE_ADAPTERS_MPI_ABI_AWAITED_H

#include "adapters/mpi/abi/watch.h"
#include "record/format_blocked.h"

/* Between sonde_mpi_admit and sonde_mpi_enter: the call's path, or NULL if it is not recorded. */
SONDE_HOT const struct sonde_path *sonde_path_to_enter(const struct sonde_mpi_call *call)
{
    return SONDE_LIKELY(call->measured.path) || !call->binding ? call->measured.path
                                                               : call->binding->measured.path;
}

/* Before a call that is collective over a communicator or window. NULL if it is not recorded. */
SONDE_HOT struct sonde_rec_awaited *sonde_await_on(const struct sonde_mpi_call *call,
                                                   uintptr_t handle)
{
    const struct sonde_path *path = sonde_path_to_enter(call);
    if (!path)
        return NULL;
    struct sonde_rec_awaited *awaited = sonde_rec_awaited(call->measured.thread->live);
    awaited->comm = handle;
    awaited->node = path->node;
    return awaited;
}

SONDE_HOT void sonde_await_send(const struct sonde_mpi_call *call, int dest, int tag, MPI_Comm comm)
{
    struct sonde_rec_awaited *awaited = sonde_await_on(call, (uintptr_t)comm);
    if (awaited) {
        awaited->dest = dest;
        awaited->tag = tag;
    }
}

SONDE_HOT void sonde_await_receive(const struct sonde_mpi_call *call, int source, int tag,
                                   MPI_Comm comm)
{
    struct sonde_rec_awaited *awaited = sonde_await_on(call, (uintptr_t)comm);
    if (awaited) {
        awaited->source = source;
        awaited->source_tag = tag;
    }
}

SONDE_HOT void sonde_await_requests(const struct sonde_mpi_call *call, struct sonde_watch *watch)
{
    const struct sonde_path *path = sonde_path_to_enter(call);
    if (!path)
        return;
    watch->seal = sonde_watch_seal(watch);
    struct sonde_rec_awaited *awaited = sonde_rec_awaited(call->measured.thread->live);
    awaited->watch = (uintptr_t)watch;
    awaited->watch_node = path->node;
}

/* For the sampler's signal handler: describes the thread's call if that has lasted. */
void sonde_stall_notice(struct sonde_thread *thread);

/* After a poll in vain that was timed: of the requests in `watch`, or for a message. */
void sonde_stall_poll_requests(uint32_t node, const struct sonde_watch *watch);
void sonde_stall_poll_message(uint32_t node, int source, int tag, MPI_Comm comm);

SONDE_HOT void sonde_polled_requests(struct sonde_call call, const struct sonde_watch *watch)
{
    if (SONDE_UNLIKELY(call.timed) && call.path)
        sonde_stall_poll_requests(call.path->node, watch);
}

SONDE_HOT void sonde_polled_message(struct sonde_call call, int source, int tag, MPI_Comm comm)
{
    if (SONDE_UNLIKELY(call.timed) && call.path)
        sonde_stall_poll_message(call.path->node, source, tag, comm);
}

#endif
