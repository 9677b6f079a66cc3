#include "adapters/mpi/abi/sync.h"

#include "adapters/mpi/abi/comms.h"

uint64_t sonde_sync_wait(MPI_Comm handle)
{
    /* An invalid handle must fail in the program's own call. */
    enum sonde_guard guard = sonde_guard_enter();
    bool valid = handle && sonde_comm_known((uintptr_t)handle);
    sonde_guard_set(guard);
    if (!valid)
        return 0;
    uint64_t start = sonde_clock_ticks();
    sonde_mpi.Barrier(handle);
    return sonde_clock_ticks() - start;
}

void sonde_sync_book(struct sonde_call call, uint64_t wait_ticks)
{
    if (!call.path)
        return;
    struct sonde_rec_sync *tally =
        sonde_tally(call.thread, SONDE_REC_SYNC, call.path->node, 0, sizeof *tally);
    if (wait_ticks > call.ticks)
        wait_ticks = call.ticks; /* part of it was paused */
    tally->wait_ticks += wait_ticks;
    sonde_tally_extremes(&tally->inverted_min_transfer, &tally->max_transfer,
                         call.ticks - wait_ticks);
}
