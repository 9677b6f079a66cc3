#include "adapters/mpi/abi/sync.h"

#include "adapters/mpi/abi/comms.h"
#include "runtime/store.h"
#include "runtime/vote.h"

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

/* A barrier would hang beside a rank that makes none, and a message to ask that rank could reach
 * its program. So the ranks vote before MPI_Init, which none leaves until all have entered. */
static int32_t voters;

void sonde_sync_propose(void)
{
    if (sonde_mpi.sync_time)
        voters = sonde_vote_cast();
}

void sonde_sync_agree(void)
{
    const struct sonde_rec_header *header = sonde_store_header();
    if (!voters || header->world_size != voters)
        return;
    if (!sonde_vote_is_unanimous()) {
        sonde_mpi.sync_time = false;
        sonde_store_note("--sync-time was turned off, since not every rank had it and recorded in "
                         "this run; its barriers would have hung the job");
        return;
    }
    sonde_mpi.Barrier(sonde_mpi.comm_world); /* all have the result */
    if (header->rank == 0)
        sonde_vote_clear();
}
