#include "adapters/mpi/abi/events.h"

atomic_bool sonde_cancels_expected;

void sonde_events_window(const struct sonde_comm *window, int target)
{
    if (!window || !sonde_local.thread->trace)
        return;
    sonde_trace_event(sonde_local.thread, &(struct sonde_event){.type = SONDE_EVENT_RMA_SYNC,
                                                                .comm = window->id,
                                                                .peer = target,
                                                                .tag = window->windows});
}

void sonde_events_window_target(MPI_Win window, int target)
{
    if (sonde_local.thread->trace && target != MPI_PROC_NULL)
        sonde_events_window(sonde_comm_known((uintptr_t)window), target);
}

void sonde_events_window_group(MPI_Win window, MPI_Group group)
{
    MPI_Group whole;
    int size = 0;
    if (!sonde_local.thread->trace || sonde_mpi.Group_size(group, &size) != MPI_SUCCESS ||
        sonde_mpi.Win_get_group(window, &whole) != MPI_SUCCESS)
        return;
    for (int member = 0; member < size; member++) {
        int target = MPI_UNDEFINED;
        sonde_mpi.Group_translate_ranks(group, 1, &member, whole, &target);
        if (target != MPI_UNDEFINED)
            sonde_events_window_target(window, target);
    }
    sonde_mpi.Group_free(&whole);
}
