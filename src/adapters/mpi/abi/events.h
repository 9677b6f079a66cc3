/* Puts MPI operations into the trace. All of it is for threads that have one, also in calls that
 * are not being recorded: a message left out would shift the matching of all that follow. */
#ifndef SONDE_ADAPTERS_MPI_ABI_EVENTS_H
#define SONDE_ADAPTERS_MPI_ABI_EVENTS_H

#include "adapters/mpi/abi/comms.h"
#include "runtime/trace.h"

struct sonde_operation;

/* A blocking operation, settled with `status`. */
void sonde_events_done(struct sonde_thread *thread, const struct sonde_operation *operation,
                       const MPI_Status *status);

/* The start and the end of a request. `id` is even, and a receive has the odd one after it. An end
 * without a status is that of a request that failed or was freed. */
void sonde_events_begun(struct sonde_thread *thread, const struct sonde_operation *operation,
                        uint64_t id);
void sonde_events_ended(struct sonde_thread *thread, const struct sonde_operation *operation,
                        uint64_t id, const MPI_Status *status);

/* Until this is called, the status of a send is not looked at: some MPIs leave it unset. */
void sonde_events_expect_cancels(void);

/* These check for a trace themselves. `window` may be NULL; `target` may be SONDE_ALL_RANKS. */
void sonde_events_window(const struct sonde_comm *window, int target);
void sonde_events_window_target(MPI_Win window, int target);
void sonde_events_window_group(MPI_Win window, MPI_Group group);

SONDE_HOT void sonde_events_window_all(MPI_Win window)
{
    if (sonde_local.thread->trace)
        sonde_events_window(sonde_comm_known((uintptr_t)window), SONDE_ALL_RANKS);
}

#endif
