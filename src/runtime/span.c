#include "runtime/span.h"

#include "runtime/adapter.h"
#include "runtime/clock.h"
#include "runtime/control.h"
#include "runtime/store.h"

void sonde_span_starting(void)
{
    if (!(sonde_store_header()->flags & SONDE_PROCESS_USES_MPI))
        sonde_adapters_tell(SONDE_MOMENT_PARALLEL_STARTING);
    sonde_store_flag(SONDE_PROCESS_USES_MPI);
}

void sonde_span_started(void)
{
    struct sonde_rec_header *header = sonde_store_header();
    if (!(header->flags & SONDE_PROCESS_MPI_STARTED))
        sonde_adapters_tell(SONDE_MOMENT_PARALLEL_STARTED);
    sonde_clock_refresh(header);
    if (!(header->flags & SONDE_PROCESS_MPI_STARTED))
        header->span_start = sonde_control_active_ticks();
    __atomic_fetch_and(&header->flags, ~(SONDE_PROCESS_MPI_ENDED | SONDE_PROCESS_MPI_FINALIZED),
                       __ATOMIC_RELEASE);
    sonde_store_flag(SONDE_PROCESS_USES_MPI | SONDE_PROCESS_MPI_STARTED);
}

void sonde_span_ending(void)
{
    sonde_store_header()->span_end = sonde_control_active_ticks();
    sonde_store_flag(SONDE_PROCESS_MPI_ENDED);
    sonde_adapters_tell(SONDE_MOMENT_PARALLEL_ENDING);
}
